"""No text can hang an execution, or fail it after its work is stored."""

import json
import sys
from typing import Annotated, Any

import pytest

from murano_actions.plan import replies
from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, InvalidInput, Problem
from overcloud_pack.framework.action import Call, action
from overcloud_pack.framework.inputs import Verbatim
from overcloud_pack.results import Large

MISTRALS_LIMIT = 1024 * 1024
WIDE = {"a dash": "x" * 560_000 + "\u2014", "an emoji": "x" * 300_000 + "\U0001f600"}


@action
def answer(call: Call, value: Any, beside: Any = None) -> Large:
    call.shares_output_with = beside
    return {"message": "Done.", "done": True, "value": value}


@action
def refuse(call: Call, text: str, problems: int = 1) -> Any:
    raise InvalidInput(text, [Problem(text, file=text)] * problems, {"stderr": text, text[:50]: [text]})


@action
def repeat(call: Call, text: str = "", query: Annotated[str, Verbatim] = "$") -> Any:
    return [text, query]


@pytest.mark.parametrize("kind", WIDE)
def test_one_wide_character_sends_a_large_value_behind_a_url(memory, kind):
    result = memory.run(answer, value=WIDE[kind])
    assert (result["value"], result["done"]) == (None, True)
    assert json.loads(memory.download(result["tempurl"]))["value"] == WIDE[kind]


def test_text_that_is_large_only_as_json_stays_in_the_result(memory):
    assert memory.run(answer, value="\xe9" * 300_000)["value"] == "\xe9" * 300_000


def test_what_shares_the_output_counts_too(memory):
    assert memory.run(answer, value="\U0001f600", beside="x" * 300_000)["value"] is None


@pytest.mark.parametrize("kind", WIDE)
def test_an_edit_with_a_wide_value_succeeds(memory, kind):
    memory.create("lab")
    result = memory.set("lab", Banner=WIDE[kind])
    assert result["revision"] == 2
    assert sys.getsizeof(str(result)) < MISTRALS_LIMIT
    assert json.loads(memory.download(result["tempurl"]))["diff"]["parameters"]["added"] == {
        "Banner": WIDE[kind]
    }


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\0b", r"a\x00b"),
        ("a\U0001f600b", r"a\U0001f600b"),
        ("na\xefve \u65e5\u672c", "na\xefve \u65e5\u672c"),
    ],
)
def test_an_error_escapes_only_what_a_database_refuses(memory, text, shown):
    error = memory.fail(refuse, text=text)
    assert error["message"].startswith(shown)
    assert error["problems"][0]["file"] == shown
    assert error["details"] == {"stderr": shown, shown: [shown]}


@pytest.mark.sweep
@pytest.mark.parametrize("character", ["x", "\0", "\u65e5", "\U0001f600"])
@pytest.mark.parametrize(("length", "problems"), [(400_000, 1), (1000, 500), (5000, 1)])
def test_a_large_error_fits_mistral_and_keeps_both_its_ends(memory, character, length, problems):
    error = memory.fail(refuse, text=f"start {character * length} end", problems=problems)
    assert error["code"] == "InvalidInput"
    assert error["message"].startswith("start")
    assert error["problems"][0]["message"].endswith("end")
    assert sys.getsizeof(str([error, error["message"]])) < MISTRALS_LIMIT / 2
    assert len((str(error) * 10)[:65_500].encode()) <= 65_535


@pytest.mark.parametrize(
    ("given", "seen"),
    [
        ('"a" or "b"', ['"a" or "b"', '"a" or "b"']),
        ('"$HOME/bin/run"', ["$HOME/bin/run", '"$HOME/bin/run"']),
        ('"$"', ["$", "$"]),
        ('"None"', ["", "$"]),
    ],
)
def test_text_keeps_its_own_quote_marks(memory, given, seen):
    assert memory.run(repeat, text=given, query=given) == seen


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (nested(99), "100 levels"),
        (nested(400), "100 levels"),
        ("a\udcff", "surrogate"),
        ({"\udcff": 1}, "surrogate"),
    ],
    ids=["too deep for the file", "too deep", "a surrogate", "one in a key"],
)
def test_a_parameter_that_cannot_be_stored_is_refused_by_name(memory, value, cause):
    memory.create("lab")
    for given in ({"Odd": value}, json.dumps({"Odd": value})):
        assert (
            cause
            in memory.fail("tripleo.parameters.update", container="lab", parameters=given, validate=False)[
                "message"
            ]
        )
    assert memory.set("lab", Deep=nested(90))["revision"] == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0x" + "f" * 10_000, "digits"),
        ("0x" + "f" * 4000, "digits"),
        ("1" * 5000, "digits"),
        ("1:" * 900 + "1.0", "type"),
        (r'"\ud800"', "surrogate"),
        (r'"\UFFFFFFFF"', "no character"),
    ],
    ids=lambda text: text[:12],
)
def test_yaml_that_python_cannot_write_again_is_refused_by_name(text, cause):
    with pytest.raises(InvalidFile, match=cause):
        yaml_io.load(f"a: {text}", "file")


def test_an_emoji_as_json_escapes_it_is_one_character():
    assert yaml_io.load(json.dumps("\U0001f600"), "file") == "\U0001f600"


def test_a_result_holds_only_what_json_can(memory):
    odd = action(lambda call: {"a\udcff": [float("nan"), float("-inf")]})
    assert memory.run(odd) == {r"a\udcff": ["NaN", "-Infinity"]}


def test_an_output_that_is_too_deep_for_mistral_goes_behind_a_url(memory):
    @action
    def deep(call) -> Large:
        return {"outputs": nested(300)}

    result = memory.run(deep)
    assert json.loads(memory.download(result["tempurl"])) == {"outputs": nested(300)}


def test_an_agents_odd_reply_is_usable_or_refused_by_name():
    def outcome(body):
        return replies.read_outcome(json.dumps({"FormatVersion": "2.0.0", "Body": body}).encode())

    assert outcome(["caf\udce9"]).result == [r"caf\udce9"]
    assert "90 levels" in outcome(nested(600)).message


@pytest.mark.parametrize("typed", ["ComputeCount: 3", "{ComputeCount: 3}", '{"ComputeCount":3}'])
def test_a_map_may_be_typed_as_yaml(memory, typed):
    memory.create("lab")
    result = memory.run("tripleo.parameters.update", container="lab", parameters=typed, validate=False)
    assert result["environment_parameters"]["ComputeCount"] == 3


@pytest.mark.parametrize("typed", ["Token=marker", "{Token:marker}", "{Token: *marker}"])
def test_a_wrongly_typed_map_gets_an_example(memory, typed):
    message = memory.fail("tripleo.parameters.update", container="lab", parameters=typed)["message"]
    assert "such as {name: value" in message
    assert "marker" not in message
