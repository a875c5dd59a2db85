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

  # One member takes a new version first, then half of them at a time. A failure stops the rest.
  - name: release
    role: Member
    batch: [1, 50%]
    agent_timeout: 120
    parameters:
      url: <% $.steps.start[0].url %>
      token: <% $.parameters.AdminToken %>
      member: <% $.server.name %>
      version: <% $.parameters.AppVersion %>
    steps:
      - {name: drain, script: serve.py, parameters: {serve: false}}
      - {name: install, command: 'echo "Installed $version"'}
      - {name: check, command: 'echo "$version" | grep -Ex "[0-9.]+"', retries: 1, delay: 0.5}
      - {name: restore, script: serve.py, parameters: {serve: true}}
