"""The reads behind the list of plans and the dashboard's pages."""

from types import SimpleNamespace

import pytest
from keystoneauth1.exceptions import ConnectFailure

from tools import interface
from tripleo_actions.actions.readers import READERS
from tripleo_actions.store.records.deployments import Deployment, Deployments, now

LIST = "tripleo.plan.list_details"


class ListedStacks:
    """A Heat that only lists."""

    def __init__(self):
        self.stacks, self.listed, self.listings = self, [], 0

    def list(self, filters):
        self.listings += 1
        return [item for item in self.listed if filters.get("name") in (None, item.stack_name)]


def deployed(project, name, revision):
    record = Deployment(
        id="9999999998-task",
        operation="deploy",
        revision=revision,
        execution=None,
        user="demo",
        started_at=now(),
        deadline=now(),
        state="in_heat",
        stack_id=name,
    )
    Deployments(project.swift, name).put(record.finished("SUCCESS", "Done."))
    tags = [f"overcloud-pack-deployment={record.id}"]
    project.cloud.heat.listed.append(
        SimpleNamespace(
            stack_name=name,
            id=name,
            stack_status="CREATE_COMPLETE",
            stack_status_reason="",
            tags=tags,
            updated_time=None,
            creation_time="then",
        )
    )


def column(project, key):
    return {detail["name"]: detail[key] for detail in project.run(LIST)["details"]}


def test_undeployed_changes_go_by_content_and_heat_is_asked_once(memory):
    project = memory.using(heat=ListedStacks())
    for name in ("changed", "edited", "idle", "returned"):
        project.create(name)
        if name != "idle":
            deployed(project, name, 1)
    for name in ("changed", "returned"):
        project.set(name, TimeZone="CET")
    project.run("tripleo.revisions.rollback", container="returned", revision=1)
    project.swift.put("edited", "files/motd.txt", b"Hello")
    project.cloud.heat.listings = 0
    assert column(project, "undeployed_changes") == {
        "changed": True,
        "edited": True,
        "idle": False,
        "returned": False,
    }
    assert project.cloud.heat.listings == 1
    assert column(project, "revision") == {"changed": 2, "edited": 2, "idle": 1, "returned": 3}
    assert column(project, "state") == {
        **dict.fromkeys(("changed", "edited", "returned"), "DEPLOY_SUCCESS"),
        "idle": "UNDEPLOYED",
    }
    assert column(project, "reason")["changed"] == "Set TimeZone"


def test_pages_hold_every_plan_once_and_no_other_container(memory):
    names = ["a", "c", "c-2", "e", "g"]
    for name in names:
        memory.run("tripleo.plan.create_container", container=name)
    for name in ("b", "d", "f", "z"):
        memory.swift.put_container(name)
    pages, marker = [], None
    while not pages or marker:
        page = memory.run(LIST, limit=2, marker=marker)
        pages.append(page["plans"])
        marker = page["next_marker"]
    assert pages == [["a", "c"], ["c-2", "e"], ["g"]]
    assert memory.run(LIST)["plans"] == memory.run("tripleo.plan.list") == names
    assert memory.run(LIST, search="C")["plans"] == ["c", "c-2"]


def test_a_damaged_plan_or_a_silent_heat_hides_no_plan(memory):
    def unreachable(**_):
        raise ConnectFailure("refused")

    memory.create("whole")
    memory.create("damaged", layout="compact")
    memory.swift.remove_container("damaged.revisions")
    problems = column(memory, "problem")
    assert (problems["whole"], "history" in problems["damaged"]) == (None, True)
    without_heat = memory.using(heat=SimpleNamespace(stacks=SimpleNamespace(list=unreachable)))
    listed = without_heat.run(LIST)
    assert (listed["details"][1]["revision"], listed["details"][1]["state"]) == (1, None)
    assert "states are not known" in listed["warnings"][0]["message"]
    assert without_heat.run("tripleo.plan.describe", container="whole")["counts"] == {
        "Controller": 1,
        "Compute": 1,
    }


def test_a_plan_with_a_broken_file_is_still_described(memory):
    memory.create("lab")
    memory.set("lab", ComputeCount=0)
    assert memory.run("tripleo.plan.describe", container="lab")["counts"] == {"Controller": 1, "Compute": 0}
    memory.swift.put("lab", "roles_data.yaml", b"- name: [")
    described = memory.run("tripleo.plan.describe", container="lab")
    assert (described["revision"], described["roles"]) == (3, [])
    assert described["warnings"][0]["file"] == "roles_data.yaml"


def test_search_ranks_names_first_and_marks_what_must_not_be_edited_as_shown(memory, monkeypatch):
    declared = {
        "About": {"Type": "String", "Description": "The zone's purpose.", "Default": "x"},
        "TimeZone": {"Type": "String", "Description": "", "Default": "UTC", "AllowedValues": ["UTC", "CET"]},
        "Zone": {"Type": "String", "Description": ""},
        "Extra": {"Type": "Json", "Description": "", "Default": {}},
        "Licence": {"Type": "String", "Description": "", "Default": "abc", "NoEcho": "true"},
    }
    memory.create("lab")
    memory.set("lab", Extra={"db_password": "hunter2-hunter2", "port": 1})
    monkeypatch.setattr(
        "tripleo_actions.operations.asking_heat.fetch_declarations", lambda *_: {"Parameters": declared}
    )

    def search(**inputs):
        return {
            parameter["name"]: parameter
            for parameter in memory.run("tripleo.parameters.search", container="lab", **inputs)["parameters"]
        }

    found = search(text="Zone")
    assert [(name, entry["source"], entry["own"]) for name, entry in found.items()] == [
        ("Zone", None, False),
        ("TimeZone", "plan-environment.yaml: parameter_defaults", True),
        ("About", "template default", False),
    ]
    assert found["TimeZone"]["constraints"] == {"allowed_values": ["UTC", "CET"]}
    assert [name for name, entry in search().items() if entry["secret"]] == ["Extra", "Licence"]
    assert "hunter2" not in str(search()) and "abc" not in str(search())
    assert list(search(only_set=True, offset=1)) == ["TimeZone"]


def test_backups_of_deleted_plans_are_listed(memory):
    for name in ("kept", "gone"):
        memory.create(name)
        memory.run("tripleo.maintenance.backup", container=name)
    memory.run("tripleo.plan.delete", container="gone")
    memory.swift.put("overcloud-pack.backups", "notes.txt", b"")
    listed = memory.run("tripleo.maintenance.list_backups")["backups"]
    assert [entry["plan"] for entry in listed] == ["gone", "kept"]
    assert memory.run("tripleo.maintenance.list_backups", container="kept")["backups"] == listed[1:]


@pytest.mark.parametrize(
    ("action", "inputs", "told"),
    [
        ("tripleo.plan.delete", {"container": "lab"}, "no action that only reads"),
        ("tripleo.revisions.history", {"container": "lab", "limt": 1}, "no input limt"),
        ("tripleo.revisions.history", {}, "container"),
    ],
)
def test_read_runs_only_what_reads(memory, action, inputs, told):
    memory.create("lab")
    error = memory.fail("tripleo.plan.read", action=action, inputs=inputs)
    assert (error["code"], told in error["message"]) == ("InvalidInput", True)
    assert memory.run("tripleo.plan.read", action="tripleo.plan.list") == ["lab"]


def test_no_reader_edits_a_plan():
    actions = interface.actions()
    assert not [name for name in READERS & actions.keys() if "dry_run" in actions[name].inputs]


def test_a_restore_can_be_reviewed_before_it_is_stored(memory):
    def restore(run, **inputs):
        return run("tripleo.maintenance.restore", container="lab", replace=True, **inputs)

    memory.create("lab")
    backup = memory.run("tripleo.maintenance.backup", container="lab")["backup"]
    memory.set("lab", TimeZone="CET")
    before = memory.objects("lab.revisions")
    assert restore(memory.run, dry_run=True)["diff"]["parameters"]["changed"]["TimeZone"]["new"] == "UTC"
    assert restore(memory.fail, expected_revision=1)["code"] == "StaleRevision"
    assert memory.objects("lab.revisions") == before
    absent = memory.fail("tripleo.maintenance.restore", container="new", backup=backup, dry_run=True)
    assert (absent["code"], memory.run("tripleo.plan.list")) == ("PlanNotFound", ["lab"])
