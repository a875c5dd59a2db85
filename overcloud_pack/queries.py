"""Users' YAQL expressions, evaluated in a process of their own: yaql's quotas do not bound time."""

import json
import resource
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any

from overcloud_pack.errors import LimitExceeded

MAX_SECONDS = 10
MAX_EXPRESSION_CHARACTERS = 4000
MAX_ANSWER_BYTES = 16 * 2**20
_MAX_MEMORY_BYTES = 512 * 2**20
_MAX_ITEMS = 100_000

_parser_lock = Lock()


@dataclass(frozen=True)
class Answer:
    value: Any = None
    fault: str | None = None


def syntax_fault(expression: str) -> str | None:
    from yaql.language.exceptions import YaqlException

    if len(expression) > MAX_EXPRESSION_CHARACTERS:
        return f"an expression may have {MAX_EXPRESSION_CHARACTERS} characters at most"
    try:
        with _parser_lock:
            _engine()(expression)
    except YaqlException as error:
        return str(error)
    return None


def evaluate(questions: Sequence[tuple[str, Any]], shared: dict[str, Any]) -> list[Answer]:
    """Answer each (expression, own data). `$` is `shared` with that data laid over it."""
    if not questions:
        return []
    request = json.dumps({"questions": questions, "shared": shared}).encode()
    try:
        # The limit on CPU time is the real bound; this one allows for a busy machine.
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=request,
            capture_output=True,
            timeout=6 * MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        done = None
    if done is None or done.returncode:
        raise LimitExceeded(
            f"A YAQL expression needs over {MAX_SECONDS} s or {_MAX_MEMORY_BYTES >> 20} MB, "
            f"or its answer is over {MAX_ANSWER_BYTES >> 20} MB."
        )
    return [Answer(**answer) for answer in json.loads(done.stdout)]


@cache
def _engine() -> Any:
    import yaql

    return yaql.YaqlFactory().create({"yaql.limitIterators": _MAX_ITEMS, "yaql.convertSetsToLists": True})


def _serve() -> None:
    import yaql
    from yaql.language.exceptions import CollectionTooLargeException
    from yaql.language.utils import FrozenDict, convert_input_data

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    request = json.load(sys.stdin)
    context, shared = yaql.create_context(), convert_input_data(request["shared"])

    def answer(expression: str, own: Any) -> dict[str, Any]:
        scope = context.create_child_context()
        scope["$"] = FrozenDict({**shared, **convert_input_data(own)})
        try:
            return {"value": _engine()(expression).evaluate(context=scope)}
        except MemoryError:
            raise
        except CollectionTooLargeException:
            return {"fault": f"a collection has over {_MAX_ITEMS} items"}
        except KeyError as error:
            return {"fault": f"there is no key {error}"}
        except Exception as error:
            return {"fault": str(error)[:500] or type(error).__name__}

    reply = json.dumps([answer(*question) for question in request["questions"]], default=str)
    if len(reply) > MAX_ANSWER_BYTES:
        sys.exit(1)
    sys.stdout.write(reply)


if __name__ == "__main__":
    _serve()
