parameter_defaults:
  ControllerCount: 1
  ComputeCount: 2
