# A Value reports the nodes that it is given; the default, None, reports nothing.
resource_registry:
  OS::TripleO::Monitor: OS::Heat::Value
