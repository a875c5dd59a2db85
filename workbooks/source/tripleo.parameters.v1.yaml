version: '2.0'
name: tripleo.parameters.v1
description: A plan's parameter values.

workflows:
  get:
    action: tripleo.parameters.get
    description: >-
      Return each value with the file or layer that set it, and Heat's tree of parameters. Narrow a large answer
      with names or query.
    required: [container]

  update:
    action: tripleo.parameters.update
    description: Set parameters, once Heat has checked them.
    required: [container]
    fixed: {brief: true}
    without: [key]

  scale:
    action: tripleo.parameters.scale
    required: [container]

  reset:
    action: tripleo.parameters.reset
    description: Remove the plan's own values, all or by name. Passwords stay.
    required: [container]
    without: [key]
