"""Files as their owners write them, deployed on the real Heat."""

import yaml

from tests.system.support.plans import DEPLOYMENT, PARAMETERS, PLANS, PlanUnderTest, source

HEAD = b"heat_template_version: rocky\n"
PROJECT = {
    "plan-environment.yaml": b"template: main.yaml\nenvironments: [{path: base.yaml}, {path: site.yaml}]\n",
    "roles_data.yaml": b"- {name: EdgeCompute, CountDefault: 2}\n",
    "main.yaml": HEAD
    + b"""
parameters:
  AdminPassword: {type: string, hidden: true}
  Daemons: {type: comma_delimited_list}
  Size: {type: string}
resources:
  port: {type: Site::Port}
  remote: {type: OS::Heat::Stack, properties: {template: {get_file: remote/child.yaml}}}
outputs:
  is_mine: {value: {if: [{equals: [{get_param: AdminPassword}, chosen-by-me]}, true, false]}}
  daemons: {value: {get_param: Daemons}}
  size: {value: {get_param: Size}}
  json: {value: {get_attr: [port, seen]}}
  note: {value: {get_attr: [remote, outputs, note]}}
""",
    "base.yaml": b"""
parameter_merge_strategies: {Daemons: merge}
parameter_defaults: {Daemons: [clock]}
parameters: {Size: small}
""",
    "site.yaml": b"""
resource_registry:
  Site::Port: /usr/share/openstack-tripleo-heat-templates/network/port.yaml
  Site::Spare: spare.yaml
parameter_defaults: {AdminPassword: chosen-by-me, Daemons: [mail]}
""",
    "network/port.yaml": b'{\n\t"heat_template_version": "rocky",\n'
    b'\t"outputs": {"seen": {"value": [1e3, "a\\/b", "\\ud83d\\ude00"]}}\n}',
    "remote/child.yaml": HEAD + b"outputs: {note: {value: {get_file: note.txt}}}\n",
    "remote/note.txt": b"hello\n",
    "spare.yaml": HEAD + b"resources:\n  a: 1\n b: 2\n",
}


def test_a_project_deploys_as_its_files_say(cloud):
    plan = PlanUnderTest(cloud)
    created = plan.run(f"{PLANS}.create_deployment_plan", source_url=source(cloud, PROJECT))
    assert {warning["file"] for warning in created["warnings"]} == {
        "site.yaml",
        "roles_data.yaml",
        "spare.yaml",
    }
    plan.run(f"{PARAMETERS}.update", parameters={"Size": "large"})
    assert plan.deploy()["outputs"] == {
        "is_mine": True,
        "daemons": ["clock", "mail"],
        "size": "large",
        "json": [1000.0, "a/b", "\U0001f600"],
        "note": "hello\n",
    }
    plan.run(f"{DEPLOYMENT}.undeploy_plan")


def test_a_stored_password_that_hides_the_users_is_deployed_until_the_switch(cloud):
    settings = {"environments": ["site.yaml"], "passwords": {"AdminPassword": "from-version-0.1"}}
    template = yaml.safe_load(PROJECT["main.yaml"])
    template |= {"resources": {}, "outputs": {"is_mine": template["outputs"]["is_mine"]}}
    files = {
        "plan-environment.yaml": yaml.safe_dump(settings).encode(),
        "overcloud.yaml": yaml.safe_dump(template).encode(),
        "site.yaml": b"parameter_defaults: {AdminPassword: chosen-by-me, Daemons: [], Size: small}",
    }
    plan = PlanUnderTest(cloud).create(files)
    assert plan.deploy()["outputs"] == {"is_mine": False}
    assert plan.run(f"{PLANS}.use_environment_passwords")["switched"] == ["AdminPassword"]
    assert plan.deploy()["outputs"] == {"is_mine": True}
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
