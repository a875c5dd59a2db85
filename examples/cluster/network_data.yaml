- name: Cluster
  ip_subnet: 192.0.2.0/24

- name: Public
  ip_subnet: 198.51.100.0/24
