heat_template_version: 2021-04-16

description: >
  A web shop. Its web servers each have a floating IP and a data volume,
  and its database boots from a volume.

parameters:
  image:
    type: string
    description: The web servers' image. Another one erases their root disks.
    default: debian-12
    constraints:
      - custom_constraint: glance.image
  flavor:
    type: string
    description: The web servers' flavor.
    default: m1.small
    constraints:
      - custom_constraint: nova.flavor
  web_count:
    type: number
    description: How many web servers there are.
    default: 2
    constraints:
      - range: {min: 0}
  web_removals:
    type: json
    description: The web servers that were removed by name. `overcloud-pack scale` sets it.
    default: []
  data_size:
    type: number
    description: The size of each web server's data volume, in GB. It can only grow.
    default: 2
  motd:
    type: string
    description: What a web server shows at login. It is user data, so another text replaces the servers.
    default: Welcome to the shop
  db_image:
    type: string
    description: The image that the database's volume starts from.
    default: debian-12
    constraints:
      - custom_constraint: glance.image
  db_flavor:
    type: string
    description: The database's flavor.
    default: m1.medium
    constraints:
      - custom_constraint: nova.flavor
  db_size:
    type: number
    description: The size of the database's volume, in GB. It can only grow.
    default: 5
  key_name:
    type: string
    description: A key pair for logging in to the servers. By default they have none.
    default: ''
  public_network:
    type: string
    description: The external network that has the floating IPs.
    default: public
    constraints:
      - custom_constraint: neutron.network
  cidr:
    type: string
    description: The addresses of the shop's own network.
    default: 10.0.0.0/24
    constraints:
      - custom_constraint: net_cidr

conditions:
  has_key: {not: {equals: [{get_param: key_name}, '']}}

resources:
  network:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: {get_param: cidr}

  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info:
        network: {get_param: public_network}

  router_interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

  web_access:
    type: OS::Neutron::SecurityGroup
    properties:
      description: SSH and HTTPS from anywhere
      rules:
        - {protocol: tcp, port_range_min: 22, port_range_max: 22}
        - {protocol: tcp, port_range_min: 443, port_range_max: 443}

  db_access:
    type: OS::Neutron::SecurityGroup
    properties:
      description: PostgreSQL from the web servers
      rules:
        - protocol: tcp
          port_range_min: 5432
          port_range_max: 5432
          remote_mode: remote_group_id
          remote_group_id: {get_resource: web_access}

  web:
    type: OS::Heat::ResourceGroup
    # A floating IP needs the route to its port.
    depends_on: router_interface
    properties:
      count: {get_param: web_count}
      removal_policies: {get_param: web_removals}
      resource_def:
        type: web.yaml
        properties:
          name: web-%index%
          image: {get_param: image}
          flavor: {get_param: flavor}
          key_name: {get_param: key_name}
          motd: {get_param: motd}
          data_size: {get_param: data_size}
          network: {get_resource: network}
          subnet: {get_resource: subnet}
          security_group: {get_resource: web_access}
          public_network: {get_param: public_network}

  db_volume:
    type: OS::Cinder::Volume
    properties:
      name: db-root
      size: {get_param: db_size}
      image: {get_param: db_image}

  db_port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: network}
      fixed_ips:
        - subnet: {get_resource: subnet}
      security_groups:
        - {get_resource: db_access}

  db:
    type: OS::Nova::Server
    properties:
      name: db
      flavor: {get_param: db_flavor}
      key_name: {if: [has_key, {get_param: key_name}]}
      block_device_mapping_v2:
        - volume_id: {get_resource: db_volume}
          boot_index: 0
          delete_on_termination: false
      networks:
        - port: {get_resource: db_port}
      user_data_format: RAW

outputs:
  web_addresses:
    description: The web servers' floating IPs.
    value: {get_attr: [web, address]}
  db_address:
    description: The database's address on the shop's network.
    value: {get_attr: [db_port, fixed_ips, 0, ip_address]}
