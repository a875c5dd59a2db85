"""The file that an operator copies into Horizon's openstack_dashboard/local/enabled."""
