"""What Mistral would only find out while a workflow runs, and the form that all workflows share."""

import dis
import json
import re
from importlib import metadata, resources

import jsonschema
import pytest
import yaql
from mistral.lang import parser

from overcloud_pack import yaml_io
from overcloud_pack.client.install import list_shipped_workbooks
from tools import interface

RETRY = {"count": 8, "delay": "<% pack_backoff() %>", "break-on": "<% not pack_retryable() %>"}
ON_ERROR = {
    "status": "FAILED",
    "message": "<% pack_failure().message %>",
    "error": "<% pack_failure() %>",
    "result": None,
}
CREDENTIALS = ("<% pack_credentials() %>", "<% pack_credentials(lasting => true) %>")
MISTRALS_ACTIONS = {
    point.name for point in metadata.entry_points(group="mistral.actions") if point.name[:4] == "std."
}

# Workflow inputs whose default is meant to differ from that of the input that they feed.
OWN_DEFAULTS = {
    # A null stands for the action's default.
    "murano.agent.v1.call.max_result_bytes",
    "murano.agent.v1.call_raw.max_result_bytes",
    "murano.agent.v1.collect.max_result_bytes",
    "tripleo.composition.v1.create_plan.description",
    # These are tripleo-common's, and mean what the action's null does.
    "tripleo.deployment.v1.deploy_plan.deployment_options",
    "tripleo.deployment.v1.deploy_plan.ssh_network",
    "tripleo.plan_management.v1.rotate_passwords.password_list",
    # A check from cron should not wait as long as a boot may take.
    "tripleo.maintenance.v1.check_agents.agent_timeout",
}

every_workflow = pytest.mark.parametrize(
    "workflow", interface.workflows().values(), ids=lambda item: item.name
)


def strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str):
        yield value


def yaql_expressions(workflow):
    return [found for text in strings(workflow.spec) for found in re.findall(r"<%(.*?)%>", text, re.DOTALL)]


def needs_credentials(action):
    """Credentials are reached through ``call``, so an action that never reads it needs none."""
    code = action.function.__code__
    reads = (
        instruction.argval
        for instruction in dis.get_instructions(code)
        if instruction.opname.startswith("LOAD")
    )
    return code.co_varnames[0] in reads


def polls(retry):
    """A polling task sits out the same passing faults."""
    return retry.get("continue-on") == "<% pack_pending() %>"


def calls(node):
    if hasattr(node, "args"):
        yield node.name
    for part in ("expression", "expr", "source", "destination"):
        if hasattr(node, part):
            yield from calls(getattr(node, part))
    for argument in getattr(node, "args", ()):
        yield from calls(argument)


@pytest.mark.parametrize("workbook", list_shipped_workbooks(), ids=lambda item: item.name)
def test_mistral_accepts_the_workbook(workbook, monkeypatch):
    # Mistral has its own fixed schema checked again for each task, which takes a second a workflow.
    monkeypatch.setattr(jsonschema.Draft202012Validator, "check_schema", lambda _schema: None)
    spec = parser.get_workbook_spec_from_yaml(workbook.text, validate=True)
    assert {
        f"{spec.get_name()}.{workflow.get_name()}" for workflow in spec.get_workflows()
    } == workbook.workflows
    assert spec.get_description()
    # Mistral would let the last of two equal keys win.
    file = resources.files("overcloud_pack.workbooks") / f"{workbook.name}.yaml"
    assert yaml_io.load(file.read_bytes(), file.name)["name"] == workbook.name


@every_workflow
def test_tasks_run_what_exists_with_the_inputs_that_it_takes(workflow):
    for name, task in workflow.spec["tasks"].items():
        if "workflow" not in task and task.get("action", "std.noop") in MISTRALS_ACTIONS:
            continue
        target, given = workflow.target(task), dict(task.get("input", {}))
        assert target, f"task {name} runs something that does not exist"
        if isinstance(target, interface.Action):
            passed = given.pop("credentials", None) == "<% $.credentials %>"
            assert passed or not needs_credentials(target), f"task {name} has no credentials"
        required = {other_input.name for other_input in target.inputs.values() if other_input.required}
        assert required <= given.keys() <= target.inputs.keys(), f"task {name}"


@pytest.fixture(scope="module")
def yaql_engine():
    return yaql.YaqlFactory().create()


@pytest.fixture(scope="module")
def is_function():
    context = yaql.create_context()
    mistrals = {
        point.name
        for point in metadata.entry_points(group="mistral.expression.functions")
        if point.module.startswith("mistral.")
    }
    known = mistrals | interface.functions().keys()
    return lambda name: name in known or bool(context.collect_functions(name))


@every_workflow
def test_expressions_call_only_functions_that_exist(workflow, yaql_engine, is_function):
    called = {name for text in yaql_expressions(workflow) for name in calls(yaql_engine(text))}
    assert "pack_credentials" in called
    assert not [name for name in called if name.isidentifier() and not is_function(name)]


@every_workflow
def test_workflow_has_the_shared_form(workflow):
    spec = workflow.spec
    assert workflow.description
    assert spec["vars"]["credentials"] in CREDENTIALS
    assert spec["task-defaults"]["retry"] == RETRY or polls(spec["task-defaults"]["retry"])
    assert ON_ERROR.items() <= spec["output-on-error"].items()
    assert (spec["output"]["status"], bool(spec["output"]["message"])) == ("SUCCESS", True)
    assert workflow.defaults["queue_name"] == "tripleo"
    assert ("tripleo-common-managed" in spec.get("tags", ())) == workflow.name.startswith("tripleo.")


@every_workflow
def test_a_task_reads_only_its_latest_try(workflow):
    """With `with-items` there is a result for each item, which only Mistral's own function gives."""
    single = [task for task in workflow.spec["tasks"].values() if "with-items" not in task]
    assert not [text for text in strings(single) if "task().result" in text]


@every_workflow
def test_inputs_survive_horizons_form(workflow):
    """It splits the list of inputs at commas, and has fields of its own with these two names."""
    assert not {"workflow_name", "task_name"} & workflow.defaults.keys()
    assert not [name for name, default in workflow.defaults.items() if "," in str(default)]


@every_workflow
def test_every_input_is_used_and_described(workflow):
    read = set(re.findall(r"\$\.(?:get\(['\"]?)?(\w+)", " ".join(yaql_expressions(workflow))))
    assert workflow.defaults.keys() - read <= {"queue_name"}
    assert not [other_input.name for other_input in workflow.inputs.values() if not other_input.description]


def test_defaults_are_those_of_the_inputs_that_they_feed():
    differing = {
        f"{workflow.name}.{name}"
        for workflow in interface.workflows().values()
        for name, default in workflow.defaults.items()
        if default is not interface.REQUIRED
        and any(not fed.required and fed.default != default for fed in workflow.fed_by(name))
    }
    assert differing == set(OWN_DEFAULTS)


@pytest.mark.parametrize("action", interface.actions().values(), ids=lambda item: item.name)
def test_action_is_described_and_has_plain_defaults(action):
    assert action.description
    assert not [other_input.name for other_input in action.inputs.values() if not other_input.description]
    assert not [
        other_input.name
        for other_input in action.inputs.values()
        if not other_input.required and "," in json.dumps(other_input.default)
    ]


def test_error_codes_options_and_functions_are_described():
    assert not [code for code, error in interface.error_codes().items() if not error.__doc__]
    assert not [item.name for group in interface.options().values() for item in group if not item.help]
    assert not [name for name, function in interface.functions().items() if not function.__doc__]


@every_workflow
def test_no_expression_spans_lines(workflow):
    """Mistral would pass it on as text."""
    assert not [expression for expression in yaql_expressions(workflow) if "\n" in expression]
