heat_template_version: rocky

description: A cluster whose nodes are configured by their agents.

parameters:
  ClusterName:
    type: string
    description: The name that the cluster answers with.
  AppVersion:
    type: string
    description: What the members serve. Only digits and dots pass their health check.
    default: '1.0'
  AdminToken:
    type: string
    description: What a node shows to join. The plan generates one.
    hidden: true
{%- for role in roles %}
  {{ role.name }}Count:
    type: number
    description: How many {{ role.name }} nodes to deploy.
    default: {{ role.CountDefault }}
    constraints:
      - range: {min: {{ 1 if 'primary' in role.tags | default([]) else 0 }}}
{%- endfor %}

resources:
{%- for network in networks %}
  {{ network.name }}Network:
    type: Cluster::Network
    properties:
      Cidr: {{ network.ip_subnet }}
{%- endfor %}
{%- for role in roles %}

  {{ role.name }}:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: {{ role.name }}Count}
      resource_def:
        type: Cluster::Node
        properties:
          Name: {{ role.name }}-%index%
          Networks:
  {%- for name in role.networks %}
            - network: {get_attr: [{{ name }}Network, id]}
  {%- endfor %}
{%- endfor %}

outputs:
  nodes:
    description: For each role, the id and the address of each node, by its index.
    value:
{%- for role in roles %}
      {{ role.name }}: {get_attr: [{{ role.name }}, attributes, node]}
{%- endfor %}

