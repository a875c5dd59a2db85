"""Secrets that a plan declares, or that a user sets from an upload."""

import base64
import json
import re
import uuid

import pytest
from cryptography.fernet import Fernet

from overcloud_pack import yaml_io
from tests.support.files import example, single_template

MARKER = "Zq7marker4Kx9value"
HIDDEN = {"type": "string", "hidden": True}
SET, ROTATE = "tripleo.parameters.set_secrets", "tripleo.parameters.rotate_passwords"
UPLOADS = "overcloud-pack.uploads"


def files(**settings):
    template = single_template(parameters={"DbPassword": HIDDEN, "Size": {"type": "number", "default": 1}})
    return {**template, "plan-environment.yaml": yaml_io.dump({"version": 1.0, **settings})}


def passwords(project, name="lab"):
    return project.run("tripleo.parameters.get_passwords", container=name)


def upload(project, content, container=UPLOADS):
    project.swift.put_container(container)
    project.swift.put(container, "values", content if isinstance(content, bytes) else yaml_io.dump(content))
    return {"container": "lab", "source_url": f"swift://{container}/values", "validate": False}


def test_each_kind_is_made_once_and_never_shown(memory):
    declared = {
        "DbPassword": {"length": "32"},
        "Plain": None,
        "Short": 12,
        "Salt": {"Kind": "HEX", "length": 9},
        "Seed": "base64",
        "Id": "uuid",
        "Session": {"kind": "fernet_key"},
    }
    created = memory.create("lab", files(generated_secrets=declared))
    made = passwords(memory)
    assert [len(made[name]) for name in ("DbPassword", "Plain", "Short")] == [32, 25, 12]
    assert re.fullmatch("[0-9a-f]{9}", made["Salt"])
    assert len(base64.b64decode(made["Seed"])) == 32
    assert uuid.UUID(made["Id"]) and Fernet(made["Session"])
    assert created["warnings"] == []
    shown = json.dumps([created, memory.set("lab", Size=2)])
    assert not [name for name in declared if made[name] in shown]
    memory.run(
        "tripleo.plan.update", container="lab", source_url=memory.source(files()), validate_stack=False
    )
    assert passwords(memory) == made
    memory.run("tripleo.plan.copy", container="lab", destination="other", include_passwords=False)
    assert len(passwords(memory, "other")["DbPassword"]) == 32
    assert passwords(memory, "other")["DbPassword"] != made["DbPassword"]


def test_rotation_spares_what_data_is_stored_under(memory):
    declared = {
        "DbPassword": 32,
        "Id": "uuid",
        "Kept": {"rotate": False},
        "Key": {"kind": "uuid", "rotate": "yes"},
    }
    memory.create("lab", files(generated_secrets=declared))
    assert {*memory.run(ROTATE, container="lab")["rotated"]} & {*declared} == {"DbPassword", "Key"}
    assert len(passwords(memory)["DbPassword"]) == 32
    assert memory.run(ROTATE, container="lab", password_list=["Id"])["rotated"] == ["Id"]
    assert "generated_secrets" in memory.fail(ROTATE, container="lab", password_list=["Zzz"])["message"]


def test_a_value_that_the_user_gives_is_not_replaced(memory):
    site = {"data": {"parameter_defaults": {"DbPassword": MARKER}}}
    memory.create("lab", files(generated_secrets=["DbPassword"], environments=[site]))
    assert "DbPassword" not in memory.run(ROTATE, container="lab")["rotated"]
    assert memory.fail(ROTATE, container="lab", password_list=["DbPassword"])["code"] == "InvalidInput"


def test_a_declaration_by_direct_edit_is_generated_with_the_next_change(memory):
    memory.create("lab", files())
    edited = memory.swift.get("lab", "plan-environment.yaml").content + b"generated_secrets: [DbPassword]\n"
    memory.swift.put("lab", "plan-environment.yaml", edited)
    memory.set("lab", Size=2)
    assert len(passwords(memory)["DbPassword"]) == 25


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        ({"DbPassword": MARKER}, "must be one of"),
        ({"DbPassword": {MARKER: 3}}, "takes only"),
        ({"DbPassword": 3}, "8"),
        ({"DbPassword": {"kind": "uuid", "length": 9}}, "fixed length"),
        (MARKER, "must map"),
        ({f"Key{n}": "ssh_key_pair" for n in range(21)}, "limit"),
    ],
)
def test_a_wrong_declaration_is_placed_and_not_quoted(memory, declared, cause):
    source = memory.source(files(generated_secrets=declared))
    error = memory.fail("tripleo.plan.create", container="lab", source_url=source, validate_stack=False)
    assert cause in error["message"]
    assert error["problems"][0]["line"] in (2, 3)
    assert "marker" not in str(error)


def test_a_missing_required_value_is_a_warning_until_it_is_set(memory):
    [warning] = memory.create("lab", files())["warnings"]
    assert warning["field"] == "DbPassword"
    assert "set_secrets" in warning["message"]
    assert memory.run(SET, **upload(memory, {"DbPassword": MARKER}))["warnings"] == []


def test_passwords_that_no_template_uses_are_not_listed(memory):
    added = memory.create("lab", example())["diff"]["parameters"]["added"]
    assert [name for name in added if name.endswith("Password")] == ["AdminPassword"]


def test_setting_a_secret_as_an_input_works_with_a_warning(memory):
    memory.create("lab", files())
    result = memory.set("lab", DbPassword=MARKER, Size=2, Extra={"db_password": "x"}, UsePassword=True)
    assert [warning["field"] for warning in result["warnings"]] == ["DbPassword", "Extra"]
    assert MARKER.encode() in memory.export("lab")["plan-environment.yaml"]


def test_an_upload_takes_effect_whatever_its_names_and_is_then_removed(memory):
    memory.create("lab", files(parameter_defaults={"DbPassword": "earlier"}, plan_rules="tripleo"))
    inputs = upload(memory, f"\ufeffDbPassword: {MARKER}\r\nPin: 0123\r\nWord: no\r\n".encode())
    assert memory.run(SET, **inputs, dry_run=True)["names"] == ["DbPassword", "Pin", "Word"]
    result = memory.run(SET, **inputs)
    assert not re.search("marker|0123", str(result))
    assert [passwords(memory)[name] for name in result["names"]] == [MARKER, "0123", "no"]
    assert memory.objects(UPLOADS) == {}
    assert memory.fail(SET, **inputs)["code"] == "NotFound"
    assert b"0123" not in memory.export("lab", include_passwords=False)["plan-environment.yaml"]
    assert memory.run(SET, container="lab", unset="Pin", validate=False)["names"] == ["Pin"]
    assert "Pin" not in passwords(memory)
    assert "rotate_passwords" in memory.fail(SET, container="lab", unset="AdminPassword")["message"]


@pytest.mark.parametrize("earlier", ["other", MARKER], ids=["changed", "unchanged"])
def test_a_repeated_task_succeeds_without_the_upload(memory, earlier):
    memory.create("lab", files(passwords={"DbPassword": earlier}))
    task, inputs = memory.using(task="once"), upload(memory, {"parameter_defaults": {"DbPassword": MARKER}})
    first = task.run(SET, **inputs)
    assert "values" not in memory.objects(UPLOADS)
    assert task.run(SET, **inputs) == first


@pytest.mark.parametrize(
    "text", ["", "{}", "DbPassword:{}", "DbPassword: #{}", "DbPassword: *{}", "{{DbPassword: a,{}}}", "- {}"]
)
def test_a_wrong_upload_changes_nothing_and_is_not_quoted(memory, text):
    memory.create("lab", files())
    error = memory.fail(SET, **upload(memory, text.format(MARKER).encode()))
    assert error["code"] == "InvalidFile"
    assert "marker" not in str(error)
    assert list(memory.objects(UPLOADS)) == ["values"]


@pytest.mark.parametrize(
    "reference", ["swift://lab/plan-environment.yaml", "swift://lab.revisions/complete", MARKER]
)
def test_a_plans_own_object_is_no_upload(memory, reference):
    memory.create("lab", files())
    error = memory.fail(SET, container="lab", source_url=reference)
    assert error["problems"][0]["field"] == "source_url"
    assert "marker" not in str(error)


def test_a_composed_plan_takes_only_hidden_values(memory):
    memory.create("lab", example("composed"))
    result = memory.run(SET, **upload(memory, {"database::admin_password": MARKER}))
    assert result["names"] == ["database::admin_password"]
    assert "marker" not in str(result)
    assert MARKER.encode() in memory.export("lab")["environment.yaml"]
    assert "not hidden" in memory.fail(SET, **upload(memory, {"database::count": "2"}))["message"]


def test_a_composed_plan_generates_what_it_declares_and_warns_of_typed_secrets(memory):
    name, given = "database::admin_password", example("composed")
    given["plan-environment.yaml"] += f"generated_secrets: ['{name}']\n".encode()
    given["environment.yaml"] = re.sub(rb".*admin_password.*\n", b"", given["environment.yaml"])
    assert name not in str(memory.create("lab", given)["warnings"])
    assert list(passwords(memory)) == memory.run(ROTATE, container="lab")["rotated"] == [name]
    assert name not in memory.run("tripleo.composition.describe", container="lab")["missing"]
    result = memory.run("tripleo.composition.set_parameters", container="lab", parameters={name: MARKER})
    assert [warning["field"] for warning in result["warnings"] if "set_secrets" in warning["message"]] == [
        name
    ]


def test_a_secret_in_an_inline_environment_gets_the_warning_too(memory):
    memory.create("lab", files())
    inline = [{"parameter_defaults": {"DbPassword": MARKER}}]
    result = memory.run("tripleo.heat_capabilities.update", container="lab", inline_environments=inline)
    assert "set_secrets" in result["message"]


def test_heats_request_is_shown_without_a_hidden_default(memory):
    memory.create("lab", single_template(parameters={"Phrase": {**HIDDEN, "default": MARKER}}))
    shown = memory.run("tripleo.templates.process", container="lab")
    assert shown["template"]["parameters"]["Phrase"]["default"] == "******"
