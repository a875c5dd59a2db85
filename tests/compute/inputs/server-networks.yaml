heat_template_version: 2021-04-16
parameters:
  network: {type: string, default: lan}
  flavor: {type: string, default: m1.small}
resources:
  server:
    type: OS::Nova::Server
    properties:
      name: moved
      image: debian-12
      flavor: {get_param: flavor}
      networks: [{network: {get_param: network}}]
