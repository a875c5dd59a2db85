# The networks that roles can join. More to choose from are in networks/.

# Calls between services.
- name: InternalApi
  name_lower: internal_api
  vip: true
  vlan: 20
  ip_subnet: 172.16.2.0/24
  allocation_pools:
    - start: 172.16.2.10
      end: 172.16.2.250

# Volume traffic, in jumbo frames.
- name: Storage
  name_lower: storage
  vlan: 30
  mtu: 9000
  ip_subnet: 172.16.1.0/24
  allocation_pools:
    - start: 172.16.1.10
      end: 172.16.1.250
