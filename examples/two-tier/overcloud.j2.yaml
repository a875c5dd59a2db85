{%- set enabled_networks = networks | rejectattr('enabled', 'false') | list -%}
{#- In place of Neutron: each role gets the next 16 addresses of a network's first IPv4 pool. -#}
{%- macro addresses(network, position) -%}
  {%- set pool = (network.allocation_pools | default([]) + [{'start': '', 'end': ''}]) | first -%}
  {%- set prefix, dot, start = pool.start.rpartition('.') -%}
  {%- set last = pool.end.rpartition('.')[2] | int if pool.end.startswith(prefix ~ dot) else 254 -%}
  {%- set first = start | int + 16 * position -%}
  [{% for host in range(first, first + 16) if dot and host <= last %}{{ prefix }}.{{ host }}{{ ', ' if not loop.last }}{% endfor %}]
{%- endmacro -%}
heat_template_version: rocky

description: A group of nodes for each role, on the plan's networks.

parameters:
  RootStackName:
    type: string
    description: The stack's name. The plan sets it.
    default: overcloud
  AdminPassword:
    type: string
    description: The administrator's password. The plan generates one.
    hidden: true
    default: ''
  CloudName:
    type: string
    description: The name under which users reach the cloud.
    default: cloud.example.org
  TimeZone:
    type: string
    description: The time zone of every node.
    default: UTC
  PublicHostname:
    type: string
    description: Has no effect. Set CloudName instead.
    default: ''
{%- for role in roles %}
  {{ role.name }}Count:
    type: number
    description: How many {{ role.name }} nodes to deploy.
    default: {{ role.CountDefault | default(0) }}
    constraints:
      - range: {min: 0}
{%- endfor %}

parameter_groups:
  - label: deprecated
    description: These parameters will be removed.
    parameters:
      - PublicHostname

resources:
{%- for network in enabled_networks %}
  {{ network.name }}Network:
    type: OS::TripleO::Network::{{ network.name }}
{%- endfor %}
{%- for role in roles %}
  {%- set position = loop.index0 %}

  {{ role.name }}:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: {{ role.name }}Count}
      resource_def:
        type: OS::TripleO::{{ role.name }}
        properties:
          Index: '%index%'
          Hostname:
            str_replace:
              template: {{ role.HostnameFormatDefault | default('%stackname%-' ~ role.name | lower ~ '-%index%') | tojson }}
              params:
                '%stackname%': {get_param: RootStackName}
          RoleAddresses: {
  {%- for network in enabled_networks if network.name in role.networks | default([]) %}
            {{ network.name | tojson }}: {{ addresses(network, position) }},
  {%- endfor %}
          }
{%- endfor %}

  Monitor:
    type: OS::TripleO::Monitor
    properties:
      value:
        list_concat:
{%- for role in roles %}
          - {get_attr: [{{ role.name }}, hostname]}
{%- endfor %}

outputs:
  site:
    description: The cloud's name and time zone.
    value:
      name: {get_param: CloudName}
      time_zone: {get_param: TimeZone}
  hostnames:
    description: The nodes of each role.
    value:
{%- for role in roles %}
      {{ role.name }}: {get_attr: [{{ role.name }}, hostname]}
{%- endfor %}
  networks:
    description: The range, MTU and VLAN of each network.
    value: {
{%- for network in enabled_networks %}
      {{ network.name }}: {get_attr: [{{ network.name }}Network, settings]},
{%- endfor %}
    }
  addresses:
    description: For each network, the addresses of its members by role.
    value: {
{%- for network in enabled_networks %}
      {{ network.name }}: {
  {%- for role in roles if network.name in role.networks | default([]) %}
        {{ role.name }}: {get_attr: [{{ role.name }}, {{ network.name_lower }}_address]},
  {%- endfor %}
      },
{%- endfor %}
    }
  monitored:
    description: The nodes that are watched, with environments/monitoring.yaml.
    value: {get_attr: [Monitor, value]}

