heat_template_version: rocky

description: One web server.

parameters:
  name: {type: string}
  image: {type: string}
  flavor: {type: string}
  network: {type: string}
  AgentUserData:
    type: json
    description: By server, the user data that starts its agent. The deployment supplies it.
    hidden: true
    default: {}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}

  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - port: {get_resource: port}
      user_data_format: RAW
      user_data: {get_param: [AgentUserData, {get_param: name}]}

outputs:
  address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
