heat_template_version: rocky

description: A Nova server that installs its agent when it first boots.

parameters:
  Name:
    type: string
    description: The role and the index, such as Member-0.
  Networks:
    type: json
  AgentUserData:
    type: json
    description: Each node's user data, by its name. The deployment supplies it.
    hidden: true
    default: {}
  Image:
    type: string
  Flavor:
    type: string

resources:
  Server:
    type: OS::Nova::Server
    properties:
      image: {get_param: Image}
      flavor: {get_param: Flavor}
      networks: {get_param: Networks}
      user_data_format: RAW
      user_data: {get_param: [AgentUserData, {get_param: Name}]}

outputs:
  node:
    value:
      id: {get_resource: Server}
      address: {get_attr: [Server, addresses, {get_param: [Networks, 0, network]}, 0, addr]}
