version: 1

steps:
  - name: start
    role: Seed
    servers: first
    template: StartCluster.template
    agent_timeout: 120
    parameters:
      name: <% $.parameters.ClusterName %>
      token: <% $.parameters.AdminToken %>
      member: <% $.server.name %>
      # With the server's id among the inputs, one that Heat replaces does the step again.
      node: <% $.outputs.nodes.Seed[str($.server.index)] %>

  - name: join
    role: Member
    template: JoinCluster.template
    concurrency: 2
    agent_timeout: 120
    on_restart: rerun
    parameters:
      url: <% $.steps.start[0].url %>
      token: <% $.parameters.AdminToken %>
      member: <% $.server.name %>
      node: <% $.outputs.nodes.Member[str($.server.index)] %>
