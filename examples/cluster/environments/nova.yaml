# Needs Nova and Neutron, and an image with cloud-init and Python 3.
resource_registry:
  Cluster::Node: ../nodes/nova.yaml
  Cluster::Network: ../nodes/neutron-network.yaml

parameter_defaults:
  Image: debian-12
  Flavor: m1.small
  # Routes the nodes to the agents' broker and to PyPI.
  ExternalNetwork: public
