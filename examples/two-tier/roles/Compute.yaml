- name: Compute
  description: Runs the workloads.
  CountDefault: 1
  networks:
    InternalApi:
      subnet: internal_api_subnet
  HostnameFormatDefault: '%stackname%-compute-%index%'
  ServicesDefault:
    - Hypervisor
