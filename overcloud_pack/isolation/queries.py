"""Users' YAQL expressions, evaluated in a process of their own: yaql's quotas do not bound time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from overcloud_pack.isolation import child

MAX_SECONDS = 10
MAX_EXPRESSION_CHARACTERS = 4000
MAX_ANSWER_BYTES = 16 * 2**20
_WORKER = Path(__file__).with_name("query_worker.py")
_MAX_ITEMS = 100_000

_parser_lock = Lock()


@dataclass(frozen=True)
class Answer:
    value: Any = None
    fault: str | None = None


def find_syntax_fault(expression: str) -> str | None:
    from yaql.language.exceptions import YaqlException

    if len(expression) > MAX_EXPRESSION_CHARACTERS:
        return f"an expression may have {MAX_EXPRESSION_CHARACTERS} characters at most"
    try:
        with _parser_lock:
            _make_engine()(expression)
    except YaqlException as error:
        return str(error)
    return None


def evaluate(questions: Sequence[tuple[str, Any]], shared: dict[str, Any]) -> list[Answer]:
    """Answer each (expression, own data). `$` is `shared` with that data laid over it."""
    if not questions:
        return []
    request = {
        "questions": questions,
        "shared": shared,
        "most_items": _MAX_ITEMS,
        "most_bytes": MAX_ANSWER_BYTES,
    }
    refusal = (
        f"A YAQL expression needs over {MAX_SECONDS} s or {child.MEMORY_BYTES >> 20} MB, "
        f"or its answer is over {MAX_ANSWER_BYTES >> 20} MB."
    )
    answers = json.loads(child.ask(_WORKER, json.dumps(request).encode(), MAX_SECONDS, refusal))
    return [Answer(**answer) for answer in answers]


@cache
def _make_engine() -> Any:
    import yaql

    return yaql.YaqlFactory().create()
