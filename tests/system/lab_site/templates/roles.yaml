- name: Head
  CountDefault: 1
  tags: [primary, controller]
  networks:
    External: {subnet: external_subnet}
    InternalApi: {subnet: internal_api_subnet}
    Replica: {subnet: replica_subnet}
  default_route_networks: [External]
  HostnameFormatDefault: '%stackname%-head-%index%'
  ServicesDefault:
    - OS::TripleO::Services::Kernel
    - OS::TripleO::Services::Keystone
    - OS::TripleO::Services::Memcached
    - OS::TripleO::Services::Timezone
    - OS::TripleO::Services::LabBanner

- name: Worker
  CountDefault: 0
  networks:
    InternalApi: {subnet: internal_api_subnet}
  ServicesDefault:
    - OS::TripleO::Services::Kernel
    - OS::TripleO::Services::Timezone
