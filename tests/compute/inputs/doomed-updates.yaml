heat_template_version: 2021-04-16
parameters:
  cidr: {type: string, default: 10.4.0.0/24}
  size: {type: number, default: 2}
  key_name: {type: string, default: k1}
resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: {get_param: cidr}}
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, fixed_ips: [{subnet: {get_resource: subnet}}]}
  data:
    type: OS::Cinder::Volume
    properties: {name: shrunk, size: {get_param: size}}
  root:
    type: OS::Cinder::Volume
    properties: {name: root, size: 1, image: debian-12}
  server:
    type: OS::Nova::Server
    properties:
      name: from-volume
      flavor: m1.tiny
      key_name: {get_param: key_name}
      networks: [{port: {get_resource: port}}]
      block_device_mapping_v2: [{volume_id: {get_resource: root}, boot_index: 0, delete_on_termination: false}]
