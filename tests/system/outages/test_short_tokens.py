"""Work that takes longer than any token lasts."""

import pytest

from tests.system.support.agents import (
    python_plan,
    wait_until,
)
from tests.system.support.cloud import Cloud
from tests.system.support.laptops import Laptop, write_project
from tests.system.support.noting import noting_plan
from tests.system.support.plans import DEPLOYMENT

pytestmark = pytest.mark.slow

CONFIGURE = f"{DEPLOYMENT}.deploy_and_configure"


def test_a_deployment_and_an_agent_call_outlive_30_second_tokens(sandbox, new_server, tmp_path):
    wait = {"type": "OS::Heat::TestResource", "properties": {"action_wait_secs": {"create": 120}}}
    with sandbox.token_lifetime(30):
        cloud = Cloud(sandbox.client("demo"))
        plan = noting_plan(cloud, tmp_path / "log")
        plan.write(
            "overcloud.j2.yaml",
            plan.read("overcloud.j2.yaml").replace(b"resources:", f"resources:\n  Wait: {wait}".encode()),
        )
        plan.set(MemberCount=1)
        new_server(f"{plan.name}.Member-0").boot()
        sleeper = python_plan("import time; time.sleep(120); return 'awake'")
        call = cloud.start("murano.agent.v1.call", agent=new_server().boot().name, template=sleeper)
        output = cloud.wait(plan.start(CONFIGURE), 400).output
        assert (output.get("stack_status"), output.get("error")) == ("CREATE_COMPLETE", None)
        assert cloud.wait(call).output["result"] == "awake"
        plan.set(ClusterName="later")
        assert plan.run(CONFIGURE)["stack_status"] == "UPDATE_COMPLETE"


def test_a_local_engine_logs_in_again_with_no_command_left_to_help_it(sandbox, plan_name, tmp_path):
    site = write_project(tmp_path / "site", seconds=75)
    with (
        sandbox.token_lifetime(30),
        Laptop(sandbox, tmp_path, OVERCLOUD_PACK_IDLE_SECONDS="2") as laptop,
        Laptop(sandbox, tmp_path / "other", engine="cloud") as other,
    ):
        with laptop.start("deploy", plan_name, "-t", site / "main.yaml") as command:
            wait_until(lambda: "CREATE_IN_PROGRESS" in other("show", plan_name, status=None).stdout)
            command.kill()
        [engine] = laptop.list_engines()
        engine.wait(200)
        # A reader stores nothing of another engine's, so this is the engine's own word.
        assert "is deployed" in other.list_records(plan_name)[0]["message"]
