heat_template_version: rocky
description: One bond for all of a head node's networks.

parameters:
  ControlPlaneIp: {type: string, default: ''}
  ControlPlaneSubnetCidr: {type: string, default: ''}
  ControlPlaneDefaultRoute: {type: string, default: ''}
  ControlPlaneStaticRoutes: {type: json, default: []}
  ControlPlaneMtu: {type: number, default: 1500}
  DnsServers: {type: comma_delimited_list, default: []}
  ExternalIpSubnet: {type: string, default: ''}
  ExternalInterfaceRoutes: {type: json, default: []}
  ExternalNetworkVlanID: {type: number, default: 100}
  ExternalInterfaceDefaultRoute: {type: string, default: ''}
  ExternalMtu: {type: number, default: 1500}
  InternalApiIpSubnet: {type: string, default: ''}
  InternalApiInterfaceRoutes: {type: json, default: []}
  InternalApiNetworkVlanID: {type: number, default: 110}
  InternalApiInterfaceDefaultRoute: {type: string, default: ''}
  InternalApiMtu: {type: number, default: 1500}
  ReplicaIpSubnet: {type: string, default: ''}
  ReplicaInterfaceRoutes: {type: json, default: []}
  ReplicaNetworkVlanID: {type: number, default: 120}
  ReplicaInterfaceDefaultRoute: {type: string, default: ''}
  ReplicaMtu: {type: number, default: 1500}

resources:
  Bond:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      config: {get_file: ../../shared/bond.sh}

outputs:
  OS::stack_id:
    value: {get_resource: Bond}
