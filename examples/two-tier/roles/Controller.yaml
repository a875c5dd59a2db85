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
