heat_template_version: rocky

description: One {{role.name}} node. A None resource stands in for its server.

parameters:
  Index:
    type: string
    description: The node's place in its role, from 0.
  Hostname:
    type: string
    description: The node's name.
  RoleAddresses:
    type: json
    description: For each network, the addresses set aside for this role.
  AdminPassword:
    type: string
    description: The administrator's password. The plan generates one.
    hidden: true
    default: ''

resources:
  Server:
    type: OS::Heat::None
    properties:
      name: {get_param: Hostname}
      admin_pass: {get_param: AdminPassword}
      services: {{ role.ServicesDefault | default([]) | tojson }}

outputs:
  hostname:
    description: The node's name.
    value: {get_param: Hostname}
  motd:
    description: The node's message of the day.
    value:
      str_replace:
        template: {get_file: ../files/motd.txt}
        params:
          HOSTNAME: {get_param: Hostname}
{%- for network in networks if network.name in role.networks | default([]) %}
  {{ network.name_lower | default(network.name) }}_address:
    description: The node's address on the {{ network.name }} network.
    value: {get_param: [RoleAddresses, {{ network.name | tojson }}, {get_param: Index}]}
{%- endfor %}

