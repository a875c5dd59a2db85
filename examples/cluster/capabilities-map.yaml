topics:
  - title: Servers
    description: What the nodes run on.
    environment_groups:
      - title: Nova
        environments:
          - file: environments/nova.yaml
            title: Nova servers
            description: Boots a server for each node. Without it, agents on this machine stand in.
            requires:
              - registry.yaml
