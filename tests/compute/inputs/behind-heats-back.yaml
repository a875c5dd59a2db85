heat_template_version: 2021-04-16
resources:
  gone:
    type: OS::Nova::Server
    properties: {name: gone, image: debian-12, flavor: m1.tiny, networks: [{allocate_network: none}]}
  broken:
    type: OS::Nova::Server
    properties: {name: broken, image: debian-12, flavor: m1.tiny, networks: [{allocate_network: none}]}
  stopped:
    type: OS::Nova::Server
    properties: {name: stopped, image: debian-12, flavor: m1.tiny, networks: [{allocate_network: none}]}
  data:
    type: OS::Cinder::Volume
    properties: {name: data, size: 1}
  group:
    type: OS::Neutron::SecurityGroup
    properties:
      name: by-hand
      rules: [{protocol: tcp, port_range_min: 22, port_range_max: 22}]
