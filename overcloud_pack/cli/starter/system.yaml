# yaml-language-server: $schema=.schemas/system.json
name: NAME

plans:
  app:
    dir: app
    environments: ['env/{stage}.yaml']
    # To take a value from another plan: inputs: {network: {output: base.network}}

stages:
  staging: {}
  prod: {}  # For a second pair of eyes: {policy: {approval: another_user}}
