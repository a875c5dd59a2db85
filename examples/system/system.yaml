name: shop

plans:
  base:
    template: base/main.yaml
    environments: ['env/{stage}/base.yaml']
  db:
    dir: db
    inputs:
      Network: {output: base.network}
      Subnet: {output: base.subnet}
  app:
    template: app/main.yaml
    inputs:
      Network: {output: base.network}
      Subnet: {output: base.subnet}
      DbHost: {output: db.host}
      DbPassword: {secret: db.DbPassword}

stages:
  staging: {}
  prod:
    policy: {approval: another_user}
    parameters:
      app: {Count: 2}
