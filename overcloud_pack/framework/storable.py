"""What Mistral can store: how it measures a value, and which text its database takes."""

import json
import math
import re
import sys
from collections.abc import Callable
from typing import Any

MAX_ERROR_BYTES = 250_000
# Mistral walks a result by recursion. This leaves room around the deepest YAML file.
MAX_RESULT_DEPTH = 150

_SURROGATE = re.compile("[\ud800-\udfff]")

# Mistral copies an error into the text column `state_info`, and hangs if the database refuses it.
# PostgreSQL refuses NUL, every driver a lone surrogate, and MySQL's utf8mb3 what is past U+FFFF.
_REFUSED = re.compile("[\0\ud800-\udfff\U00010000-\U0010ffff]")
# Mistral cuts that text to 65,500 characters, but MySQL's column holds 65,535 bytes.
# An error is repeated there for each try, so only a short one may have characters of several bytes.
_REFUSED_IF_LONG = re.compile("[\0\x80-\U0010ffff]")
_LONG_ERROR_BYTES = 6000
_LONGEST_MESSAGE = 20_000
_SHORTEST_CUT = 200


def measure_stored_size(value: Any) -> int:
    """The size as Mistral counts it: text in memory, where one emoji makes each character take four bytes."""
    return sys.getsizeof(str(value))


def shorten_text(text: str, most: int) -> str:
    """Keep both ends: the start says what failed, and the end often says why."""
    if len(text) <= most:
        return text
    return f"{text[: most // 2]} [{len(text) - most} characters left out] {text[-(most // 2) :]}"


def is_text(data: Any) -> bool:
    """False if it holds a lone surrogate, which is how Python reads a byte that is not UTF-8."""
    return not _SURROGATE.search(json.dumps(data, ensure_ascii=False, default=str))


def as_json(data: Any) -> Any:
    """The data with text in place of what JSON and UTF-8 cannot hold: NaN, infinity and lone surrogates."""
    return _rewrite_texts(data, lambda text: text if text.isascii() else _SURROGATE.sub(_escape, text))


def make_storable_error(error: dict[str, Any]) -> dict[str, Any]:
    """The error with escapes such as `\\x00` for what a database refuses, and cut to a size that fits."""
    error = error | {key: shorten_text(error[key], _LONGEST_MESSAGE) for key in ("message", "summary")}
    refused = _REFUSED_IF_LONG if len(str(error).encode()) > _LONG_ERROR_BYTES else _REFUSED
    whole: dict[str, Any] = _rewrite_texts(error, lambda text: refused.sub(_escape, text))
    fitting, most = whole, _LONGEST_MESSAGE
    while measure_stored_size(fitting) > MAX_ERROR_BYTES and most >= _SHORTEST_CUT:
        fitting = _cut(whole, most)
        most //= 3
    if measure_stored_size(fitting) > MAX_ERROR_BYTES:
        fitting = {key: value for key, value in fitting.items() if key != "details"}
        fitting["problems"] = fitting["problems"][:100]
    return fitting


def _cut(error: dict[str, Any], most: int) -> dict[str, Any]:
    return {**_rewrite_texts(error, lambda text: shorten_text(text, most)), "message": error["message"]}


def _escape(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()


def _rewrite_texts(data: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {_rewrite_texts(key, rewrite): _rewrite_texts(value, rewrite) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_rewrite_texts(item, rewrite) for item in data]
    if isinstance(data, float) and not math.isfinite(data):
        return json.dumps(data)
    return rewrite(data) if isinstance(data, str) else data
