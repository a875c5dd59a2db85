"""A step is skipped only when it is known to be done."""

import json

import pytest

from tests.support.servers import PLAN, lab  # noqa: F401
from tripleo_actions.store.records import runs

# ruff: noqa: F811

HISTORY = f"{PLAN}.revisions"
BOTH = ["install Member-0", "install Member-1"]


def install(lab, version, name="install"):
    return lab.noting(name, role="Member", parameters={"version": version})


def stored(lab, prefix):
    return [entry.name for entry in lab.project.swift.listing(HISTORY, prefix)]


def test_after_a_restore_steps_run_unless_the_stack_is_where_the_backup_left_it(lab):
    lab.write(install(lab, 1)).deploy()
    lab.back_up()
    user_data = lab.user_data()
    lab.restore()
    assert (lab.ran(), lab.deploy(), lab.ran()) == (BOTH, None, [])
    lab.write(install(lab, 5), members=3).deploy()
    lab.restore()
    lab.ran()
    assert lab.forecast() == {"install": ["Member-0", "Member-1"]}
    assert (lab.deploy(), lab.ran(), lab.user_data()) == (None, BOTH, user_data)
    assert len(lab.broker.users) == 2


def test_going_back_past_a_renamed_step_runs_it(lab):
    lab.write(install(lab, 1)).deploy()
    lab.write(install(lab, 2, "install_app")).deploy()
    lab.ran()
    assert lab.write(install(lab, 1)).forecast() == {"install": ["Member-0", "Member-1"]}
    assert (lab.deploy(), lab.ran()) == (None, BOTH)


@pytest.mark.parametrize("content", [None, b'{"format": 2, "sta'])
@pytest.mark.parametrize("name", ["index", "progress", "stages/install", "pages/install/0", ""])
def test_a_cancelled_run_that_is_lost_or_damaged_leaves_no_step_done(lab, name, content):
    lab.write(install(lab, 1)).deploy()
    lab.write(install(lab, 2)).until_steps()
    lab.ran()
    while not lab.ran():
        lab.slice("advance")
    lab.cancel()
    for path in stored(lab, f"runs/{lab.id}/steps/{name}"):
        lab.project.swift.put(HISTORY, path, content) if content else lab.project.swift.delete_many(
            HISTORY, [path]
        )
    lab.entries()
    assert lab.project.run("tripleo.configuration.list_servers", container=PLAN)["servers"]
    assert (lab.write(install(lab, 1)).deploy(), lab.ran()) == (None, BOTH)


@pytest.mark.parametrize("content", [None, b"{"])
def test_without_their_records_servers_keep_their_user_data_and_still_take_their_leave(lab, content):
    def lose():
        swift = lab.project.swift
        swift.put(HISTORY, "servers/all", content) if content else swift.delete_many(HISTORY, ["servers/all"])
        lab.ran()
        lab.heat.user_data = "******"

    lab.write(install(lab, 1), lab.noting("leave", role="Member", when="leaving"), members=3).deploy()
    user_data = lab.user_data()
    lose()
    lab.heat.stacks.export = lambda _: {"environment": {}}
    lab.project.set(PLAN, MemberCount=2)
    assert (lab.deploy(), lab.ran()) == (None, ["leave Member-2", *BOTH])
    assert (lab.user_data().items() < user_data.items(), len(lab.broker.users)) == (True, 2)
    lose()
    lab.begin("undeploy")
    assert (lab.poll("before_stack"), lab.ran()) == (None, ["leave Member-0", "leave Member-1"])
    lab.heat.id = None
    assert (lab.poll("after_stack"), lab.broker.users) == (None, set())


def test_a_result_that_is_looked_up_and_lost_is_made_again(lab):
    first = lab.noting("a", role="Member")
    first["command"] += "; seq 500"
    lab.write(first, lab.noting("b", role="Seed", parameters={"all": "<% $.steps.a.stdout %>"})).deploy()
    lab.project.swift.delete_many(HISTORY, ["results/a/lab.Member-1"])
    runs._outputs.clear()
    lab.ran()
    assert (lab.deploy(), lab.ran()) == (None, ["a Member-1"])
    assert (lab.write().deploy(), stored(lab, "results/")) == (None, [])


def test_after_a_failed_rotation_the_password_that_is_still_in_use_stays_masked(lab):
    keep = lab.noting("keep", role="Member", parameters={"token": "<% $.parameters.AdminToken %>"})
    keep["command"] += f'; echo "it is $token" >{lab.folder}/${{who#*.}}'
    lab.write(keep).project.set(PLAN, AdminToken="the-first-token")
    lab.deploy()
    lab.fail("keep", "Member-0")
    for token in ("the-second-token", "the-third-token"):
        lab.project.set(PLAN, AdminToken=token)
        assert lab.deploy()["code"] == "StepFailed"
    assert "first" in (lab.folder / "Member-1").read_text()
    results = lab.execute(role="Member", command=f"cat {lab.folder}/Member-1")["results"]
    assert results["lab.Member-1"]["stdout"] == "it is ******"


def as_release_0_2_stored_it(lab, **more_steps):
    roster = json.loads(lab.project.swift.get(HISTORY, "servers/all").content)
    for record in roster["servers"].values():
        record["steps"] = {**more_steps, **record["steps"]}
        for key in ("revisions", "is_new"):
            record.pop(key, None)
    lab.project.swift.put(HISTORY, "servers/all", json.dumps({**roster, "format": 2}).encode())
    return roster


def test_a_record_of_format_2_loses_the_steps_that_had_left_the_plan(lab):
    lab.write(install(lab, 1)).deploy()
    stale = as_release_0_2_stored_it(lab)["servers"]["lab.Member-0"]["steps"]["install"]
    assert (lab.ran(), lab.deploy(), lab.ran()) == (BOTH, None, [])
    lab.write(install(lab, 2, "install_app")).deploy()
    as_release_0_2_stored_it(lab, install=stale)
    lab.ran()
    assert (lab.write(install(lab, 1)).deploy(), lab.ran()) == (None, BOTH)


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_run_of_format_1_goes_on_or_is_taken_in(lab, cancelled):
    lab.write({**install(lab, 1), "batch": 1}).until_steps()
    while not lab.ran():
        lab.slice("advance")
    swift, prefix = lab.project.swift, f"runs/{lab.id}/steps/"
    store = runs.RunStore(swift, PLAN, f"{lab.id}/steps")
    index, run = store.index(), store.stage("install")
    attempts = {
        agent: run.attempts("install", agent)[agent].model_dump(exclude_defaults=True) for agent in run.agents
    }
    swift.delete_many(HISTORY, stored(lab, prefix))
    old = {"index": index.model_dump(include={"stages", "servers"})}
    old["stages/install"] = {"batches": run.stage.batches, "steps": {"install": attempts}}
    for name, document in old.items():
        swift.put(HISTORY, prefix + name, json.dumps({"format": 1, **document}).encode())
    if cancelled:
        lab.cancel()
    assert (lab.deploy() if cancelled else lab.poll("advance"), lab.ran()) == (None, ["install Member-1"])
    assert (lab.entries()["install", "Member-1"]["state"], lab.forecast()) == ("done", {})
