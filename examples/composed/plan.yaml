heat_template_version: '2018-08-31'
description: A database, and one web role used twice.
parameters:
  database::count:
    type: number
    default: 1
    constraints:
    - range:
        min: 0
  database::removal_policies:
    type: json
    default: []
  database::image_id:
    type: string
    description: The image to boot.
  database::admin_password:
    type: string
    hidden: true
    constraints:
    - length:
        min: 8
  web::count:
    type: number
    default: 1
    constraints:
    - range:
        min: 0
  web::removal_policies:
    type: json
    default: []
  web::image_id:
    type: string
    description: The image to boot.
  web::flavor:
    type: string
    default: small
    constraints:
    - allowed_values:
      - small
      - medium
      - large
  web-large::count:
    type: number
    default: 1
    constraints:
    - range:
        min: 0
  web-large::removal_policies:
    type: json
    default: []
  web-large::image_id:
    type: string
    description: The image to boot.
  web-large::flavor:
    type: string
    default: small
    constraints:
    - allowed_values:
      - small
      - medium
      - large
  web-large::workers:
    type: number
    default: 4
    constraints:
    - range:
        min: 1
        max: 64
  key_name:
    type: string
    description: The SSH key pair that may log in.
resources:
  database:
    type: OS::Heat::ResourceGroup
    properties:
      count:
        get_param: database::count
      removal_policies:
        get_param: database::removal_policies
      resource_def:
        type: Composed::database
        properties:
          key_name:
            get_param: key_name
          image_id:
            get_param: database::image_id
          admin_password:
            get_param: database::admin_password
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count:
        get_param: web::count
      removal_policies:
        get_param: web::removal_policies
      resource_def:
        type: Composed::web
        properties:
          key_name:
            get_param: key_name
          image_id:
            get_param: web::image_id
          flavor:
            get_param: web::flavor
          database:
            yaql:
              expression: coalesce($.data, []).first(null)
              data:
                get_attr:
                - database
                - address
  web-large:
    type: OS::Heat::ResourceGroup
    properties:
      count:
        get_param: web-large::count
      removal_policies:
        get_param: web-large::removal_policies
      resource_def:
        type: Composed::web-large
        properties:
          key_name:
            get_param: key_name
          image_id:
            get_param: web-large::image_id
          flavor:
            get_param: web-large::flavor
          database:
            yaql:
              expression: coalesce($.data, []).first(null)
              data:
                get_attr:
                - database
                - address
          workers:
            get_param: web-large::workers
outputs:
  database::address:
    description: Where clients connect.
    value:
      get_attr:
      - database
      - address
  database::server:
    description: What the machine was booted with.
    value:
      get_attr:
      - database
      - server
  web::address:
    description: Where browsers connect.
    value:
      get_attr:
      - web
      - address
  web::server:
    description: What the machine was booted with.
    value:
      get_attr:
      - web
      - server
  web-large::address:
    description: Where browsers connect.
    value:
      get_attr:
      - web-large
      - address
  web-large::server:
    description: What the machine was booted with.
    value:
      get_attr:
      - web-large
      - server
