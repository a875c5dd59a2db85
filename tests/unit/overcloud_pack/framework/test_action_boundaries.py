from dataclasses import dataclass
from typing import Any

import pytest
from mistral_lib import actions, serialization
from mistral_lib.actions.context import ActionContext, ExecutionContext, SecurityContext
from swiftclient.exceptions import ClientException

from overcloud_pack.framework.action import Call, action
from overcloud_pack.framework.inputs import InputGroup

RAISED = {"secret": ValueError("marker"), "outage": ClientException("GET failed", http_status=503)}


@dataclass(frozen=True)
class Shared(InputGroup):
    name: str = "overcloud"
    dry_run: bool = False


@action
def echo(call: Call, shared: Shared, count: int, values: dict[str, Any] | None = None) -> Any:
    """Say it again."""
    if shared.name in RAISED:
        raise RAISED[shared.name]
    return {"seen": [shared.name, shared.dry_run, count, values], "key": call.task_key, "filler": "x" * count}


def run(task="task", **inputs):
    """As Mistral does: build it in the engine, send it, and run it in an executor."""
    serializer = serialization.get_polymorphic_serializer()
    sent = serializer.deserialize(serializer.serialize(echo(**inputs)))
    return sent.run(ActionContext(SecurityContext(), ExecutionContext(task_execution_id=task)))


def test_mistral_sees_the_inputs_and_the_description():
    described = actions.PythonActionDescriptor("echo", echo)
    assert described.params_spec == 'count, name="overcloud", dry_run=false, values=null, credentials=null'
    assert described.description == "Say it again."


@pytest.mark.parametrize(
    ("inputs", "seen"),
    [
        ({"count": 1, "name": 7, "values": {"a": '"b"'}}, ["7", False, 1, {"a": '"b"'}]),
        (
            {"count": '"3"', "name": '"plan"', "dry_run": '"True"', "values": '"None"'},
            ["plan", True, 3, None],
        ),
        (
            {"count": "3", "name": None, "dry_run": "no", "values": '{"a": [1]}'},
            ["overcloud", False, 3, {"a": [1]}],
        ),
        ({"count": 0, "name": "{not json}", "values": '"{}"'}, ["{not json}", False, 0, {}]),
    ],
)
def test_json_values_and_the_strings_of_horizons_form(inputs, seen):
    assert run(**inputs).data["seen"] == seen


def test_every_bad_input_is_named_at_once_without_its_value():
    error = run(count=None, dry_run="marker", values="{marker").error
    assert (error["code"], error["retryable"]) == ("InvalidInput", False)
    assert {problem["field"] for problem in error["problems"]} == {"count", "dry_run", "values"}
    assert "marker" not in str(error)


def test_an_unexpected_exception_shows_neither_its_text_nor_a_traceback(caplog):
    error = run(count=0, name="secret").error
    assert error["code"] == "InternalError"
    assert "marker" not in str(error) + caplog.text
    assert "in echo" in caplog.text


def test_an_outage_is_retryable():
    error = run(count=0, name="outage").error
    assert (error["code"], error["retryable"]) == ("ServiceUnavailable", True)


def test_a_result_that_mistral_would_refuse_is_a_clear_error():
    assert run(count=1_000_000).error["code"] == "LimitExceeded"


def test_the_task_key_is_the_same_only_for_a_repeat():
    keys = [run(task, count=count).data["key"] for task, count in (("a", 1), ("a", 1), ("a", 2), ("b", 1))]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3
