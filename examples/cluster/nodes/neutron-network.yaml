heat_template_version: rocky

description: A Neutron network with a route to the outside.

parameters:
  Cidr:
    type: string
  ExternalNetwork:
    type: string

resources:
  Network:
    type: OS::Neutron::Net
  Subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: Network}
      cidr: {get_param: Cidr}
  Router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: {get_param: ExternalNetwork}}
  Interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: Router}
      subnet: {get_resource: Subnet}

outputs:
  id:
    value: {get_resource: Network}
