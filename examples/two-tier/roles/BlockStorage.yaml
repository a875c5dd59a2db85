- name: BlockStorage
  description: Serves volumes.
  CountDefault: 1
  networks:
    InternalApi:
      subnet: internal_api_subnet
    Storage:
      subnet: storage_subnet
  HostnameFormatDefault: '%stackname%-blockstorage-%index%'
  ServicesDefault:
    - Volume
