parameter_defaults:
  ControllerCount: 3
  ComputeCount: 4
