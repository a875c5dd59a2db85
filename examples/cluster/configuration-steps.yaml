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
      address: <% $.server.address %>

  - name: join
    role: Member
    template: JoinCluster.template
    agent_timeout: 120
    on_restart: rerun
    parameters:
      url: <% $.steps.start[0].url %>
      token: <% $.parameters.AdminToken %>
      member: <% $.server.name %>

  # On one member, for each major version. Going back to an older one does not repeat it.
  - name: migrate
    role: Member
    once: <% $.parameters.AppVersion.split('.')[0] %>
    command: echo "Migrated the data for $version"
    parameters:
      version: <% $.parameters.AppVersion %>

  # One member takes a new version first, then a quarter at a time. A failure stops the rest.
  - name: release
    role: Member
    agent_timeout: 120
    parameters:
      url: <% $.steps.start[0].url %>
      token: <% $.parameters.AdminToken %>
      member: <% $.server.name %>
      version: <% $.parameters.AppVersion %>
    steps:
      - {name: drain, run_on: Seed, script: serve.py, parameters: {serve: false}}
      # The stand-ins share one machine, so each member installs beside its own agent's files.
      - {name: install, command: 'cd ../.. && mkdir -p app && echo "$PWD/app"'}
      - name: conf
        file: {source: app.conf.j2, dest: '<% $.steps.install[0].stdout %>/app.conf', mode: '0600'}
      - {name: restart, if_changed: [conf], command: cp ../../app/app.conf ../../app/running.conf}
      - {name: check, command: 'grep -Ex "version = [0-9.]+" ../../app/running.conf', retries: 1, delay: 0.5}
      - {name: restore, run_on: Seed, script: serve.py, parameters: {serve: true}}
    on_failure:
      - {name: report, command: grep version ../../app/running.conf}
