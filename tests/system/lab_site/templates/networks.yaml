- name: External
  name_lower: external
  vip: true
  vlan: 100
  ip_subnet: 203.0.113.0/24
  allocation_pools: [{start: 203.0.113.10, end: 203.0.113.99}]
  gateway_ip: 203.0.113.1

- name: InternalApi
  name_lower: internal_api
  vip: true
  vlan: 110
  ip_subnet: 198.51.100.0/24
  allocation_pools: [{start: 198.51.100.10, end: 198.51.100.99}]

# The pool is left from an older range. network.yaml overrides it.
- name: Replica
  name_lower: replica
  vip: false
  vlan: 120
  ip_subnet: 192.0.2.0/25
  allocation_pools: [{start: 192.0.2.140, end: 192.0.2.199}]
