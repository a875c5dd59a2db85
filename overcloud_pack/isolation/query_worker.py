"""The process that evaluates users' YAQL expressions. queries.py starts this file as a script."""

import json
import sys
from typing import Any

import yaql
from yaql.language.exceptions import CollectionTooLargeException
from yaql.language.utils import FrozenDict, convert_input_data


def _main() -> None:
    request = json.load(sys.stdin.buffer)
    most_items = request["most_items"]
    engine = yaql.YaqlFactory().create({"yaql.limitIterators": most_items, "yaql.convertSetsToLists": True})
    context, shared = yaql.create_context(), convert_input_data(request["shared"])

    def answer(expression: str, own: Any) -> str:
        scope = context.create_child_context()
        scope["$"] = FrozenDict({**shared, **convert_input_data(own)})
        try:
            return json.dumps({"value": engine(expression).evaluate(context=scope)}, default=str)
        except MemoryError:
            raise
        except CollectionTooLargeException:
            fault = f"a collection has over {most_items} items"
        except KeyError as error:
            fault = f"there is no key {error}"
        except Exception as error:
            fault = str(error)[:500] or type(error).__name__
        return json.dumps({"fault": fault})

    reply = f"[{','.join(answer(*question) for question in request['questions'])}]"
    if len(reply) > request["most_bytes"]:
        raise MemoryError
    sys.stdout.write(reply)


if __name__ == "__main__":
    _main()
