version: '2.0'
name: tripleo.networks.v1
description: Train's name for a workflow of tripleo.plan_management.v1.

workflows:
  update_networks:
    action: tripleo.network.update
    description: Add networks or replace them by name, and generate their templates.
