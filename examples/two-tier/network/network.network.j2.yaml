heat_template_version: rocky

description: The {{ network.name }} network. A Value stands in for Neutron's network and subnet.

parameters:
  {{ network.name }}NetCidr:
    type: string
    description: The address range of the {{ network.name }} network.
    default: '{{ network.ip_subnet or network.ipv6_subnet }}'
  {{ network.name }}Mtu:
    type: number
    description: The largest packet on the {{ network.name }} network.
    default: {{ network.mtu | default(1500) }}

resources:
  Network:
    type: OS::Heat::Value
    properties:
      value:
        cidr: {get_param: {{ network.name }}NetCidr}
        mtu: {get_param: {{ network.name }}Mtu}
        vlan: {{ network.vlan | default('null') }}

outputs:
  settings:
    description: The network's range, MTU and VLAN.
    value: {get_attr: [Network, value]}

