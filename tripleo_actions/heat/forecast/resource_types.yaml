# What each of Heat's resource types holds, and what a change in place does. `ResourceType` in kinds.py explains the
# keys. A type without `holds` holds nothing, and a type that is not here may hold anything.
AWS::AutoScaling::AutoScalingGroup:
  updates: [LaunchConfigurationName, MaxSize, MinSize, Cooldown, DesiredCapacity]
AWS::AutoScaling::LaunchConfiguration: {}
AWS::AutoScaling::ScalingPolicy:
  updates: [ScalingAdjustment, AdjustmentType, Cooldown, MinAdjustmentStep]
AWS::CloudFormation::Stack:
  updates: [TemplateURL, TimeoutInMinutes, Parameters]
AWS::CloudFormation::WaitCondition:
  updates: [Count]
AWS::CloudFormation::WaitConditionHandle: {}
AWS::EC2::EIP:
  holds: its address
  interrupts: {InstanceId: moves the address}
AWS::EC2::EIPAssociation:
  interrupts:
    InstanceId: moves the address
    EIP: moves the address
    AllocationId: moves the address
    NetworkInterfaceId: moves the address
AWS::EC2::Instance:
  holds: its disks
  erases: {NetworkInterfaces: its addresses, SubnetId: its addresses}
  interrupts: {InstanceType: reboots it}
  updates: [Tags]
AWS::EC2::InternetGateway: {}
AWS::EC2::NetworkInterface:
  holds: its address
  updates: [GroupSet]
AWS::EC2::RouteTable:
  holds: its external address
AWS::EC2::SecurityGroup:
  holds: its id
  updates: [SecurityGroupIngress, SecurityGroupEgress]
AWS::EC2::Subnet:
  holds: its addresses
AWS::EC2::SubnetRouteTableAssociation: {}
AWS::EC2::VPC:
  holds: its networks
AWS::EC2::VPCGatewayAttachment: {}
AWS::EC2::Volume:
  holds: its data
AWS::EC2::VolumeAttachment:
  when_gone: the volume is detached
AWS::ElasticLoadBalancing::LoadBalancer:
  holds: its address
  updates: [Instances, SecurityGroups]
AWS::IAM::AccessKey:
  holds: its key
AWS::IAM::User:
  holds: its login
AWS::S3::Bucket:
  holds: its objects
OS::Aodh::Alarm:
  updates: [comparison_operator, evaluation_periods, period, statistic, threshold, matching_metadata, query,
    description, enabled, alarm_actions, ok_actions, insufficient_data_actions, alarm_queues, ok_queues,
    insufficient_data_queues, repeat_actions, severity]
OS::Aodh::CompositeAlarm:
  updates: [composite_rule, description, enabled, alarm_actions, ok_actions, insufficient_data_actions,
    alarm_queues, ok_queues, insufficient_data_queues, repeat_actions, severity]
OS::Aodh::EventAlarm:
  updates: [event_type, query, description, enabled, alarm_actions, ok_actions, insufficient_data_actions,
    alarm_queues, ok_queues, insufficient_data_queues, repeat_actions, severity]
OS::Aodh::GnocchiAggregationByMetricsAlarm:
  updates: [metrics, comparison_operator, evaluation_periods, aggregation_method, granularity, threshold,
    description, enabled, alarm_actions, ok_actions, insufficient_data_actions, alarm_queues, ok_queues,
    insufficient_data_queues, repeat_actions, severity]
OS::Aodh::GnocchiAggregationByResourcesAlarm:
  updates: [metric, query, resource_type, comparison_operator, evaluation_periods, aggregation_method, granularity,
    threshold, description, enabled, alarm_actions, ok_actions, insufficient_data_actions, alarm_queues, ok_queues,
    insufficient_data_queues, repeat_actions, severity]
OS::Aodh::GnocchiResourcesAlarm:
  updates: [metric, resource_id, resource_type, comparison_operator, evaluation_periods, aggregation_method,
    granularity, threshold, description, enabled, alarm_actions, ok_actions, insufficient_data_actions,
    alarm_queues, ok_queues, insufficient_data_queues, repeat_actions, severity]
OS::Aodh::LBMemberHealthAlarm:
  updates: [pool, autoscaling_group_id, description, enabled, alarm_actions, ok_actions, insufficient_data_actions,
    alarm_queues, ok_queues, insufficient_data_queues, repeat_actions, severity]
  by_name_or_id: [pool]
OS::Aodh::PrometheusAlarm:
  updates: [comparison_operator, query, threshold, description, enabled, alarm_actions, ok_actions,
    insufficient_data_actions, alarm_queues, ok_queues, insufficient_data_queues, repeat_actions, severity]
OS::Barbican::CertificateContainer:
  holds: its reference
OS::Barbican::GenericContainer:
  holds: its reference
OS::Barbican::Order:
  holds: its secret
OS::Barbican::RSAContainer:
  holds: its reference
OS::Barbican::Secret:
  holds: its secret
OS::Blazar::Host:
  holds: its reservations
OS::Blazar::Lease:
  holds: its reservation
OS::Cinder::EncryptedVolumeType:
  holds: the settings of its volumes
  updates: [provider, control_location, cipher, key_size]
OS::Cinder::QoSAssociation:
  updates: [volume_types]
  by_name_or_id: [qos_specs, volume_types]
OS::Cinder::QoSSpecs:
  updates: [specs]
OS::Cinder::Quota:
  updates: [gigabytes, volumes, backups, backup_gigabytes, snapshots]
  by_name_or_id: [project]
OS::Cinder::Volume:
  holds: its data
  erases:
    backup_id: its data, with the backup
  interrupts: {read_only: detaches it for a moment}
  updates: [size, name, description, volume_type, metadata]
  survives_failure: true
  aliases: {imageRef: image}
  real: block-storage/volumes
OS::Cinder::VolumeAttachment:
  interrupts: {instance_uuid: detaches the volume, volume_id: detaches the volume, mountpoint: detaches the volume}
  when_gone: the volume is detached
OS::Cinder::VolumeType:
  holds: its id
  updates: [name, metadata, is_public, description, projects]
OS::Designate::RecordSet:
  updates: [ttl, description, records]
OS::Designate::Zone:
  holds: its records
  updates: [ttl, description, email, masters, primaries]
OS::Glance::WebImage:
  holds: its data
  updates: [protected, tags, architecture, kernel_id, os_distro, os_version, owner, extra_properties, visibility,
    ramdisk_id, active, members]
OS::Heat::AccessPolicy: {}
OS::Heat::AutoScalingGroup:
  updates: [resource, max_size, min_size, cooldown, desired_capacity, rolling_updates]
OS::Heat::CloudConfig: {}
OS::Heat::Delay:
  updates: [min_wait, max_jitter, jitter_multiplier, actions]
OS::Heat::DeployedServer:
  holds: its login
  updates: [name, metadata, software_config_transport, deployment_swift_data]
OS::Heat::InstanceGroup:
  updates: [LaunchConfigurationName, Size]
OS::Heat::MultipartMime: {}
OS::Heat::None: {}
OS::Heat::RandomString:
  holds: its value
  attributes: {value: []}
OS::Heat::ResourceChain:
  updates: [resources]
OS::Heat::ResourceGroup:
  updates: [count, resource_def, removal_policies, removal_policies_mode]
OS::Heat::ScalingPolicy:
  updates: [scaling_adjustment, adjustment_type, cooldown, min_adjustment_step]
OS::Heat::SoftwareComponent: {}
OS::Heat::SoftwareConfig: {}
OS::Heat::SoftwareDeployment:
  updates: [config, input_values, actions, name]
OS::Heat::SoftwareDeploymentGroup:
  updates: [servers, config, input_values, actions, name]
OS::Heat::SoftwareDeployments:
  updates: [servers, config, input_values, actions, name]
OS::Heat::Stack:
  holds: its resources
  may_erase: {context: what its stack holds, template: what its stack holds, parameters: what its stack holds}
  updates: [timeout]
OS::Heat::StructuredConfig: {}
OS::Heat::StructuredDeployment:
  updates: [config, input_values, actions, name]
OS::Heat::StructuredDeploymentGroup:
  updates: [servers, config, input_values, actions, name]
OS::Heat::StructuredDeployments:
  updates: [servers, config, input_values, actions, name]
OS::Heat::SwiftSignal: {}
OS::Heat::SwiftSignalHandle: {}
OS::Heat::TestResource:
  holds: its value
  updates: [constraint_prop_secs, attr_wait_secs, value, fail, update_replace, wait_secs, action_wait_secs,
    client_name, entity_name]
  policies:
    value: {by: update_replace, default: false, effects: {true: replaced}}
OS::Heat::UpdateWaitConditionHandle: {}
OS::Heat::Value:
  updates: [value, type]
OS::Heat::WaitCondition:
  updates: [count]
OS::Heat::WaitConditionHandle: {}
OS::Ironic::Port:
  holds: its id
  updates: [node, address, portgroup, local_link_connection, pxe_enabled, physical_network, extra, is_smartnic]
  by_name_or_id: [node, portgroup]
OS::Keystone::Domain:
  holds: its projects and users
  updates: [name, description, enabled]
OS::Keystone::Endpoint:
  updates: [name, region, service, interface, url, enabled]
  by_name_or_id: [region, service]
OS::Keystone::Group:
  holds: its members
  updates: [name, domain, description, roles]
  by_name_or_id: [domain]
OS::Keystone::GroupRoleAssignment:
  updates: [group, roles]
OS::Keystone::Project:
  holds: its id
  updates: [name, domain, description, enabled, tags]
  by_name_or_id: [domain, parent]
OS::Keystone::Region:
  holds: its id
  updates: [parent_region, description, enabled]
  by_name_or_id: [parent_region]
OS::Keystone::Role:
  holds: its assignments
  updates: [name]
  by_name_or_id: [domain]
OS::Keystone::Service:
  holds: its endpoints
  updates: [name, description, type, enabled]
OS::Keystone::User:
  holds: its login
  updates: [name, domain, description, enabled, email, password, default_project, groups, roles]
  by_name_or_id: [default_project, domain, groups]
OS::Keystone::UserRoleAssignment:
  updates: [user, roles]
OS::Magnum::Cluster:
  holds: its nodes
  erases_if_less: {node_count: some of its nodes, master_count: some of its nodes}
  updates: [discovery_url, create_timeout]
  by_name_or_id: [cluster_template]
OS::Magnum::ClusterTemplate:
  holds: its id
  updates: [public]
  by_name_or_id: [external_network, fixed_network, fixed_subnet]
OS::Manila::SecurityService:
  holds: its id
  updates: [name, dns_ip, server, domain, user, password, description]
OS::Manila::Share:
  holds: its data
  updates: [name, metadata, description, is_public, access_rules]
OS::Manila::ShareNetwork:
  holds: its id
  updates: [name, neutron_network, neutron_subnet, nova_network, description, security_services]
  by_name_or_id: [neutron_network, neutron_subnet]
OS::Manila::ShareType:
  holds: its id
  updates: [extra_specs]
OS::Mistral::CronTrigger: {}
OS::Mistral::ExternalResource:
  holds: what its workflows made
  may_erase: {input: what its workflows made}
OS::Mistral::Workflow:
  holds: its executions
  updates: [type, use_request_body_as_input, tags, description, input, output, params, task_defaults, tasks]
  survives_failure: true
OS::Neutron::AddressScope:
  holds: its id
  updates: [name, shared]
  survives_failure: true
OS::Neutron::ExtraRoute:
  survives_failure: true
OS::Neutron::ExtraRouteSet:
  updates: [routes]
  survives_failure: true
OS::Neutron::Firewall:
  updates: [name, description, admin_state_up, firewall_policy_id, value_specs, shared]
  survives_failure: true
OS::Neutron::FirewallPolicy:
  updates: [name, description, shared, audited, firewall_rules]
  survives_failure: true
OS::Neutron::FirewallRule:
  updates: [name, description, shared, protocol, ip_version, source_ip_address, destination_ip_address, source_port,
    destination_port, action, enabled]
  survives_failure: true
OS::Neutron::FloatingIP:
  holds: its address
  interrupts: {port_id: moves the address}
  updates: [fixed_ip_address, dns_name, dns_domain]
  by_name_or_id: [floating_network, floating_subnet]
  survives_failure: true
  aliases: {floating_network_id: floating_network}
  attributes: {floating_ip_address: []}
  real: network/floatingips
OS::Neutron::FloatingIPAssociation:
  interrupts: {port_id: moves the address, floatingip_id: moves the address}
  updates: [fixed_ip_address]
  survives_failure: true
OS::Neutron::FloatingIPPortForward:
  updates: [internal_ip_address, internal_port_number, external_port, internal_port, protocol]
  by_name_or_id: [floating_ip, internal_port]
  survives_failure: true
OS::Neutron::FlowClassifier:
  updates: [name, description]
  by_name_or_id: [logical_destination_port, logical_source_port]
  survives_failure: true
OS::Neutron::IKEPolicy:
  updates: [name, description, auth_algorithm, encryption_algorithm, lifetime, pfs, ike_version]
  survives_failure: true
OS::Neutron::IPsecPolicy:
  updates: [name, description]
  survives_failure: true
OS::Neutron::IPsecSiteConnection:
  updates: [name, description, admin_state_up]
  survives_failure: true
OS::Neutron::L2Gateway:
  updates: [name, devices]
  survives_failure: true
OS::Neutron::L2GatewayConnection:
  survives_failure: true
OS::Neutron::MeteringLabel:
  holds: its counts
  survives_failure: true
OS::Neutron::MeteringRule:
  survives_failure: true
OS::Neutron::Net:
  holds: its id
  interrupts: {admin_state_up: may take it down}
  updates: [name, value_specs, shared, dhcp_agent_ids, port_security_enabled, qos_policy, dns_domain, tags]
  by_name_or_id: [qos_policy]
  survives_failure: true
  real: network/networks
OS::Neutron::NetworkGateway:
  updates: [name, devices, connections]
  by_name_or_id: [connections]
  survives_failure: true
OS::Neutron::Port:
  holds: its address
  erases: {no_fixed_ips: its addresses}
  interrupts:
    fixed_ips: changes its addresses
    admin_state_up: may take it down
    'binding:vnic_type': binds it again
    device_id: binds it again
  updates: [name, device_owner, security_groups, replacement_policy, dns_name, tags, value_specs,
    allowed_address_pairs, port_security_enabled, qos_policy, propagate_uplink_status]
  by_name_or_id: [fixed_ips, network]
  survives_failure: true
  aliases: {network_id: network}
  always_replaced_by: {replacement_policy: REPLACE_ALWAYS}
  attributes: {fixed_ips: [fixed_ips, no_fixed_ips], mac_address: [], network: [], network_id: [], subnets: [fixed_ips]}
  real: network/ports
OS::Neutron::PortChain:
  updates: [name, description, port_pair_groups, flow_classifiers]
  by_name_or_id: [flow_classifiers, port_pair_groups]
  survives_failure: true
OS::Neutron::PortPair:
  updates: [name, description]
  by_name_or_id: [egress, ingress]
  survives_failure: true
OS::Neutron::PortPairGroup:
  updates: [name, description, port_pairs]
  by_name_or_id: [port_pairs]
  survives_failure: true
OS::Neutron::ProviderNet:
  holds: its id
  interrupts:
    admin_state_up: may take it down
    network_type: may take it down
    physical_network: may take it down
    segmentation_id: may take it down
  updates: [name, shared, port_security_enabled, router_external, tags, dns_domain, availability_zone_hints]
  by_name_or_id: [qos_policy]
  survives_failure: true
  real: network/networks
OS::Neutron::QoSBandwidthLimitRule:
  updates: [max_kbps, max_burst_kbps, direction]
  survives_failure: true
OS::Neutron::QoSDscpMarkingRule:
  updates: [dscp_mark]
  survives_failure: true
OS::Neutron::QoSMinimumBandwidthRule:
  updates: [min_kbps, direction]
  survives_failure: true
OS::Neutron::QoSMinimumPacketRateRule:
  updates: [min_kpps, direction]
  survives_failure: true
OS::Neutron::QoSPolicy:
  updates: [name, description, shared]
  survives_failure: true
OS::Neutron::Quota:
  updates: [subnet, network, floatingip, security_group_rule, security_group, router, port, subnetpool, rbac_policy]
  by_name_or_id: [project]
  survives_failure: true
OS::Neutron::RBACPolicy:
  updates: [target_tenant]
  by_name_or_id: [object_id]
  survives_failure: true
OS::Neutron::Router:
  holds: its external address
  interrupts: {admin_state_up: may take it down, external_gateway_info: changes its gateway}
  updates: [name, value_specs, l3_agent_id, l3_agent_ids, availability_zone_hints, tags]
  by_name_or_id: [external_gateway_info]
  survives_failure: true
  real: network/routers
OS::Neutron::RouterGateway:
  by_name_or_id: [network]
  survives_failure: true
OS::Neutron::RouterInterface:
  by_name_or_id: [port, router, subnet]
  survives_failure: true
  aliases: {port_id: port, router_id: router, subnet_id: subnet}
  when_gone: the subnet loses its route
OS::Neutron::SecurityGroup:
  holds: its id
  updates: [name, description, rules, stateful]
  survives_failure: true
  real: network/security-groups
OS::Neutron::SecurityGroupRule:
  by_name_or_id: [remote_group, security_group]
  survives_failure: true
  real: network/security-group-rules
OS::Neutron::Segment:
  holds: its id
  updates: [name, description]
  by_name_or_id: [network]
  survives_failure: true
OS::Neutron::Subnet:
  holds: its addresses
  interrupts: {gateway_ip: changes its gateway}
  updates: [value_specs, name, dns_nameservers, enable_dhcp, allocation_pools, host_routes, segment, tags]
  by_name_or_id: [network, segment, subnetpool]
  survives_failure: true
  aliases: {network_id: network}
  attributes: {cidr: [], gateway_ip: [gateway_ip], network_id: []}
  real: network/subnets
OS::Neutron::SubnetPool:
  holds: its prefixes
  updates: [name, prefixes, address_scope, default_quota, default_prefixlen, min_prefixlen, max_prefixlen,
    is_default, tags]
  survives_failure: true
OS::Neutron::TaaS::TapFlow:
  updates: [name, description]
  by_name_or_id: [port, tap_service]
  survives_failure: true
OS::Neutron::TaaS::TapService:
  updates: [name, description]
  by_name_or_id: [port]
  survives_failure: true
OS::Neutron::Trunk:
  updates: [name, sub_ports, description, admin_state_up]
  by_name_or_id: [port, sub_ports]
  survives_failure: true
OS::Neutron::VPNService:
  holds: its external address
  updates: [name, description, admin_state_up]
  by_name_or_id: [router, subnet]
  survives_failure: true
  aliases: {router_id: router, subnet_id: subnet}
OS::Nova::Flavor:
  holds: its id
  updates: [tenants, extra_specs]
  by_name_or_id: [tenants]
OS::Nova::FloatingIPAssociation:
  updates: [server_id, floating_ip]
OS::Nova::HostAggregate:
  holds: its id
  updates: [name, availability_zone, hosts, metadata]
OS::Nova::KeyPair:
  holds: its key
  by_name_or_id: [user]
  attributes: {private_key: []}
OS::Nova::Quota:
  updates: [cores, fixed_ips, floating_ips, instances, injected_files, injected_file_content_bytes,
    injected_file_path_bytes, key_pairs, metadata_items, ram, security_groups, security_group_rules, server_groups,
    server_group_members]
  by_name_or_id: [project]
OS::Nova::Server:
  holds: its disks
  erases: {image: its root disk, user_data: its root disk}
  interrupts: {flavor: reboots it, networks: detaches interfaces}
  updates: [name, flavor_update_policy, image_update_policy, metadata, software_config_transport,
    user_data_update_policy, admin_pass, tags, deployment_swift_data]
  by_name_or_id: [block_device_mapping_v2, flavor, image, networks]
  survives_failure: true
  policies:
    flavor: {by: flavor_update_policy, default: RESIZE, effects: {REPLACE: replaced}}
    image: {by: image_update_policy, default: REBUILD, effects: {REPLACE: replaced}}
    user_data: {by: user_data_update_policy, default: REPLACE, effects: {REPLACE: replaced, IGNORE: updated}}
  attributes: {accessIPv4: [networks], accessIPv6: [networks], addresses: [networks], first_address: [networks],
    name: [name], networks: [networks]}
  real: compute/servers
OS::Nova::ServerGroup:
  holds: its members
  survives_failure: true
OS::Octavia::AvailabilityZone:
  updates: [description, enabled, name]
  by_name_or_id: [availability_zone_profile]
OS::Octavia::AvailabilityZoneProfile:
  updates: [name, availability_zone_data, provider_name]
OS::Octavia::Flavor:
  updates: [description, enabled, name]
  by_name_or_id: [flavor_profile]
OS::Octavia::FlavorProfile:
  updates: [name, flavor_data, provider_name]
OS::Octavia::HealthMonitor:
  updates: [admin_state_up, delay, expected_codes, http_method, max_retries, timeout, url_path]
  by_name_or_id: [pool]
OS::Octavia::L7Policy:
  updates: [name, description, admin_state_up, action, redirect_pool, redirect_url, position]
  by_name_or_id: [listener, redirect_pool]
OS::Octavia::L7Rule:
  updates: [admin_state_up, type, compare_type, invert, key, value]
  by_name_or_id: [l7policy]
OS::Octavia::Listener:
  updates: [default_pool, name, admin_state_up, description, default_tls_container_ref, sni_container_refs,
    connection_limit, allowed_cidrs]
  by_name_or_id: [default_pool, loadbalancer]
OS::Octavia::LoadBalancer:
  holds: its address
  interrupts: {admin_state_up: may take it down}
  updates: [description, name]
  by_name_or_id: [flavor, vip_subnet]
  attributes: {vip_address: [], vip_port_id: []}
OS::Octavia::Pool:
  updates: [admin_state_up, description, session_persistence, name, lb_algorithm, tls_enabled]
  by_name_or_id: [listener, loadbalancer]
OS::Octavia::PoolMember:
  updates: [weight, admin_state_up, tags]
  by_name_or_id: [pool, subnet]
OS::Octavia::Quota:
  updates: [healthmonitor, listener, loadbalancer, pool, member]
  by_name_or_id: [project]
OS::Swift::Container:
  holds: its objects
OS::Trove::Cluster:
  holds: its data
  by_name_or_id: [instances]
OS::Trove::Instance:
  holds: its data
  erases_if_less: {databases: every database that is not listed, users: every user who is not listed}
  interrupts: {flavor: reboots it}
  updates: [name, size]
  by_name_or_id: [flavor]
OS::Zaqar::MistralTrigger:
  updates: [ttl, workflow_id, params, input]
OS::Zaqar::Queue:
  holds: its messages
  updates: [metadata]
OS::Zaqar::SignedQueueURL: {}
OS::Zaqar::Subscription:
  updates: [subscriber, ttl, options]
OS::Zun::Container:
  holds: its files
  may_erase: {networks: its addresses}
  updates: [name, cpu, memory]
  by_name_or_id: [networks]
