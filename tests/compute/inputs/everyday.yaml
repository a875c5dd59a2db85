heat_template_version: 2021-04-16
parameters:
  name: {type: string, default: first}
  image: {type: string, default: debian-12}
  flavor: {type: string, default: m1.tiny}
  tier: {type: string, default: front}
  key_name: {type: string, default: k1}
  cidr: {type: string, default: 10.5.0.0/24}
  address: {type: string, default: 10.6.0.10}
  size: {type: number, default: 1}
  volume_type: {type: string, default: slow}
  volume_image: {type: string, default: debian-12}
  count: {type: number, default: 1}
resources:
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.6.0.0/24}
  empty_subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: {get_param: cidr}}
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: net}
      fixed_ips: [{subnet: {get_resource: subnet}, ip_address: {get_param: address}}]
  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      metadata: {tier: {get_param: tier}}
      networks: [{port: {get_resource: port}}]
  volume:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: size}
      volume_type: {get_param: volume_type}
      image: {get_param: volume_image}
  group:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: count}
      resource_def:
        type: OS::Cinder::Volume
        properties: {size: 1}
