"""Steps on Nova's servers. Agents on this machine stand in for theirs."""

import pytest
import yaml

from tests.system.conftest import cloud  # noqa: F401
from tests.system.support.plans import DEPLOYMENT, PlanUnderTest
from tests.system.support.stepping import CONFIGURE, STEPS, noting, taken

pytestmark = pytest.mark.compute

# ruff: noqa: F811

TEMPLATE = b"""
heat_template_version: rocky
parameters:
  Image: {type: string, default: debian-12}
  Version: {type: string, default: '1'}
  AgentUserData: {type: json, hidden: true, default: {}}
resources:
  net: {type: OS::Neutron::Net}
  subnet: {type: OS::Neutron::Subnet, properties: {network: {get_resource: net}, cidr: 192.0.2.0/24}}
  db:
    type: OS::Nova::Server
    properties:
      image: {get_param: Image}
      flavor: m1.tiny
      networks: [{subnet: {get_resource: subnet}, fixed_ip: 192.0.2.17}]
      user_data_format: RAW
      user_data: {get_param: [AgentUserData, db]}
"""


def test_a_server_has_its_address_and_leaves_before_it_is_rebuilt(
    compute_sandbox, cloud, new_server, tmp_path
):
    log = tmp_path / "log"
    where = {"name": "where", "command": 'echo "$at"', "parameters": {"at": "<% $.server.address %>"}}
    steps = [noting("join", log), where, noting("leave", log, when="leaving")]
    files = {
        "main.yaml": TEMPLATE,
        "plan-environment.yaml": b"template: main.yaml",
        STEPS: yaml.safe_dump(
            {"boot_timeout": 60, "steps": [{**step, "role": "db"} for step in steps]}
        ).encode(),
    }
    plan = PlanUnderTest(cloud).create(files)
    server = new_server(f"{plan.name}.db-0").boot()
    assert plan.run(CONFIGURE)["results"]["where"][server.name]["stdout"] == "192.0.2.17"
    assert plan.run(f"{DEPLOYMENT}.preview_plan")["changed"] is False
    server_id = cloud.heat.resources.get(plan.name, "db").physical_resource_id
    taken(log)

    plan.set(Image="debian-13")
    plan.run(CONFIGURE, allow_destroy=True)
    assert cloud.heat.resources.get(plan.name, "db").physical_resource_id == server_id
    assert taken(log) == ["leave 0", "join 0"]
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
