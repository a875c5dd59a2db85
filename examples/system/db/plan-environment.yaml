template: main.yaml
generated_secrets:
  DbPassword: {length: 32}
