heat_template_version: rocky

description: The shop's database, with its data on a volume.

parameters:
  Network: {type: string}
  Subnet: {type: string}
  Image: {type: string, default: debian-12}
  Flavor: {type: string, default: m1.small}
  Address: {type: string, default: '', description: A fixed address. By default Neutron chooses one.}
  DbPassword: {type: string, hidden: true}

conditions:
  has_address: {not: {equals: [{get_param: Address}, '']}}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: Network}
      fixed_ips:
        - if:
            - has_address
            - {subnet: {get_param: Subnet}, ip_address: {get_param: Address}}
            - {subnet: {get_param: Subnet}}
  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: Image}
      flavor: {get_param: Flavor}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
  data:
    type: OS::Cinder::Volume
    properties: {size: 1}
  attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: data}

outputs:
  host: {value: {get_attr: [port, fixed_ips, 0, ip_address]}}
