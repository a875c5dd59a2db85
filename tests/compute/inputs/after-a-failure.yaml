heat_template_version: 2021-04-16
parameters:
  count: {type: number, default: 1}
  fail: {type: boolean, default: false}
conditions:
  fail: {get_param: fail}
resources:
  failure:
    type: OS::Heat::TestResource
    condition: fail
    properties: {fail: true}
  net:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties: {network: {get_resource: net}, cidr: 10.3.0.0/24}
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, fixed_ips: [{subnet: {get_resource: subnet}}]}
  data:
    type: OS::Cinder::Volume
    properties: {name: data, size: 1}
  servers:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: count}
      resource_def:
        type: OS::Nova::Server
        properties: {name: s-%index%, image: debian-12, flavor: m1.tiny, networks: [{allocate_network: none}]}
