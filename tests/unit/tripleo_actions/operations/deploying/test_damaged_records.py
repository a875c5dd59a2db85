"""Verifying, repairing and pruning a plan's records."""

import pytest

from tests.support.deploying import Site, group_files
from tests.support.swift import cold
from tripleo_actions.operations import activity

HISTORY = "lab.revisions"
VERIFY, REPAIR, PRUNE = "tripleo.maintenance.verify", "tripleo.maintenance.repair", "tripleo.revisions.prune"


def names(site, prefix):
    return [entry.name for entry in site.project.swift.listing(HISTORY, prefix)]


def cut(site, name):
    site.project.swift.put(HISTORY, name, site.project.swift.get(HISTORY, name).content[:20])


def lose(site, name):
    site.project.swift.delete_many(HISTORY, [name])


@pytest.mark.parametrize(
    "prefix",
    ["deployments/", "previews/", "previewed-files/", "holder/claim", "activity/", "servers/all", "runs/"],
)
def test_any_damaged_record_is_named_mended_and_in_nobodys_way(live, prefix):
    swift = live.project.swift
    live.preview(source_url=live.project.source(group_files(parameter_defaults={"note": "new"})))
    activity.note(live.project.call(), "lab", "secret", "Read db_password")
    swift.put(HISTORY, "servers/all", b'{"format": 2, "servers": {}}')
    swift.put(HISTORY, "runs/1-a/steps/index", b'{"format": 1, "stages": [], "servers": []}')
    live.run(VERIFY)
    cut(live, name := names(live, prefix)[0])
    assert [problem["file"] for problem in live.fail(VERIFY)["problems"]] == [f"{HISTORY}/{name}"]
    live.run(PRUNE, dry_run=True)
    live.run("tripleo.revisions.history")
    before = live.stored()
    assert live.run(REPAIR, dry_run=True)["changed"] and live.stored() == before
    (copy,) = live.run(REPAIR)["set_aside"]
    assert len(swift.get(HISTORY, copy).content) == 20
    assert (live.run(VERIFY)["revision"], live.run(REPAIR)["changed"]) == (1, False)
    assert (live.deploy().error, live.undeploy().error) == (None, None)


@pytest.mark.parametrize("damage", [cut, lose])
@pytest.mark.parametrize(("source", "revision"), [("backup", 2), ("preview", 2), ("nothing", None)])
def test_a_lost_deployed_record_never_makes_an_older_one_the_deployed_one(live, damage, source, revision):
    live.set(size=4)
    live.deploy()
    if source == "backup":
        live.run("tripleo.maintenance.backup")
    if source != "preview":
        live.project.swift.delete_many(HISTORY, names(live, "previews/"))
    damage(live, names(live, "deployments/")[0])
    assert (live.status()["revision"], "repair_plan" in live.status()["message"]) == (None, True)
    assert live.fail(VERIFY)["code"] == "DamagedHistory"
    assert ("Nothing is lost" in live.run(REPAIR)["message"]) == (
        source == "backup" or (source, damage) == ("preview", lose)
    )
    live.run(VERIFY)
    assert (live.status()["revision"], bool(live.status()["unfinished"])) == (revision, revision is None)
    assert live.deploy().error is None
    assert (live.status()["revision"], live.status()["unfinished"]) == (2, None)


@pytest.mark.parametrize("previews_too", [False, True])
def test_a_repair_does_not_lift_the_deployed_policy(live, previews_too):
    live.push(group_files(policy={"protect": "stack"}))
    live.deploy()
    live.push(group_files(policy={}))
    for name in names(live, "deployments/") + (names(live, "previews/") if previews_too else []):
        cut(live, name)
    assert "repair_plan" in live.deploy().error["message"]
    live.run(REPAIR)
    assert "protected" in live.undeploy().error["message"]
    assert (live.deploy().error, live.undeploy().error) == (None, None)


def test_a_proposal_whose_preview_is_damaged_is_stale(live):
    waiting = live.deploy(approval=True)
    cut(live, names(live, "previews/")[0])
    assert live.status()["awaiting_approval"][0]["preview"] is None
    assert (live.decide("approve").code, waiting.run().code) == ("StalePreview", "StalePreview")


def test_a_plan_that_is_restored_from_an_older_backup_keeps_its_stack_and_does_not_guess(live):
    live.run("tripleo.maintenance.backup")
    live.set(size=4)
    live.deploy()
    for container in ("lab", HISTORY):
        live.project.swift.remove_container(container)
    live.run("tripleo.maintenance.restore")
    live.run(VERIFY)
    assert live.status()["revision"] is None
    assert live.deploy(allow_destroy=True).error is None


def test_a_damaged_backup_names_the_newest_whole_one(site):
    whole = site.run("tripleo.maintenance.backup")["backup"]
    site.set(size=4)
    site.project.swift.put("overcloud-pack.backups", site.run("tripleo.maintenance.backup")["backup"], b"cut")
    assert whole in site.fail("tripleo.maintenance.restore", replace=True)["message"]


def test_outputs_outlive_their_revision_and_name_what_failed(live, heat):
    heat.outputs = [
        {"output_key": "address", "output_value": "10.0.0.1"},
        {"output_key": "db_password", "output_value": "hunter2-hunter2"},
        {"output_key": "broken", "output_value": None, "output_error": "Incorrect index"},
    ]
    live.set(size=4)
    live.project.swift.delete_many(
        HISTORY, [name for name in names(live, "log/") if ".1." in name and "manifest" in name]
    )
    found = Site(live.project.using(swift=cold(live.project.swift))).run("get_outputs")
    assert (found["outputs"]["address"], found["masked"]) == ("10.0.0.1", ["db_password"])
    assert [(warning["field"], warning["message"]) for warning in found["warnings"]] == [
        ("broken", "Incorrect index")
    ]


def test_pruning_bounds_records_runs_and_previews_even_at_a_full_quota(live):
    swift = live.project.swift
    oldest = names(live, "deployments/")[0].removeprefix("deployments/")
    swift.put(HISTORY, f"runs/{oldest}/steps/index", b"{}")
    for _ in range(3):
        live.deploy()
    deployed, waiting = live.record()["id"], live.deploy(approval=True)
    for _ in range(15):
        live.deploy(approval=True)
        live.cancel(deployment_id=live.record()["id"])
    running, ended = live.project.using(execution="running").call(), live.project.call()
    live.project.cloud.mistral.running.add("running")
    for call in (running, ended):
        activity.note(call, "lab", "exec", "Ran uptime")
        swift.put(HISTORY, f"runs/ad-hoc/{call.task_key}/stages/command", b"{}")
    usable = live.preview()["preview_id"]
    swift.put_container(HISTORY, {"x-container-meta-quota-bytes": "1"})
    live.run(PRUNE, keep=1)
    swift.put_container(HISTORY, {"x-container-meta-quota-bytes": ""})
    assert len(names(live, "deployments/")) == 12 and f"deployments/{deployed}" in names(live, "deployments/")
    assert len(names(live, "previews/")) == 3 and f"previews/{usable}" in names(live, "previews/")
    assert names(live, "runs/") == [f"runs/ad-hoc/{running.task_key}/stages/command"]
    assert (live.decide("approve").error, waiting.run().error) == (None, None)
