version: '2.0'
name: tripleo.networks.v1
description: Train's name for a workflow of tripleo.plan_management.v1.

workflows:
  update_networks:
    description: Add networks or replace them by name, and generate their templates.
    tags: [tripleo-common-managed]
    input:
      - container: overcloud
      - networks
      - network_data_file: network_data.yaml
      - replace_all: false
      - dry_run: false
      - expected_revision: null
      - reason: null
      - queue_name: tripleo
    vars: {credentials: <% pack_credentials() %>}
    task-defaults: {retry: {count: 8, delay: <% pack_backoff() %>, break-on: <% not pack_retryable() %>}}
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    output:
      status: SUCCESS
      message: <% $.result.message %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      changed: <% $.result.changed %>
      diff: <% $.result.diff %>
      warnings: <% $.result.warnings %>
      network_data: <% $.result.network_data %>
    tasks:
      update:
        action: tripleo.network.update
        input:
          container: <% $.container %>
          networks: <% $.networks %>
          network_data_file: <% $.network_data_file %>
          replace_all: <% $.replace_all %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          credentials: <% $.credentials %>
        publish: {result: <% task().result %>}
