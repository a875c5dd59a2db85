- name: Seed
  description: Starts the cluster, and keeps the list of its members.
  CountDefault: 1
  tags: [primary]
  networks: [Cluster, Public]

- name: Member
  description: Joins the cluster.
  CountDefault: 2
  networks: [Cluster]
