resource_registry:
  Cluster::Node: nodes/stand-in.yaml
  Cluster::Network: OS::Heat::None
