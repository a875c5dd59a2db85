"""A password in the user's environment, beside the one that the plan generates."""

from types import SimpleNamespace

import pytest
import yaml

from tests.support.files import single_template
from tripleo_actions.heat.request.stack_request import build
from tripleo_actions.operations.reading import read_rendered

ADMIN = "AdminPassword"
FILE = "plan-environment.yaml"


def site(**values):
    return {"site.yaml": yaml.safe_dump({"parameter_defaults": values}).encode()}


def files(values, **settings):
    settings = {"environments": [{"path": "site.yaml"}], "plan_rules": "tripleo", **settings}
    return {**single_template(), **site(**values), FILE: yaml.safe_dump(settings).encode()}


def sent(project, plan="web", name=ADMIN):
    """What Heat would get. get_passwords must say the same."""
    value = build(read_rendered(project.call(), plan)[0], "https://swift.example.org").values[name]
    assert project.run("tripleo.parameters.get_passwords", container=plan)[name] == value
    return value


def said(result):
    return " ".join(
        warning["message"] for warning in result["warnings"] if warning["field"] and ADMIN in warning["field"]
    )


def update(project, content, **inputs):
    return project.run(
        "tripleo.plan.update",
        container="web",
        source_url=project.source(content),
        validate_stack=False,
        **inputs,
    )


def choose(project, enabled):
    return project.run(
        "tripleo.heat_capabilities.update", container="web", environments={"site.yaml": enabled}
    )


@pytest.fixture
def old(memory):
    """A plan as version 0.1 stored it: the generated password hid the environment's."""
    memory.create("web", files({ADMIN: "chosen-by-me"}, passwords={ADMIN: "generated"}))
    assert "passwords_from" not in memory.export("web")[FILE].decode()
    return memory


def test_a_new_plan_deploys_the_environments_value_and_says_so_once(memory):
    keys = {"/etc/keystone/fernet-keys/7": {"content": "mine"}}
    mine = files({ADMIN: "chosen-by-me", "KeystoneFernetKeys": keys})
    created = memory.create("web", mine)
    assert "in place of the generated one" in said(created)
    assert "chosen-by-me" not in str(created)
    assert (sent(memory), sent(memory, name="KeystoneFernetKeys")) == ("chosen-by-me", keys)
    assert not said(memory.set("web", Other=1))
    for inputs in ({}, {"keep_settings": False, "remove_missing": True}):
        assert not said(update(memory, mine, **inputs))
        assert sent(memory) == "chosen-by-me"
    assert not update(memory, mine, keep_settings=False)["changed"]


def test_each_change_of_the_deployed_password_is_told(memory):
    memory.create("web", files({ADMIN: "chosen-by-me"}, environments=[]))
    generated = sent(memory)
    assert "in place of the generated one" in said(choose(memory, True))
    assert sent(memory) == "chosen-by-me"
    assert "has changed" in said(update(memory, site(AdminPassword="another")))
    assert sent(memory) == "another"
    assert "the password will change" in said(choose(memory, False))
    assert sent(memory) == generated


def test_a_direct_edit_brings_a_value_too_and_cannot_lose_it(memory):
    memory.create("web", files({}))
    memory.swift.put("web", "site.yaml", site(AdminPassword="chosen-by-me")["site.yaml"])
    assert "in place of the generated one" in said(memory.set("web", Other=1))
    memory.swift.put("web", FILE, files({})[FILE])
    memory.set("web", Other=2)
    assert sent(memory) == "chosen-by-me"


def test_a_generated_environment_counts(memory):
    source = {
        "site.j2.yaml": b"parameter_defaults: {AdminPassword: of-{{ roles[0].name }}}",
        "roles_data.yaml": b"- name: A",
    }
    memory.create("web", {path: text for path, text in files({}).items() if path != "site.yaml"} | source)
    assert sent(memory) == "of-A"


@pytest.mark.parametrize("empty", ["", None])
def test_an_empty_value_is_no_password(memory, empty):
    assert "is empty" in said(memory.create("web", files({ADMIN: empty})))
    assert len(sent(memory)) == 25


def test_rotation_leaves_the_users_values_alone(memory):
    memory.create("web", files({ADMIN: "chosen-by-me"}))
    error = memory.fail("tripleo.parameters.rotate_passwords", container="web", password_list=[ADMIN])
    assert "site.yaml sets AdminPassword" in error["message"]
    rotated = memory.run("tripleo.parameters.rotate_passwords", container="web")["rotated"]
    assert ("NovaPassword" in rotated, ADMIN in rotated, sent(memory)) == (True, False, "chosen-by-me")
    assert memory.run("tripleo.parameters.generate_passwords", container="web")[ADMIN] == "chosen-by-me"


def test_a_value_that_is_set_later_wins(memory):
    memory.create("web", files({ADMIN: "chosen-by-me"}))
    memory.swift.put_container("uploads")
    memory.swift.put("uploads", "s", b"AdminPassword: set-as-secret")
    memory.run(
        "tripleo.parameters.set_secrets", container="web", source_url="swift://uploads/s", validate=False
    )
    assert sent(memory) == "set-as-secret"
    memory.set("web", AdminPassword="set-as-parameter")
    assert sent(memory) == "set-as-parameter"


def test_a_live_stacks_password_is_not_changed_by_making_its_plan(memory):
    stack = SimpleNamespace(
        id="1",
        stack_name="web",
        stack_status="CREATE_COMPLETE",
        stack_status_reason="",
        tags=[],
        updated_time="",
        creation_time="",
    )
    live = {"parameter_defaults": {ADMIN: "live-one", "NovaPassword": "the-same"}}
    heat = SimpleNamespace(
        stacks=SimpleNamespace(list=lambda **_: [stack], environment=lambda _: live),
        resources=SimpleNamespace(list=lambda _: []),
    )
    created = memory.using(heat=heat).create(
        "web", files({ADMIN: "chosen-by-me", "NovaPassword": "the-same"})
    )
    assert "use_environment_passwords" in said(created)
    update(memory, site(AdminPassword="chosen-by-me", NovaPassword="a-new-one"))
    assert (sent(memory), sent(memory, name="NovaPassword")) == ("live-one", "a-new-one")


def test_an_old_plan_keeps_its_password_until_the_environments_changes(old):
    for change in (
        lambda: old.set("web", Other=1),
        lambda: update(old, files({ADMIN: "chosen-by-me"}), keep_settings=False, remove_missing=True),
        lambda: update(old, site(AdminPassword="chosen-by-me", NovaPassword="brought-now")),
    ):
        assert "use_environment_passwords" in said(change())
        assert sent(old) == "generated"
    assert sent(old, name="NovaPassword") == "brought-now"
    update(old, site(AdminPassword="edited"))
    assert sent(old) == "edited"


def test_rolling_an_old_plan_back_deploys_what_that_revision_did(old):
    choose(old, False)
    old.run("tripleo.revisions.rollback", container="web", revision=1)
    assert sent(old) == "generated"


def test_switching_can_be_tried_and_rolled_back(old):
    switch = "tripleo.parameters.use_environment_passwords"
    assert "no environment" in old.fail(switch, container="web", password_list=["NovaPassword"])["message"]
    assert old.run(switch, container="web", dry_run=True)["switched"] == [ADMIN]
    assert sent(old) == "generated"
    assert "in place of the generated one" in said(old.run(switch, container="web"))
    assert sent(old) == "chosen-by-me"
    old.run("tripleo.revisions.rollback", container="web", revision=1)
    assert sent(old) == "chosen-by-me"
    back = old.run("tripleo.revisions.rollback", container="web", revision=1, with_passwords=True)
    assert ("the password will change" in said(back), sent(old)) == (True, "generated")
    assert back["passwords_rolled_back"] == [ADMIN]


@pytest.mark.parametrize("expected", ["generated", "chosen-by-me"])
def test_copies_and_imports_deploy_what_their_source_does(old, expected):
    if expected == "chosen-by-me":
        update(old, files({ADMIN: "chosen-by-me"}, passwords_from_environments=[ADMIN]))
    old.run("tripleo.plan.copy", container="web", destination="copy", include_passwords=True)
    old.run("tripleo.plan.import", container="imported", source_url=old.source(old.export("web")))
    assert [sent(old, plan) for plan in ("web", "copy", "imported")] == [expected] * 3
    old.run("tripleo.plan.copy", container="web", destination="bare")
    assert len(sent(old, "bare")) == 25
