"""Every workflow, run with the strings of Horizon's form: defaults untouched, and JSON typed in."""

import contextlib
import shutil

import pytest

from overcloud_pack.client.install import list_shipped_workbooks
from overcloud_pack.sandbox.agent import Agent
from tests.system.support import agents
from tests.system.support.clients import Tenant
from tests.system.support.forms import Form
from tests.system.support.plans import PlanUnderTest, example, single_template, source
from tests.system.support.stepping import plan_with_steps
from tripleo_actions.plan import system_file

WORKBOOKS = {workbook.name.split(".")[1]: workbook for workbook in list_shipped_workbooks()}
AGENT = "overcloud.Compute-0"
ECHO = agents.python_plan("return args.word", word="$word")
TENANT = {"name": "Tenant", "ip_subnet": "198.51.100.0/24"}


@pytest.fixture(scope="module")
def tenant(sandbox):
    with Tenant(sandbox) as tenant:
        PlanUnderTest(tenant, "overcloud").create(layout="compact")
        yield tenant


@pytest.fixture
def form(request, tenant):
    with Form(tenant, WORKBOOKS[request.node.name.removeprefix("test_")], container="overcloud") as form:
        yield form


@contextlib.contextmanager
def running_agent(sandbox, tenant, name):
    config = tenant.run(agents.workflow("provision"), agent=name)["agent_conf"]
    running = Agent(sandbox, name, tenant.name)
    running.start(agents.download(tenant, config).decode())
    try:
        yield name
    finally:
        running.stop()
        tenant.run(agents.workflow("deprovision"), agent=name)
        shutil.rmtree(running.folder)
        running.log.unlink()


@pytest.fixture(scope="module")
def agent(sandbox, tenant):
    with running_agent(sandbox, tenant, AGENT) as name:
        yield name


def names(entries):
    return [entry["name"] for entry in entries]


def test_no_workbook_is_left_out():
    assert len(WORKBOOKS) == len(list_shipped_workbooks())
    assert {f"test_{name}" for name in WORKBOOKS} <= globals().keys()


def test_maintenance(form, agent):
    backup = form("backup_plan")["backup"]
    for workflow in ("backup_plans", "prune_plans", "check_drift"):
        assert form(workflow)["outcomes"]["overcloud"]["status"] == "SUCCESS"
    assert list(form("check_agents")["outcomes"]) == [agent]
    form("restore_plan", container="restored", backup=backup)
    form("verify_plan")
    assert form("repair_plan")["lost"] == []


def test_plan_management(form, tenant):
    assert form("create_deployment_plan", container="new", use_default_templates=True)["revision"] == 1
    assert form("update_deployment_plan", container="new")["changed"] is False
    assert form("migrate_plan", container="new")["changed"] is False
    assert form("read", action="tripleo.plan.list")["result"]
    form("copy_deployment_plan", destination="copy")
    exported = form("export_deployment_plan", plan="copy")["source_url"]
    form("import_deployment_plan", container="imported", source_url=exported, layout="compact")
    assert form("promote_plan", source="overcloud", container="copy")["changed"] is False
    form("upgrade_templates", container="copy", source_url=source(tenant, example()))
    assert form("use_environment_passwords", container="copy")["changed"] is False
    for name in ("new", "copy"):
        form("delete_deployment_plan", container=name)
    assert {"imported", "new", "copy"} & {*form("list_plans")["plans"]} == {"imported"}

    assert "BlockStorage" in names(form("list_available_roles")["available_roles"])
    form("select_roles", role_names=["Controller", "Compute", "BlockStorage"])
    form("update_roles", roles=[{"name": "Edge"}])
    form("delete_roles", role_names="BlockStorage")
    assert names(form("list_roles")["roles_data"]) == ["Controller", "Compute", "Edge"]

    external = form("list_available_networks")["available_networks"]
    form("update_networks", networks=external)
    form("delete_networks", network_names=["External"])
    assert (
        "Storage" in form("assign_networks", role="Edge", networks=["Storage"])["roles_data"][-1]["networks"]
    )
    assert names(form("list_networks")["network_data"]) == ["InternalApi", "Storage"]
    for workflow in ("validate_roles", "validate_networks", "validate_roles_and_networks"):
        form(workflow)

    assert "AdminPassword" in form("rotate_passwords")["rotated"]
    assert form("set_secrets", source_url=source(tenant, b"Licence: typed"))["names"] == ["Licence"]
    assert form("get_passwords")["passwords"]["Licence"] == "typed"
    assert form("get_deprecated_parameters")["invalid_role_specific"] == []
    assert form("set_policy", protect=["Edge"], dry_run=True)["policy"]["protect"] == ["Edge"]
    assert form("get_policy")["in_force"] == {"approval": "none", "protect": []}
    assert form("set_rules", rules="tripleo")["changed"] is False


def test_networks(form):
    assert "Tenant" in names(form("update_networks", networks=[TENANT], dry_run=True)["network_data"])


def test_parameters(form):
    assert form("update", parameters={"ComputeCount": 2})["environment_parameters"]["ComputeCount"] == 2
    assert form("get")["environment_parameters"]["ComputeCount"] == 2
    assert form("scale", role="Compute", count=3)["changed"] is True
    assert form("reset")["changed"] is True


def test_heat_environments(form):
    assert form("get")["capabilities"]
    chosen = form("update", environments={"environments/small.yaml": True})["plan_environment"][
        "environments"
    ]
    assert {"path": "environments/small.yaml"} in chosen


def test_revisions(form, tenant):
    changed = PlanUnderTest(tenant, "overcloud").set(CloudName="form.example.org")["revision"]
    assert form("history")["revision"] == changed
    assert "form.example.org" in str(form("diff")["diff"])
    assert form("rollback", revision=changed - 1)["revision"] == changed + 1
    assert form("prune")["pruned"] == []


def test_composition(form):
    def edit(workflow, /, **entered):
        return form(workflow, container="shop", **entered)

    strings = {"key": {"type": "string"}, "peer": {"type": "string", "default": "none"}}
    role = {"heat_template_version": "rocky", "parameters": strings, "outputs": {"address": {"value": "a"}}}
    form("register_role", name="node", template=role)
    form("register_role", name="node", template={**role, "description": "Newer"})
    assert names(form("list_roles")["roles"])[0] == "node"
    edit("create_plan")
    edit("add_role", role="node", version=1)
    edit("add_roles", instances=[{"role": "node", "name": "web"}, {"role": "node", "name": "spare"}])
    edit("remove_role", name="spare")
    assert edit("upgrade_role", name="node")["version"] == 2
    edit("share_parameter", name="key")
    assert edit("set_parameters", parameters={"key": "operators"}, counts={"web": 2})["missing"] == []
    edit("unshare_parameter", name="key")
    edit("bind_parameter", parameter="web::peer", output="node::address")
    edit("unbind_parameter", parameter="web::peer")
    described = edit("describe")
    assert (names(described["instances"]), described["missing"]) == (["node", "web"], [])


def test_deployment(form, tenant):
    plan = PlanUnderTest(tenant, "small")
    plan.make_stack_by_hand(single_template()["overcloud.yaml"].decode())
    form("adopt_stack", container="small")
    for decision in ("reject", "cancel", "approve"):
        proposed = plan.propose()
        form(f"{decision}_deployment", container="small")
        assert tenant.wait(proposed).succeeded == (decision == "approve")
    preview_id = form("preview_plan", container="small")["preview_id"]
    assert form("deploy_plan", container="small", preview_id=preview_id)["stack_status"] == "UPDATE_COMPLETE"
    assert form("deploy_and_configure", container="small")["stack_status"] == "UPDATE_COMPLETE"
    assert form("detect_drift", container="small")["drifted"] is False
    assert form("get_deployment_log", container="small")["deployment"]["outcome"]
    form("undeploy_plan", container="small")
    assert form("get_deployment_status")["state"] == "UNDEPLOYED"
    assert form("get_deployment_failures")["deployment_failures"] == []


def test_system(form, tenant):
    bundle = source(tenant, system_file.bundle({"shop-test-base": single_template()}))
    preview_id = form("preview_system", system="shop-test", source_url=bundle)["preview_id"]
    assert form("deploy_system", system="shop-test", preview_id=preview_id, approval=True)[
        "awaiting_approval"
    ]
    assert form("get_system_status", system="shop-test")["awaiting_approval"] == preview_id
    form("reject_system", system="shop-test", preview_id=preview_id)
    assert form("deploy_system", system="shop-test", source_url=bundle)["plans"][0]["state"] == "done"
    preview_id = form("preview_system", system="shop-test", source_url=bundle)["preview_id"]
    form("take_turn", system="shop-test", preview_id=preview_id, container="shop-test-base")
    assert "undeployed" in form("undeploy_system", system="shop-test", source_url=bundle)["message"]


def test_agent(form, agent):
    echo = {"template": ECHO, "parameters": {"word": "hello"}}
    form("provision", agent="spare")
    form("deprovision", agent="spare")
    assert names(form("list_agents")["agents"]) == [agent]
    form("wait_ready", agent=agent)
    assert form("is_ready", agent=agent)["ready"] is True
    plan = form("prepare", **echo)["plan"]
    assert form("call", agent=agent, **echo)["result"] == "hello"
    assert form("call_raw", agent=agent, plan=plan)["result"] == "hello"
    for sent in (form("send", agent=agent, **echo), form("send_raw", agent=agent, plan=plan)):
        assert form("collect", call_id=sent["call_id"])["result"] == "hello"
    assert form("call_many", agents=[agent], **echo)["outcomes"][agent]["result"] == "hello"


def test_configuration(form, tenant, sandbox):
    plan = PlanUnderTest(tenant, "steps").create(single_template())
    run = {"container": plan.name, "deployment_id": plan.deploy()["deployment_id"]}
    form("run_steps", **run)
    form("retire_agents", container=plan.name, agents=["steps.Compute-0"])

    plan = plan_with_steps(tenant, [{"name": "nothing", "role": "App", "command": "true"}])
    plan.set(AppCount=1)
    with running_agent(sandbox, tenant, f"{plan.name}.App-0") as server:
        plan.deploy()
        assert form("list_servers", container=plan.name)["servers"][0]["agent"] == "up"
        said = form("run_on_servers", container=plan.name, role="App", command="echo hello")["results"]
        plan.run("tripleo.deployment.v1.undeploy_plan")
    assert said[server]["stdout"].strip() == "hello"
