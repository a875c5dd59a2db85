heat_template_version: rocky

description: A group of web servers, which share a session key.

parameters:
  image: {type: string, description: The servers' image. Another one erases their root disks.}
  flavor: {type: string, description: The servers' flavor.}
  network: {type: string, description: The network that the servers join.}
  web_count: {type: number, description: How many servers there are.}
  web_removals: {type: json, default: [], description: The servers that were removed by name.}
  release: {type: string, description: The version that the steps put on the servers.}
  session_key: {type: string, hidden: true, description: It is generated once.}

resources:
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: web_count}
      removal_policies: {get_param: web_removals}
      resource_def:
        type: web.yaml
        properties:
          name: web-%index%
          image: {get_param: image}
          flavor: {get_param: flavor}
          network: {get_param: network}

outputs:
  release:
    value: {get_param: release}
  addresses:
    value: {get_attr: [web, address]}
