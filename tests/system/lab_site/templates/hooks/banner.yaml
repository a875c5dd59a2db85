heat_template_version: rocky
description: A service of the site's own.

parameters:
  ServiceData: {type: json, default: {}}
  ServiceNetMap: {type: json, default: {}}
  DefaultPasswords: {type: json, default: {}}
  EndpointMap: {type: json, default: {}}
  RoleName: {type: string, default: ''}
  RoleParameters: {type: json, default: {}}

outputs:
  role_data:
    value:
      service_name: lab_banner
      config_settings:
        lab::banner: {get_file: SITE/shared/banner.txt}
        lab::licence: {get_file: /usr/share/openstack-tripleo-heat-templates/LICENSE}
