parameters:
  block-storage-2::count: '2'
  block-storage-2::image_id: ''
  block-storage-2::key_name: default
  block-storage-2::port: 80
  controller-1::count: '1'
  controller-1::image_id: control-image
  controller-1::key_name: default
  controller-1::port: '8080'
resource_registry:
  Tuskar::block-storage-2: provider-block-storage-2.yaml
  Tuskar::controller-1: provider-controller-1.yaml
