- id: overcloud-pack-validate
  name: overcloud-pack validate
  description: Check Heat templates, environments, steps and system.yaml without a cloud.
  entry: overcloud-pack validate
  # It runs the command that deploys, so that both are of one release.
  language: system
  pass_filenames: false
  always_run: true
