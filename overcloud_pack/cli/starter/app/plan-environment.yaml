# yaml-language-server: $schema=../.schemas/plan-environment.json
template: main.yaml
generated_secrets:
  session_key: {length: 32}
