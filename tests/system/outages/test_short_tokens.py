"""Work that takes longer than any token lasts."""

import pytest

from tests.system.support.agents import (
    python_plan,
)
from tests.system.support.cloud import Cloud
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
