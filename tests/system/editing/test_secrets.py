"""Secrets and odd text, on the real services."""

import json
import re
import uuid

import pytest
import requests
import sqlalchemy
import yaml

from overcloud_pack.client import Plans, Refused
from tests.support.project import Project
from tests.system.support.agents import (
    python_plan,
    wait_until,
)
from tests.system.support.faults import Records
from tests.system.support.plans import DEPLOYMENT, PARAMETERS, PLANS, PlanUnderTest, single_template
from tests.system.support.sandbox_checks import mistral_settings
from tests.system.support.stepping import CONFIGURE, plan_with_steps

HIDDEN = {"type": "string", "hidden": True, "constraints": [{"length": {"min": 8, "max": 40}}]}
SERVICE = {
    "heat_template_version": "rocky",
    "parameters": {
        "DbPassword": HIDDEN,
        "Licence": HIDDEN,
        "FromParent": {"type": "string"},
        "NtpServer": {"type": "string", "default": "pool"},
    },
    "outputs": {
        "login": {"value": {"list_join": [":", [{"get_param": "DbPassword"}, {"get_param": "Licence"}]]}}
    },
}
FILES = {
    **single_template(
        {
            "name": {"type": "OS::Heat::Value", "properties": {"value": "x"}},
            "db": {"type": "Site::Database", "properties": {"FromParent": {"get_attr": ["name", "value"]}}},
        },
        outputs={"login": {"value": {"get_attr": ["db", "login"]}}},
    ),
    "service.template": yaml.safe_dump(SERVICE).encode(),
    "plan-environment.yaml": b"resource_registry: {Site::Database: service.template}\n"
    b"generated_secrets: {DbPassword: {length: 30}}\n",
}


def tables_with(sandbox, text):
    engine = sqlalchemy.create_engine(
        mistral_settings(sandbox)["database"]["connection"], poolclass=sqlalchemy.NullPool
    )
    tables, records = sqlalchemy.inspect(engine), Records(sandbox)

    def holds(table):
        columns = [
            column["name"]
            for column in tables.get_columns(table)
            if isinstance(column["type"], sqlalchemy.String)
        ]
        quoted = map(engine.dialect.identifier_preparer.quote, columns)
        condition = " or ".join(f"{column} like %s" for column in quoted if column != "scope") or "false"
        return records.query(
            f"select 1 from {table} where {condition} limit 1", *[f"%{text}%"] * condition.count("%s")
        )

    return [table for table in tables.get_table_names() if holds(table)]


def test_secrets_reach_heat_and_no_row_of_mistrals_database(sandbox, cloud):
    marker = f"marker{uuid.uuid4().hex[:20]}"
    plan = PlanUnderTest(cloud).create(FILES)
    for refused in ("x9z", marker * 2):
        with pytest.raises(Refused) as refusal:
            Plans(cloud.client)[plan.name].set_secrets({"Licence": refused})
        error = refusal.value
        assert (error.code, error.problems[0].field) == ("StackRejected", "Licence")
        assert refused not in str([error, error.problems])
    output = Plans(cloud.client)[plan.name].set_secrets({"Licence": marker})
    assert (output["names"], output["warnings"]) == (["Licence"], [])
    assert plan.run(f"{PLANS}.rotate_passwords", password_list=["DbPassword"])["rotated"] == ["DbPassword"]
    generated = plan.data()["passwords"]["DbPassword"]

    assert plan.deploy()["outputs"] == {"login": "******:******"}
    [login] = cloud.heat.stacks.get(plan.name).outputs
    assert login["output_value"] == f"{generated}:{marker}"
    cloud.heat.stacks.delete(plan.name)
    assert tables_with(sandbox, marker) == tables_with(sandbox, generated) == []

    [warning] = plan.set(Licence=marker)["warnings"]
    assert "set_secrets" in warning["message"]
    assert "workflow_executions_v2" in tables_with(sandbox, marker)


def test_nested_templates_are_searched_and_their_required_values_reported(cloud, plan_name):
    project = Project.on_services(cloud.session)
    created = project.create(plan_name, FILES, validate_stack=True)
    assert [warning["field"] for warning in created["warnings"]] == ["Licence"]
    assert list(project.run("tripleo.parameters.get", container=plan_name)["parameters"]) == ["DbPassword"]
    found = project.run("tripleo.parameters.get", container=plan_name, names="ntp*")["parameters"]
    assert found == {"NtpServer": {"value": "pool", "source": "template default"}}
    assert project.fail("tripleo.parameters.get", container=plan_name, names="Dns*")["code"] == "NotFound"


def test_wide_deep_and_unstorable_text_ends_in_a_result_or_a_named_error(cloud):
    plan = PlanUnderTest(cloud).create(single_template(), generate_passwords=False)
    banner = "x" * 200_000 + "\U0001f600"
    assert plan.set(Banner=banner)["revision"] == 2
    output = plan.run(f"{PARAMETERS}.get")
    assert requests.get(output["tempurl"], timeout=60).json()["parameters"]["Banner"]["value"] == banner

    name = "a\0b\U0001f600"
    assert r"a\x00b\U0001f600" in plan.fail(f"{PARAMETERS}.get", names=[name])["message"]
    assert plan.fail(f"{PARAMETERS}.get", names=["\u65e5" * 30_000])["code"] == "NotFound"
    for value in (json.loads("[" * 150 + "]" * 150), "\udcff"):
        assert plan.fail(f"{PARAMETERS}.update", parameters={"Odd": value})["code"] == "InvalidInput"


@pytest.mark.slow
def test_a_stack_with_a_large_wide_output_succeeds(cloud):
    repeated = {"list_join": ["", ["\u2014", *[{"get_param": "Part"}] * 56]]}
    files = single_template(
        parameters={"Part": {"type": "string", "default": "x" * 10_000}}, outputs={"big": {"value": repeated}}
    )
    plan = PlanUnderTest(cloud).create(files, generate_passwords=False)
    output = plan.deploy()
    cloud.heat.stacks.delete(plan.name)
    assert (output["stack_status"], output["outputs"]) == ("CREATE_COMPLETE", None)
    url = re.search(r"http\S+", output["message"])[0]
    assert len(requests.get(url, timeout=60).json()["outputs"]["big"]) == 560_001


def test_failures_are_withheld_while_an_enabled_environment_is_missing(cloud, plan_name):
    project, marker = Project.on_services(cloud.session), f"marker{uuid.uuid4().hex[:8]}"
    resources = {
        "text": {"type": "OS::Heat::Value", "properties": {"value": {"get_param": "Phrase"}}},
        "number": {
            "type": "OS::Heat::Value",
            "properties": {"type": "number", "value": {"get_attr": ["text", "value"]}},
        },
    }
    files = single_template(resources, parameters={"Phrase": HIDDEN})
    files["site.yaml"] = f"parameter_defaults: {{Phrase: {marker}}}".encode()
    files["plan-environment.yaml"] = b"environments: [site.yaml]"
    project.create(plan_name, files, generate_passwords=False)
    template = files["overcloud.yaml"].decode()
    cloud.heat.stacks.create(stack_name=plan_name, template=template, parameters={"Phrase": marker})
    wait_until(lambda: cloud.heat.stacks.get(plan_name).stack_status == "CREATE_FAILED")
    assert marker in cloud.heat.stacks.get(plan_name).stack_status_reason

    masked = project.run("tripleo.deployment.get_deployment_failures", plan=plan_name)
    cloud.swift.delete_object(plan_name, "site.yaml")
    withheld = project.run("tripleo.deployment.get_deployment_failures", plan=plan_name)
    cloud.heat.stacks.delete(plan_name)
    assert marker not in str([masked, withheld])
    assert "could not convert" in masked["resources"][0]["reason"]
    assert "site.yaml cannot be read" in withheld["resources"][0]["reason"]


@pytest.mark.slow
def test_a_step_may_print_any_bytes(cloud, new_server):
    steps = [
        {"name": "list", "role": "App", "template": "List.template"},
        {"name": "shout", "role": "App", "command": r"printf 'a\0b \360\237\230\200 \377' >&2; exit 3"},
    ]
    listing = python_plan("import os\nreturn [os.fsdecode(b'caf\\xe9')]")
    plan = plan_with_steps(cloud, steps, {"Resources/List.template": yaml.safe_dump(listing).encode()})
    plan.set(AppCount=1)
    new_server(f"{plan.name}.App-0").boot()
    error = plan.fail(CONFIGURE)
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
    assert (error["code"], "Step shout" in error["message"]) == ("StepFailed", True)
    assert r"a\x00b \U0001f600" in error["message"]
