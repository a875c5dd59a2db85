heat_template_version: 2021-04-16
parameters:
  with_server: {type: boolean, default: true}
conditions:
  with_server: {get_param: with_server}
resources:
  disk:
    type: OS::Cinder::Volume
    properties: {name: disk, size: 1, image: debian-12}
  server:
    type: OS::Nova::Server
    condition: with_server
    properties:
      name: owner
      flavor: m1.tiny
      networks: [{allocate_network: none}]
      block_device_mapping_v2: [{volume_id: {get_resource: disk}, boot_index: 0, delete_on_termination: true}]
