version: 1.0
name: cluster
description: A small cluster. Its first node starts it, and the others join.
template: overcloud.yaml

environments:
  - path: registry.yaml
  # For real servers, also enable environments/nova.yaml.

parameter_defaults:
  ClusterName: demo
