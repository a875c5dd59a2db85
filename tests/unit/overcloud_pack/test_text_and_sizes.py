"""No text can hang an execution, or fail it after its work is stored."""

import json
import sys
from typing import Annotated, Any

import pytest

from overcloud_pack.action import Call, action
from overcloud_pack.errors import InvalidInput, Problem
from overcloud_pack.inputs import Verbatim
from overcloud_pack.oversize import fitted

MISTRALS_LIMIT = 1024 * 1024
WIDE = {"a dash": "x" * 560_000 + "\u2014", "an emoji": "x" * 300_000 + "\U0001f600"}


@action
def answer(call: Call, value: Any, beside: Any = None) -> Any:
    return fitted(call, {"message": "Done.", "done": True, "value": value}, beside=beside)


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
