resource_registry:
  OS::TripleO::Head::Net::SoftwareConfig: nics/head.yaml
  OS::TripleO::Head::Ports::ReplicaPort: /usr/share/openstack-tripleo-heat-templates/network/ports/replica_from_pool.yaml
  OS::TripleO::Worker::Ports::InternalApiPort: /usr/share/openstack-tripleo-heat-templates/network/ports/noop.yaml

parameter_defaults:
  ReplicaAllocationPools: [{start: 192.0.2.10, end: 192.0.2.99}]
  DnsServers: [192.0.2.53]
  HeadIPs:
    replica: [192.0.2.5]
  ExtraConfig:
    lab::rack: a
    lab::uplinks: [eno1, eno2]
