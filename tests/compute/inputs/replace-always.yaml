heat_template_version: 2021-04-16
resources:
  port:
    type: OS::Neutron::Port
    properties: {name: always, network: lan, replacement_policy: REPLACE_ALWAYS}
