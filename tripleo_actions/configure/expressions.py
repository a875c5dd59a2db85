"""The <% YAQL %> in a step's parameters."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

_EXPRESSION = re.compile(r"<%(.*?)%>", re.DOTALL)

Location = tuple[str | int, ...]


def find_expressions(data: Any, location: Location = ()) -> Iterator[tuple[Location, str]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from find_expressions(value, (*location, str(key)))
    elif isinstance(data, list):
        for index, item in enumerate(data):
            yield from find_expressions(item, (*location, index))
    elif isinstance(data, str):
        yield from ((location, expression) for expression in _EXPRESSION.findall(data))


def find_unclosed(data: Any, location: Location = ()) -> Iterator[Location]:
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from find_unclosed(value, (*location, key))
    elif isinstance(data, str) and "<%" in _EXPRESSION.sub("", data):
        yield location


def are_mentioned(data: Any, *words: str) -> bool:
    """Whether any expression has one of these words. One that lacks a word cannot look it up."""
    texts = [expression for _, expression in find_expressions(data)]
    return any(re.search(rf"\b{re.escape(word)}\b", text) for word in words for text in texts)


def fill_in(data: Any, answers: Mapping[str, Any]) -> Any:
    """A string that is one expression keeps the answer's type. Answers are never evaluated again."""
    if isinstance(data, dict):
        return {key: fill_in(value, answers) for key, value in data.items()}
    if isinstance(data, list):
        return [fill_in(item, answers) for item in data]
    if not isinstance(data, str):
        return data
    first = _EXPRESSION.match(data.strip())
    if first and first[0] == data.strip():
        return answers[first[1]]
    return _EXPRESSION.sub(lambda match: _as_text(answers[match[1]]), data)


def _as_text(answer: Any) -> str:
    return answer if isinstance(answer, str) else json.dumps(answer)
