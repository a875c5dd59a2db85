version: 1.0
name: two-tier
description: A controller tier and a compute tier on two networks. It needs Heat alone.
template: overcloud.yaml

# In order: a later environment overrides an earlier one.
environments:
  - path: overcloud-resource-registry.yaml

parameter_defaults:
  # Shown in the stack's `site` output.
  TimeZone: UTC
