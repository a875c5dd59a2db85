heat_template_version: 2021-04-16

description: One web server, with its port, its floating IP and its data volume.

parameters:
  name: {type: string}
  image: {type: string}
  flavor: {type: string}
  key_name: {type: string}
  motd: {type: string}
  data_size: {type: number}
  network: {type: string}
  subnet: {type: string}
  security_group: {type: string}
  public_network: {type: string}

conditions:
  has_key: {not: {equals: [{get_param: key_name}, '']}}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      fixed_ips:
        - subnet: {get_param: subnet}
      security_groups:
        - {get_param: security_group}

  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {if: [has_key, {get_param: key_name}]}
      networks:
        - port: {get_resource: port}
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #cloud-config
            write_files: $files
          params:
            # A list is written as JSON, which is also YAML, whatever the text holds.
            $files: [{path: /etc/motd, content: {get_param: motd}}]

  floating_ip:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: public_network}
      port_id: {get_resource: port}

  data:
    type: OS::Cinder::Volume
    properties:
      name: {list_join: ['-', [{get_param: name}, data]]}
      size: {get_param: data_size}

  attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: data}

outputs:
  address:
    description: The server's floating IP.
    value: {get_attr: [floating_ip, floating_ip_address]}
