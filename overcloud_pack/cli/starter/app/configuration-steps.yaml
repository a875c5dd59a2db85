# yaml-language-server: $schema=../.schemas/steps.json
steps:
  # One server goes first. If it fails, the others keep the release that they have.
  - name: release
    role: web
    parameters:
      release: <% $.parameters.release %>
      session_key: <% $.parameters.session_key %>
    steps:
      - name: install
        command: cd "${HOME:-/root}" && mkdir -p app && echo "$PWD/app"
      - name: conf
        file: {source: app.conf.j2, dest: '<% $.steps.install[0].stdout %>/app.conf', mode: '0600'}
      - name: restart
        if_changed: [conf]
        command: echo "Restart your service here, for release $release"
