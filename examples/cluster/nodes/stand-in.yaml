heat_template_version: rocky

description: No server. `overcloud-pack sandbox agent` runs this node's agent on the local machine.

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

resources:
  Server:
    type: OS::Heat::None
    properties:
      user_data: {get_param: [AgentUserData, {get_param: Name}]}

outputs:
  address:
    description: What steps get as $.server.address. A Nova server needs no such output.
    value: 127.0.0.1
  node:
    value:
      id: {get_resource: Server}
      address: 127.0.0.1
