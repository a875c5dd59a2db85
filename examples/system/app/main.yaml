heat_template_version: rocky

description: The shop's application servers. They learn the database's address from their metadata.

parameters:
  Network: {type: string}
  Subnet: {type: string}
  DbHost: {type: string}
  DbPassword: {type: string, hidden: true}
  Count: {type: number, default: 1}
  Image: {type: string, default: debian-12}
  Flavor: {type: string, default: m1.tiny}

resources:
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: Count}
      resource_def:
        type: OS::Nova::Server
        properties:
          image: {get_param: Image}
          flavor: {get_param: Flavor}
          networks: [{network: {get_param: Network}, subnet: {get_param: Subnet}}]
          metadata: {db_host: {get_param: DbHost}}
          user_data_format: RAW

outputs:
  db_url:
    value:
      make_url:
        scheme: postgresql
        username: shop
        password: {get_param: DbPassword}
        host: {get_param: DbHost}
