resource_registry:
  OS::TripleO::Monitor: OS::Heat::None
{%- for role in roles %}
  OS::TripleO::{{ role.name }}: nodes/{{ role.name | lower }}-node.yaml
{%- endfor %}
{%- for network in networks if network.enabled | default(true) %}
  OS::TripleO::Network::{{ network.name }}: network/{{ network.name_lower }}.yaml
{%- endfor %}

