# The kinds of node in this plan. More to choose from are in roles/.

# The primary role: its first node bootstraps the rest.
- name: Controller
  description: Runs the APIs and the database.
  CountDefault: 1
  tags:
    - primary
    - controller
  networks:
    InternalApi:
      subnet: internal_api_subnet
    Storage:
      subnet: storage_subnet
  HostnameFormatDefault: '%stackname%-controller-%index%'
  ServicesDefault:
    - Api
    - Database

# Add capacity by raising ComputeCount.
- name: Compute
  description: Runs the workloads.
  CountDefault: 1
  networks:
    InternalApi:
      subnet: internal_api_subnet
  HostnameFormatDefault: '%stackname%-compute-%index%'
  ServicesDefault:
    - Hypervisor
