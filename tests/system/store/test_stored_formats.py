"""The second promise: what any release stored opens whole, and what a newer one stored is refused."""

import gzip
import json
import re

import pytest

from murano_actions.storage import Storage
from tests.formats.stored import (
    AGENT,
    COMPACT,
    COMPOSED,
    FOLDER,
    PLAN,
    PROPOSED,
    RECORDED_AGENT,
    account_of,
    digests,
    empty_project,
    load,
)
from tests.system.support import agents
from tests.system.support.plans import DEPLOYMENT, PLANS, REVISIONS, PlanUnderTest, download
from tripleo_actions.store import catalogue, names
from tripleo_actions.store.records.previews import Previews
from tripleo_actions.store.records.servers import ServerRecords

COMPOSITION = "tripleo.composition.v1"
AGENTS = "murano.agent.v1"
RESTORE = "tripleo.maintenance.v1.restore_plan"
HISTORY = f"{PLAN}.revisions"
EXPORT = f"swift://{names.EXPORTS}/{PLAN}.tar.gz"


@pytest.fixture(scope="module", params=sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def stored(request):
    return json.loads(request.param.read_text())


@pytest.fixture(scope="module")
def project(sandbox, stored):
    with empty_project(sandbox) as cloud:
        for container, dumped in stored["containers"].items():
            load(cloud, container, dumped)
        yield cloud


def assert_same(expected, found):
    """Later releases may say more."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_same(value, found[key])
    elif isinstance(expected, list):
        for pair in zip(expected, found, strict=True):
            assert_same(*pair)
    else:
        assert found == expected


def assert_every_revision_opens(cloud, name, expected):
    exports = {
        number: cloud.start(f"{PLANS}.export_deployment_plan", plan=name, revision=int(number), link=True)
        for number in expected["files"]
    }
    files = {
        number: digests(download(cloud.wait(export).output["tempurl"])) for number, export in exports.items()
    }
    assert files == expected["files"]


@pytest.mark.parametrize("name", [PLAN, COMPOSED])
def test_a_plan_opens_with_its_whole_history(project, stored, name):
    history = project.run(f"{REVISIONS}.history", container=name)
    assert history["direct_edits"] == []
    assert_same(stored["expected"][name]["revisions"], history["revisions"])
    assert_every_revision_opens(project, name, stored["expected"][name])


def test_the_records_of_deployments_and_servers_open(project, stored):
    assert_same(stored["expected"][PLAN]["deployments"], PlanUnderTest(project, PLAN).status()["deployments"])
    record = ServerRecords(account_of(project), PLAN).roster([AGENT]).record(AGENT)
    assert (record.steps["greet"].result, record.user_data[:8]) == ("hello", "swift://")


def test_a_backup_restores_every_revision_and_can_be_edited(project, stored):
    plan = PlanUnderTest(project)
    restored = plan.run(RESTORE, backup=stored["expected"][PLAN]["backup"])["revision"]
    assert_every_revision_opens(project, plan.name, stored["expected"][PLAN])
    assert plan.set(MemberCount=7)["revision"] == restored + 1


def test_an_export_imports_byte_for_byte(project, stored):
    plan, files = PlanUnderTest(project), stored["expected"][PLAN]["files"]
    plan.run(f"{PLANS}.import_deployment_plan", source_url=EXPORT, generate_passwords=False)
    assert digests(plan.export()) == files[max(files, key=int)]


def test_a_composed_plan_keeps_its_meaning_and_its_catalogue(project, stored):
    plan = PlanUnderTest(project, COMPOSED)
    assert_same(stored["expected"][COMPOSED]["described"], plan.run(f"{COMPOSITION}.describe"))
    added = plan.run(f"{COMPOSITION}.add_role", role="web", version=2, name="more", dry_run=True)
    assert any(path.startswith("providers/web/v2") for path in added["diff"]["files"]["added"])


def newer(content):
    """The same bytes, but for the format's number."""
    if content.startswith(b"\x1f\x8b"):
        return gzip.compress(newer(gzip.decompress(content)))
    changed, count = re.subn(
        rb'("format": ?|composition_format: |overcloud-pack export )\d', rb"\g<1>9", content, count=1
    )
    assert count
    return changed


@pytest.mark.parametrize(
    ("container", "prefix", "workflow", "inputs"),
    [
        (HISTORY, "deployments/", f"{DEPLOYMENT}.get_deployment_status", {"plan": PLAN}),
        (HISTORY, "servers/", f"{DEPLOYMENT}.preview_plan", {"container": PLAN}),
        (COMPOSED, "plan-environment.yaml", f"{COMPOSITION}.describe", {"container": COMPOSED}),
        (catalogue.CONTAINER, catalogue.INDEX, f"{COMPOSITION}.list_roles", {}),
        (
            names.EXPORTS,
            f"{PLAN}.tar",
            f"{PLANS}.import_deployment_plan",
            {"container": "a", "source_url": EXPORT},
        ),
    ],
    ids=["deployment", "server", "composed plan", "catalogue", "export"],
)
def test_a_newer_format_is_refused(project, container, prefix, workflow, inputs):
    [entry] = project.swift.get_container(container, prefix=prefix)[1]
    content = project.swift.get_object(container, entry["name"])[1]
    project.swift.put_object(container, entry["name"], newer(content))
    try:
        assert project.fail(workflow, **inputs)["code"] == "UnsupportedFormat"
    finally:
        project.swift.put_object(container, entry["name"], content)


def test_a_newer_backup_is_refused(project, stored):
    content = project.swift.get_object(names.BACKUPS, stored["expected"][PLAN]["backup"])[1]
    project.swift.put_object(names.BACKUPS, "newer.tar", content.replace(b'"format": 1', b'"format": 9', 1))
    assert PlanUnderTest(project).fail(RESTORE, backup="newer.tar")["code"] == "UnsupportedFormat"


def test_a_newer_revision_is_refused_and_left_alone(project, stored):
    plan = PlanUnderTest(project)  # Under a new name, as executors cache what never changes.
    for suffix in ("", ".revisions"):
        load(project, plan.name + suffix, stored["containers"][PLAN + suffix])
    newest = min(name for name in plan.listing(".revisions") if name.endswith(".manifest"))
    content = project.swift.get_object(HISTORY, newest)[1]
    project.swift.put_object(f"{plan.name}.revisions", newest, newer(content))
    error = plan.refuse("tripleo.parameters.v1.reset")
    assert (error["code"], "Upgrade" in error["message"]) == ("UnsupportedFormat", True)


@pytest.fixture(scope="module", params=sorted(FOLDER.glob("records/*.json")), ids=lambda path: path.stem)
def captured(request):
    return json.loads(request.param.read_text())


@pytest.fixture(scope="module")
def recorded_project(sandbox, captured):
    with empty_project(sandbox) as cloud:
        for container, dumped in captured["containers"].items():
            load(cloud, container, dumped)
        yield cloud


def test_a_compact_plan_opens_with_every_kind_of_deployment_record(recorded_project, captured):
    project, records = recorded_project, captured["expected"]
    plan = PlanUnderTest(project, COMPACT)
    assert digests(plan.export()) == records[COMPACT]["files"]
    unwatched, *ended = plan.status()["deployments"]
    assert (unwatched["operation"], unwatched["revision"]) == ("deploy", 1)
    assert_same(records[COMPACT]["deployments"], ended)


def test_an_agent_keeps_its_password_its_stamp_and_its_calls(recorded_project, captured):
    project, records = recorded_project, captured["expected"]
    kept = Storage(account_of(project))
    password, old_plan = kept.identity(RECORDED_AGENT).password, kept.call(records["calls"]["unanswered"])
    assert project.run(f"{AGENTS}.collect", call_id=records["calls"]["answered"])["result"] == "x" * 1500
    assert kept.take_next_stamp(RECORDED_AGENT, 0) > json.loads(old_plan.message)["Stamp"]
    config = project.run(f"{AGENTS}.provision", agent=RECORDED_AGENT)["agent_conf"]
    assert password.encode() in agents.download(project, config)
    project.run(f"{AGENTS}.deprovision", agent=RECORDED_AGENT)


def test_a_proposal_and_its_preview_open(sandbox):
    captured = json.loads((FOLDER / "records/0.2.json").read_text())
    expected = captured["expected"][PROPOSED]
    with empty_project(sandbox) as cloud:
        for container in (PROPOSED, f"{PROPOSED}.revisions"):
            load(cloud, container, captured["containers"][container])
        proposal, deployed = PlanUnderTest(cloud, PROPOSED).status()["deployments"]
        preview = Previews(account_of(cloud), PROPOSED).get(proposal["preview_id"])
    assert_same(expected["deployments"][1], deployed)
    assert_same(expected["deployments"][0]["preview"], proposal["preview"])
    assert_same(expected["preview"]["destroys"], preview.shown["destroys"])
