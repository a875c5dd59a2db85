# The environments that an operator can choose from, and the rules between them.
topics:
  - title: Deployment
    description: What the plan needs, and how large it is.
    environment_groups:
      - title: Base
        description: Maps each role and network to its template.
        environments:
          - file: overcloud-resource-registry.yaml
            title: Resource registry
            description: Generated from the roles and networks.
      - title: Size
        description: How many nodes each role has.
        mutually_exclusive: true
        environments:
          - file: environments/small.yaml
            title: Small
            description: One controller and two compute nodes.
            requires:
              - overcloud-resource-registry.yaml
          - file: environments/large.yaml
            title: Large
            description: Three controllers and four compute nodes, monitored.
            requires:
              - overcloud-resource-registry.yaml
              - environments/monitoring.yaml

  - title: Operations
    description: Optional services.
    environment_groups:
      - title: Monitoring
        description: Watches every node.
        environments:
          - file: environments/monitoring.yaml
            title: Monitoring
            description: Lists the nodes in the stack's `monitored` output.
            requires:
              - overcloud-resource-registry.yaml
