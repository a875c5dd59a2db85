description: Two roles
heat_template_version: '2014-10-16'
parameters:
  block-storage-2::count:
    constraints:
    - range:
        min: '0'
    type: number
  block-storage-2::image_id:
    type: string
  block-storage-2::key_name:
    default: default
    type: string
  block-storage-2::port:
    constraints:
    - range:
        max: 65535
        min: 1
    default: 80
    type: number
  controller-1::count:
    constraints:
    - range:
        min: '0'
    type: number
  controller-1::image_id:
    type: string
  controller-1::key_name:
    default: default
    type: string
  controller-1::port:
    constraints:
    - range:
        max: 65535
        min: 1
    default: 80
    type: number
resources:
  block-storage:
    properties:
      count:
        get_param:
        - block-storage-2::count
      resource_def:
        properties:
          image_id:
            get_param:
            - block-storage-2::image_id
          key_name:
            get_param:
            - block-storage-2::key_name
          port:
            get_param:
            - block-storage-2::port
        type: Tuskar::block-storage-2
    type: OS::Heat::ResourceGroup
  controller:
    properties:
      count:
        get_param:
        - controller-1::count
      resource_def:
        properties:
          image_id:
            get_param:
            - controller-1::image_id
          key_name:
            get_param:
            - controller-1::key_name
          port:
            get_param:
            - controller-1::port
        type: Tuskar::controller-1
    type: OS::Heat::ResourceGroup
