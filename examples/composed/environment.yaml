parameters:
  database::count: 1
  web::count: 2
  web-large::count: 1
  key_name: operators
  database::image_id: debian-db
  database::admin_password: change-me-first
  web::image_id: debian-web
  web-large::image_id: debian-web-tuned
  web-large::flavor: large
  web-large::workers: 16
resource_registry:
  Composed::database: providers/database/v1-3728d667/provider-database.yaml
  Composed::web: providers/web/v1-fc2e4c4c/provider-web.yaml
  Composed::web-large: providers/web/v2-c7d23c5f/provider-web.yaml
