"""What a preview shows, and what it lets a deployment do."""

import json

import pytest

from tests.support.deploying import DEPLOY_PLAN, Site, group_files
from tests.support.files import example
from tests.support.project import Project


def lost(preview):
    return {destroy["field"]: destroy["message"] for destroy in preview["destroys"]}


def test_right_after_a_deployment_nothing_changes(live):
    live.set(db_password="hidden-from-heat")
    live.deploy()
    preview = live.preview()
    assert (preview["changed"], preview["destroys"]) == (False, [])
    assert not any(preview["resource_changes"].values())


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ({"size": 1}, ["nodes/1", "nodes/2"]),
        ({"size": "1"}, ["nodes/1", "nodes/2"]),
        ({"salt": "two"}, ["nodes/0", "nodes/1", "nodes/2"]),
        ({"length": 9}, ["key"]),
        ({"removals": [{"resource_list": [0]}]}, ["nodes/0"]),
    ],
)
def test_a_loss_in_a_plain_template_is_named_and_needs_the_flag(live, heat, values, names):
    live.set(**values)
    before, stored = heat.ids("lab"), live.stored()
    refused = live.deploy()
    assert (refused.code, [problem["field"] for problem in refused.error["problems"]]) == (
        "DeploymentRefused",
        names,
    )
    preview_id = refused.error["details"]["preview_id"]
    files, history = live.stored()
    assert history.pop(f"previews/{preview_id}")
    assert (heat.ids("lab"), [files, history]) == (before, stored)
    assert list(lost(live.preview())) == names
    assert live.deploy(preview_id=preview_id, allow_destroy=True).error is None
    assert [path for path in before if heat.ids("lab").get(path) != before[path]] == names


def restricted(heat):
    def walk(entries, path):
        for name, entry in entries.items():
            yield from ["/".join(path)] if name == "restricted_actions" else walk(entry, [*path, name])

    return sorted(walk(heat.stack("lab").request["environment"]["resource_registry"]["resources"], []))


def test_a_permission_covers_the_refused_losses_and_no_others(live, heat):
    live.set(size=2)
    preview_id = live.deploy().error["details"]["preview_id"]
    live.set(salt="a colleague's")
    before = heat.ids("lab")
    assert (live.deploy(preview_id=preview_id, allow_destroy=True).code, heat.ids("lab")) == (
        "StalePreview",
        before,
    )


def test_heat_is_told_to_replace_nothing_but_the_allowed_losses(live, heat):
    live.set(length=9)
    assert live.deploy(allow_destroy=True).error is None
    assert restricted(heat) == ["nodes/0", "nodes/1", "nodes/2"]


@pytest.mark.parametrize(("name", "path"), [("key", "key"), ("nodes/1", "nodes/1"), (" nodes-1", "nodes/1")])
def test_replace_makes_one_resource_anew_and_touches_nothing_before(live, heat, name, path):
    before = heat.ids("lab")
    preview = live.preview(replace=[name])
    assert lost(preview) == {path: "would be replaced (you asked for it)"}
    assert live.deploy(replace=[name]).code == "DeploymentRefused"
    assert live.preview()["changed"] is False
    assert live.deploy(preview_id=preview["preview_id"], allow_destroy=True).error is None
    assert [item for item in before if heat.ids("lab")[item] != before[item]] == [path]


def test_replace_refuses_an_unknown_path_and_one_that_the_preview_lacks(live):
    stored = live.stored()
    assert "did you mean 'key'" in live.deploy(replace=["kye"]).error["message"]
    assert live.stored() == stored
    preview_id = live.preview()["preview_id"]
    assert live.deploy(preview_id=preview_id, replace=["key"], allow_destroy=True).code == "InvalidInput"


def test_a_change_shows_its_properties_and_their_parameters_without_secrets(live):
    live.set(length=9, db_password="marker-secret")
    changes = live.preview()["resource_changes"]
    shown = {
        (change["path"], change["effect"]): [
            (entry["name"], entry["old"], entry["new"], entry["parameters"]) for entry in change["properties"]
        ]
        for change in (*changes["replaced"], *changes["updated"])
    }
    assert shown == {
        ("key", "replaced"): [("length", 8, 9, ["length"])],
        ("login", "updated"): [("value", "******", "******", ["db_password"])],
    }


def test_a_resource_that_only_seems_renamed_is_called_so(live):
    files = group_files()
    live.push({**files, "overcloud.yaml": files["overcloud.yaml"].replace(b"  key:", b"  secret_key:")})
    assert lost(live.preview()) == {
        "key": "would be deleted (it seems renamed to secret_key, but Heat makes that anew)"
    }


def test_growing_and_changing_a_value_need_no_flag(live):
    live.set(size=4, note="new")
    changes = live.preview()["resource_changes"]
    assert {kind: [entry["path"] for entry in listed] for kind, listed in changes.items() if listed} == {
        "added": ["nodes/3"],
        "updated": ["label", "nodes"],
    }
    assert live.deploy().error is None


def test_a_generated_plan_counts_a_lost_member_once(heat):
    site = Site(Project.in_memory(heat)).create(example())
    site.deploy()
    site.set(ComputeCount=0)
    assert lost(site.preview()) == {"Compute/0": "would be deleted"}


def test_a_member_named_for_removal_must_exist_whatever_the_flag(live, heat):
    live.set(size=2, removals=[{"resource_list": [7]}])
    refused = live.deploy(allow_destroy=True)
    assert (refused.code, "nodes: 7 is named for removal" in refused.error["message"]) == (
        "DeploymentRefused",
        True,
    )
    assert "nodes/2" in heat.ids("lab")


def test_a_group_remembers_a_removed_member_after_the_plan_forgets_it(live, heat):
    live.set(removals=[{"resource_list": [1]}])
    live.deploy(allow_destroy=True)
    assert live.preview(revision=1)["destroys"] == []
    live.set(removals=[], size=2)
    assert list(lost(live.preview())) == ["nodes/3"]


def test_a_stack_that_was_made_by_hand_loses_nothing_to_a_plan_of_its_name(site, heat):
    template = site.run("tripleo.templates.process")["template"]
    heat.stacks.create("lab", template=template, environment={"parameters": {"size": 5, "length": 20}})
    refusal = site.deploy(preview_id=site.preview()["preview_id"]).error
    assert [problem["field"] for problem in refusal["problems"]] == ["key", "nodes/3", "nodes/4"]


@pytest.mark.parametrize("move", ["edit", "direct edit", "deploy", "undeploy", "by hand", "made again"])
def test_a_preview_goes_stale_when_the_plan_or_the_stack_moves(live, heat, move):
    live.set(note="reviewed")
    preview_id = live.preview()["preview_id"]
    if move == "edit":
        live.set(size=1)
    elif move == "direct edit":
        live.project.swift.put("lab", "plan-environment.yaml", b"parameter_defaults: {size: 1}")
    elif move == "deploy":
        live.deploy(revision=1)
    elif move == "by hand":
        # Within the same second, so that Heat's time does not tell.
        heat.stack("lab").request["environment"]["parameters"] = {"note": "by hand"}
    else:
        live.undeploy()
    if move == "made again":
        live.run("tripleo.plan.delete")
        live.create()
    calls, stored = [*heat.calls], live.stored()
    assert live.deploy(preview_id=preview_id, allow_destroy=True).code == "StalePreview"
    assert (heat.calls, live.stored()) == (calls, stored)


def test_a_preview_is_used_once_even_if_the_deployment_fails_but_not_by_a_refusal(live):
    live.set(size=2)
    preview_id = live.preview()["preview_id"]
    assert live.deploy(preview_id=preview_id).code == "DeploymentRefused"
    first = live.start(DEPLOY_PLAN, preview_id=preview_id, allow_destroy=True).run(1)
    first.mistral.put(first.id, "ERROR")
    assert live.deploy(preview_id=preview_id, allow_destroy=True).code == "StalePreview"


@pytest.mark.parametrize("preview_id", ["1-a", "../complete", "é"])
def test_an_unknown_preview_is_stale(live, preview_id):
    assert live.deploy(preview_id=preview_id).code == "StalePreview"


def test_other_choices_than_the_previews_are_refused(live):
    live.set(note="new")
    preview_id = live.preview()["preview_id"]
    assert live.deploy(preview_id=preview_id, revision=1).code == "InvalidInput"
    assert live.deploy(preview_id=preview_id, skip_deploy_identifier=True).code == "InvalidInput"


def test_a_stack_that_moves_between_the_guard_and_heat_is_left_alone(live, heat):
    deployment = live.start(DEPLOY_PLAN).run(2)
    heat.begin("lab", "UPDATE")
    calls = [*heat.calls]
    assert (deployment.run().code, heat.calls, live.record()["state"]) == ("StalePreview", calls, "stale")


@pytest.mark.parametrize("pushed", [False, True])
def test_files_are_previewed_without_being_stored_and_deployed_as_previewed(live, heat, pushed):
    files = group_files(parameter_defaults={"size": 2})
    before = live.project.export("lab")
    preview = live.preview(source_url=live.project.source(files), reason="Shrink")
    assert (list(lost(preview)), preview["revision"], live.project.export("lab")) == (
        ["nodes/2"],
        None,
        before,
    )
    assert live.deploy(preview_id=preview["preview_id"]).code == "DeploymentRefused"
    assert live.project.export("lab") == before
    if pushed:
        live.push(files, generate_passwords=True)
        preview = live.preview(source_url=live.project.source(files))
    assert live.deploy(preview_id=preview["preview_id"], allow_destroy=True).result["revision"] == 2
    assert "nodes/2" not in heat.ids("lab")
    assert live.preview(source_url=live.project.source(files))["changed"] is False


def test_files_are_previewed_before_their_plan_exists(heat):
    site = Site(Project.in_memory(heat))
    preview = site.preview(source_url=site.project.source(group_files()))
    assert (preview["preview_id"], len(preview["resource_changes"]["added"])) == (None, 7)
    assert site.project.swift.containers() == ["test.sources"]


def test_no_secret_is_in_a_preview_or_a_record(live):
    live.set(db_password="marker-secret", length=9)
    live.deploy(allow_destroy=True, approval=True)
    objects = live.project.objects("lab.revisions")
    shown = [content for name, content in objects.items() if name.startswith(("previews/", "deployments/"))]
    assert b"marker-secret" not in b"".join(shown) + json.dumps([live.preview(), live.status()]).encode()


def test_old_previews_are_dropped_but_not_one_that_awaits_approval(live):
    waiting = live.deploy(approval=True)
    for _ in range(52):
        live.preview()
    assert len(live.project.swift.listing("lab.revisions", "previews/")) == 51
    assert waiting.resume("colleague").run().error is None
