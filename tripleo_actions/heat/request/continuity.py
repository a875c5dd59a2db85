"""Keeps the text that a live stack has, where an unchanged file was only read in another way.

python-heatclient drops the line break that ends a template's last value, wraps base64, and turns a template
that `get_file` reads into JSON. Version 0.1 did none of this. In a server's user data, such a difference
would have Heat replace the server.
"""

import base64
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.templates import links


def as_the_stack_has_it(built: Request, live: Request, plan: Plan, storage_url: str) -> Request:
    files = dict(built.files)
    for url, text in built.files.items():
        if live.files.get(url, text) != text:
            path = unquote(url.removeprefix(f"{storage_url}/{plan.name}/"))
            files[url] = _parse_file(text, live.files[url], plan[path], path)
    root = plan_environment.load(plan).template
    template = _set_last_value(built.template, live.template, plan[root], root)
    return replace(built, template=template or built.template, files=files)


def _parse_file(text: str, live: str, content: bytes, path: str) -> str:
    if live == base64.b64encode(content).decode() == text.replace("\n", ""):
        return live
    if live.encode(errors="replace") == content and not links.list_links(content, path, "template"):
        return live
    with suppress(ValueError, RecursionError):
        if template := _set_last_value(json.loads(text), json.loads(live), content, path):
            return json.dumps(template, separators=(",", ":"))
    return text


def _set_last_value(template: Any, live: Any, content: bytes, path: str) -> Any:
    """The template with the stack's last value, if that is the file's own with its line break. Else None."""
    steps, value = _find_last(template)
    with suppress(LookupError, TypeError, PackError):
        for step in steps:
            live = live[step]
        if (
            isinstance(live, str)
            and live != value == live.rstrip()
            and _find_last(yaml_io.load(content, path, unique_keys=False))[1] == live
        ):
            return _replace_value(template, steps, live)
    return None


def _find_last(data: Any) -> tuple[list[Any], Any]:
    steps = []
    while data and isinstance(data, dict | list):
        steps.append(next(reversed(data)) if isinstance(data, dict) else len(data) - 1)
        data = data[steps[-1]]
    return steps, data


def _replace_value(data: Any, steps: list[Any], value: Any) -> Any:
    if not steps:
        return value
    changed = data.copy()
    changed[steps[0]] = _replace_value(data[steps[0]], steps[1:], value)
    return changed
