# Generated from source/tripleo.networks.v1.yaml by `python -m tools`.
version: '2.0'
name: tripleo.networks.v1
description: Train's name for a workflow of tripleo.plan_management.v1.
workflows:
  update_networks:
    description: |
      Add networks or replace them by name, and generate their templates.

      - networks: Network entries, as in network_data.yaml, or names of available networks.
      - container: The plan's name, which is also its container's and its stack's.
      - dry_run: Check the change and return its diff, but store nothing.
      - expected_revision: Refuse the change unless the plan is still at this revision. Give a
        revision_id: a number cannot tell a plan that was made again, or one direct edit from another.
      - reason: Why, for the plan's history.
      - network_data_file: The network file in the plan.
      - replace_all: Replace the whole list, rather than merge into it by name.
      - queue_name: The Zaqar queue that is told of progress and of the outcome, where the cloud has
        Zaqar.
    tags:
      - tripleo-common-managed
    input:
      - networks
      - container: overcloud
      - dry_run: false
      - expected_revision: null
      - reason: null
      - network_data_file: network_data.yaml
      - replace_all: false
      - queue_name: tripleo
    vars:
      credentials: <% pack_credentials() %>
    task-defaults:
      retry:
        count: 8
        delay: <% pack_backoff() %>
        break-on: <% not pack_retryable() %>
    output-on-error:
      status: FAILED
      message: <% pack_failure().message %>
      error: <% pack_failure() %>
      result: null
    output:
      status: SUCCESS
      message: <% $.result.message %>
      warnings: <% $.result.warnings %>
      tempurl: <% $.result.tempurl %>
      summary: <% $.result.summary %>
      revision: <% $.result.revision %>
      revision_id: <% $.result.revision_id %>
      changed: <% $.result.changed %>
      diff: <% $.result.diff %>
      network_data: <% $.result.network_data %>
    tasks:
      update:
        action: tripleo.network.update
        publish:
          result: <% pack_result() %>
        input:
          networks: <% $.networks %>
          container: <% $.container %>
          dry_run: <% $.dry_run %>
          expected_revision: <% $.expected_revision %>
          reason: <% $.reason %>
          network_data_file: <% $.network_data_file %>
          replace_all: <% $.replace_all %>
          credentials: <% $.credentials %>
