- name: External
  name_lower: external
  vip: true
  vlan: 10
  ip_subnet: 192.0.2.0/24
  gateway_ip: 192.0.2.1
  allocation_pools:
    - start: 192.0.2.10
      end: 192.0.2.250
