version: '2.0'
name: tripleo.heat_environments.v1
description: The Heat environments that a plan uses.

workflows:
  get:
    action: tripleo.heat_capabilities.get
    description: List the environments by topic, each marked as enabled or not.
    required: [container]
    outputs:
      message: 'Topics: <% $.result.keys().join('', '') %>.'
      capabilities: <% $.result %>

  update:
    action: tripleo.heat_capabilities.update
    description: Enable and disable environments, and set registry overrides and inline environments.
    required: [container]
