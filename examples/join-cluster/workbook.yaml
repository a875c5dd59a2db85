---
version: '2.0'
name: example.cluster
description: Grow a cluster, passing one agent's result to the next.

workflows:
  add_member:
    description: Have the leader admit a new member, then join the member with what the leader returned.
    input:
      - leader
      - member
      - resources: swift://join-cluster/Resources/
      - data_dir: /var/lib/example-cluster
    vars:
      # The calls inherit these, so the second can start after the caller's token has ended.
      credentials: <% pack_credentials(lasting => true) %>
    output:
      status: SUCCESS
      message: <% $.joined %>
      members: <% $.invitation.members %>
    output-on-error: {status: FAILED, message: <% pack_failure().message %>, error: <% pack_failure() %>, result: null}
    tasks:
      wait_for_member:
        workflow: murano.agent.v1.wait_ready
        input:
          agent: <% $.member %>
          agent_timeout: 600
        on-success: admit

      admit:
        workflow: murano.agent.v1.call
        input:
          agent: <% $.leader %>
          template: AdmitMember.template
          resources: <% $.resources %>
          parameters:
            leader: <% $.leader %>
            member: <% $.member %>
            dataDir: <% $.data_dir %>
        publish:
          invitation: <% task().result.result %>
        on-success: join_cluster

      join_cluster:
        workflow: murano.agent.v1.call
        input:
          agent: <% $.member %>
          template: JoinCluster.template
          resources: <% $.resources %>
          parameters:
            member: <% $.member %>
            clusterId: <% $.invitation.clusterId %>
            members: <% $.invitation.members %>
            dataDir: <% $.data_dir %>
        publish:
          joined: <% task().result.result %>
