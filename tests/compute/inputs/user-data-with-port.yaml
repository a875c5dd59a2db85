heat_template_version: 2021-04-16
parameters:
  text: {type: string, default: one}
resources:
  port:
    type: OS::Neutron::Port
    properties: {network: lan}
  server:
    type: OS::Nova::Server
    properties:
      name: with-port
      image: debian-12
      flavor: m1.tiny
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data: {get_param: text}
