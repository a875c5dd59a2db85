description: A controller
heat_template_version: '2014-10-16'
outputs:
  booted:
    description: The values that arrived
    value:
    - get_param: image_id
    - get_param: key_name
    - get_param: port
parameters:
  image_id:
    type: string
  key_name:
    default: default
    type: string
  port:
    constraints:
    - range:
        max: 65535
        min: 1
    default: 80
    type: number
resources:
  token:
    type: OS::Heat::RandomString
