heat_template_version: rocky

description: The shop's network.

parameters:
  Cidr: {type: string, description: The network's addresses. Another range replaces the subnet.}

resources:
  network:
    type: OS::Neutron::Net
  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: {get_param: Cidr}

outputs:
  network: {value: {get_resource: network}}
  subnet: {value: {get_resource: subnet}}
