"""Every workflow runs on plans with marker secrets: as their owner, in failure, and from another project."""

import inspect
import json
import re
from importlib import metadata
from types import SimpleNamespace

import pytest
from cryptography.fernet import Fernet

from overcloud_pack.doctor.node import ACTIONS
from tests.system.support.agents import python_plan
from tests.system.support.faults import Records
from tests.system.support.marked_plans import OTHER_REQUIRED, WORKFLOWS, MarkedPlans, full_name, wait_for_all
from tests.system.support.plans import PlanUnderTest, example
from tests.system.support.sandbox_checks import mistral_settings

pytestmark = pytest.mark.slow

# Inputs by which a caller names something that exists in a project.
NAMING = {"container", "plan", "agent", "agents", "call_id", "source_url"}
# These make, or remove, something of that name in the caller's own project.
OWN_PROJECT = re.compile(r"\.(provision|deprovision|create_container|composition\.(v1\.)?create_plan)$")
AWKWARD = "a b\"c'd\n$e <% 1+1 %> {{ 2+2 }} $(f)"


def action_calls(marked):
    for entry in metadata.entry_points(group="mistral.actions"):
        if entry.name in ACTIONS and not OWN_PROJECT.search(entry.name):
            known = OTHER_REQUIRED | marked.inputs
            if "raw" in entry.name:
                known["plan"] = known["template"]
            elif entry.name == "tripleo.role.assign_networks":
                known["networks"] = ["Cluster"]
            elif entry.name == "tripleo.system.begin":
                known["operation"] = "deploy"
            takes = inspect.signature(entry.load()).parameters
            if NAMING & takes.keys():
                yield entry.name, {name: value for name, value in known.items() if name in takes}


def state_of(marked):
    plans = (marked.plan, marked.composed)
    stack = marked.cloud.heat.stacks.get(marked.plan.name)
    stored = marked.cloud.swift.get_container("murano.agents", full_listing=True)[1]
    # Listing the agents, just below, writes this one.
    calls = [entry for entry in stored if entry["name"] != "access-check"]
    objects = [(plan.listing(), plan.listing(".revisions")) for plan in plans]
    return objects, stack.stack_status, stack.updated_time, calls, marked.run("agent.list_agents")["agents"]


def from_another_project(marked, stranger):
    """What each workflow and action answers to a project that knows all the names."""
    named = [name for name, takes in WORKFLOWS.items() if NAMING & {*takes} and not OWN_PROJECT.search(name)]
    started = (stranger.start(name, **marked.full_inputs_for(name)) for name in named)
    answers = {item.workflow: (item.state, item.output) for item in wait_for_all(stranger, started)}
    for name, inputs in action_calls(marked):
        execution = stranger.mistral.action_executions.create(name, inputs, run_sync=True)
        answers[name] = execution.state, json.loads(execution.output)["result"]
    stranger.run(full_name("agent.deprovision"), agent=marked.server.name)
    return answers


@pytest.fixture(scope="module")
def tour(sandbox, other_cloud):
    """The auditor's project is used by no other test, so its sweeps over all plans are short."""
    records, logs = (
        Records(sandbox),
        {item.log: item.log.stat().st_size for item in sandbox.status().values()},
    )
    ((began,),) = records.query("select date_trunc('second', now() at time zone 'utc')")
    marked = MarkedPlans(sandbox, "auditor")
    try:
        marked.edit()
        marked.compose()
        marked.deploy_and_read()
        marked.run_system()
        before = state_of(marked)
        answers = from_another_project(marked, other_cloud)
        lists = ("plan_management.list_plans", "composition.list_roles", "agent.list_agents")
        listed = json.dumps([other_cloud.run(full_name(other_list)) for other_list in lists])
        after = state_of(marked)
        marked.fail()
        marked.run("deployment.undeploy_plan")
        marked.run("plan_management.delete_deployment_plan")
        marked.run("maintenance.restore_plan")
    finally:
        marked.remove()

    def rows(table):
        found = records.query(f"select row_to_json(t) from {table}_v2 t where created_at >= %s", began)
        return [row for (row,) in found]

    return SimpleNamespace(
        marked=marked,
        answers=answers,
        listed=listed,
        states=(before, after),
        executions=rows("workflow_executions"),
        steps=rows("task_executions") + rows("action_executions"),
        logs={
            log.name: log.read_bytes()[start:].decode(errors="replace")
            for log, start in logs.items()
            if log.name.startswith("mistral")
        },
    )


def places(tour, secret):
    """Each workflow and column, and each log, that holds the secret."""
    rows = tour.executions + tour.steps
    stored = {
        (row["workflow_name"], key) for row in rows for key, value in row.items() if secret in str(value)
    }
    return stored | {(name, "log") for name, text in tour.logs.items() if secret in text}


def test_no_workflow_is_left_out(tour):
    assert tour.marked.failures == []
    assert WORKFLOWS.keys() - {row["name"] for row in tour.executions if row["state"] == "SUCCESS"} == set()


def test_a_secret_shows_only_where_it_was_typed_or_asked_for(tour):
    asked = full_name("plan_management.get_passwords")
    assert {where for where, _ in places(tour, tour.marked.password)} == {asked}
    assert places(tour, tour.marked.hidden) == set()
    assert {column for _, column in places(tour, tour.marked.typed)} == {"input"}


def test_the_settings_secrets_show_nowhere(sandbox, tour):
    settings = mistral_settings(sandbox)
    secrets = [
        settings["murano_agent"]["password"],
        settings["keystone_authtoken"]["password"],
        settings["overcloud_pack"]["sealing_keys"],
        tour.marked.server.broker["password"],
    ]
    assert [places(tour, secret) for secret in secrets] == [set()] * len(secrets)


def test_no_token_shows_unsealed(sandbox, tour):
    # Keystone's tokens are Fernet tokens too, made with another key.
    found = set(re.findall(r"gAAAAA[\w-]{60,}=*", json.dumps([tour.executions, tour.steps, tour.logs])))
    cipher = Fernet(mistral_settings(sandbox)["overcloud_pack"]["sealing_keys"])
    assert len(found) > len(WORKFLOWS)
    assert tour.marked.cloud.session.get_token() in {
        json.loads(cipher.decrypt(item))["token"] for item in found
    }


def test_another_project_reads_changes_deploys_and_calls_nothing(tour):
    before, after = tour.states
    assert after == before
    assert tour.marked.composed.name not in tour.listed and tour.marked.plan.name not in tour.listed
    # These succeed for a name that does not exist, or never look at it.
    harmless = re.compile(
        r"retire|forget_agents|plan\.delete$|check_(batch|upload)|advance_batch|list_backups"
    )
    succeeded = {name: answer for name, (state, answer) in tour.answers.items() if state == "SUCCESS"}
    assert {name: answer for name, answer in succeeded.items() if not harmless.search(name)} == {}
    assert succeeded["tripleo.maintenance.list_backups"]["backups"] == []
    assert succeeded["tripleo.plan.check_upload"] == {"exists": False, "unchanged": None, "tempurl": None}
    outcomes = succeeded["murano.agent.advance_batch"]["outcomes"].values()
    assert {outcome["error"]["code"] for outcome in outcomes} == {"NotFound"}
    assert "CREATE_COMPLETE" not in json.dumps(tour.answers)
    assert "InternalError" not in json.dumps(tour.answers)


def test_plans_of_one_name_in_two_projects_share_no_cache(cloud, other_cloud, plan_name):
    def files(zone):
        settings = example()["plan-environment.yaml"].replace(b"UTC", zone.encode())
        return example() | {"plan-environment.yaml": settings}

    zones = {"Oslo": cloud, "Lima": other_cloud}
    plans = {zone: PlanUnderTest(owner, plan_name).create(files(zone)) for zone, owner in zones.items()}
    for zone, plan in plans.items():
        seen = json.dumps(plan.run(full_name("parameters.get"), names=["TimeZone"]))
        assert [zone for zone in zones if zone in seen] == [zone]


@pytest.mark.parametrize("user", ["colleague", "other", "admin"])
@pytest.mark.smoke
def test_sealed_credentials_are_of_no_use_to_another_user(sandbox, cloud, user):
    execution = cloud.wait(cloud.start(full_name("plan_management.list_plans")))
    (task,) = cloud.mistral.tasks.list(execution.id)
    (run,) = cloud.mistral.action_executions.list(task.id)
    sealed = {"credentials": json.loads(run.input)["credentials"]}
    refused = sandbox.client(user).mistral.action_executions.create(
        "tripleo.plan.list", sealed, run_sync=True
    )
    assert json.loads(refused.output)["result"]["code"] == "Forbidden"


@pytest.mark.smoke
def test_awkward_text_stays_text_or_is_refused_as_a_name(cloud):
    file = AWKWARD.replace("\n", "%0A")
    plan = PlanUnderTest(cloud).create(example() | {file: b"kept"})
    update = full_name("parameters.update")
    plan.run(update, parameters={"CloudName": AWKWARD}, reason=AWKWARD, queue_name=AWKWARD)
    assert plan.history()[0]["reason"] == AWKWARD
    assert plan.read(file) == plan.export()[file] == b"kept"
    assert plan.deploy()["outputs"]["site"]["name"] == AWKWARD
    prepared = cloud.run(
        full_name("agent.prepare"),
        template=python_plan("return 1", text="$text"),
        parameters={"text": AWKWARD},
    )
    assert prepared["plan"]["Parameters"]["text"] == AWKWARD

    for error in (
        cloud.fail(update, container=AWKWARD, parameters={}),
        cloud.fail(full_name("agent.provision"), agent=AWKWARD),
        cloud.fail(full_name("agent.collect"), call_id=AWKWARD),
    ):
        assert error["code"] == "InvalidInput"
    assert (
        "<% 1+1 %> {{ 2+2 }}"
        in plan.fail(full_name("plan_management.delete_roles"), role_names=[AWKWARD])["message"]
    )
