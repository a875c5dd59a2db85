"""The parameters that a plan's templates hide or require. Any file may be a template, whatever its name."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import PackError
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.templates.parsing import parse_template_data

_TRUE = ("true", "yes", "on", "1")
_PARAMETERS_SECTION = re.compile(rb"^parameters:.*\n(?:(?:[ #].*|\r)?\n)*(?: .*)?", re.MULTILINE)
_HAS_PARAMETERS = re.compile(r'(?mi)^\W?parameters\b|"parameters"|heat_template_version')
_HIDES = re.compile(rf"""(?i)\b(?:hidden|NoEcho)["']? *: *["']?(?:{"|".join(_TRUE)})\b""")
_KEY = re.compile(r"""(?<![\w.:-])([\w.-]+(?:::[\w.-]+)*)["']? *:""")

_hidden: LRUCache[str | None, Mapping[str, Any]] = LRUCache(50_000)
_hidden_lock = Lock()


@cached(_hidden, key=lambda plan, path: plan.digest(path), lock=_hidden_lock)
def find_hidden_parameters(plan: Plan, path: str) -> Mapping[str, Any]:
    """The default of each hidden parameter that the file declares."""
    content = decode_text(plan[path], "replace").encode()
    if b"hidden" not in content and b"NoEcho" not in content:
        return {}
    if (declared := _read_declarations(content, path)) is None:
        return dict.fromkeys(_guess_hidden(content.decode()))
    return {
        name: schema.get("default")
        for name, schema in declared.items()
        if str(schema.get("hidden", schema.get("noecho"))).lower() in _TRUE
    }


@cached(LRUCache(256), key=lambda plan, path: plan.digest(path), lock=Lock())
def find_required_parameters(plan: Plan, path: str) -> tuple[str, ...]:
    """Those that have no default."""
    declared = _read_declarations(plan[path], path) or {}
    return tuple(name for name, schema in declared.items() if schema.get("default") is None)


@cached(LRUCache(256), key=lambda plan, path: plan.digest(path), lock=Lock())
def read_defaults(plan: Plan, path: str) -> Mapping[str, Any]:
    declared = _read_declarations(plan[path], path) or {}
    return {name: schema["default"] for name, schema in declared.items() if schema.get("default") is not None}


def _read_declarations(content: bytes, path: str) -> dict[str, dict[str, Any]] | None:
    """Each parameter's keys, in lower case, as CloudFormation has capitals. None if they cannot be read."""
    # A real tree has hundreds of templates, and their parameters are a small part of each.
    section = _PARAMETERS_SECTION.search(content)
    for text in (section[0], content) if section else (content,):
        with suppress(PackError, AttributeError):
            template = parse_template_data(text, path)
            return {
                str(name): {str(key).lower(): value for key, value in schema.items()}
                for name, schema in (template.get("parameters") or template.get("Parameters")).items()
                if isinstance(schema, dict)
            }
    return None


def _guess_hidden(text: str) -> Iterator[str]:
    """A broken template hides its parameters too: the key above each flag, or those before it on its line."""
    if not _HAS_PARAMETERS.search(text):
        return
    above: list[tuple[int, str]] = []
    for line in text.splitlines():
        if not (key := _KEY.search(line)) or line.lstrip().startswith("#"):
            continue
        while above and above[-1][0] >= key.start():
            above.pop()
        if flags := list(_HIDES.finditer(line)):
            before = re.findall(rf"{_KEY.pattern} *\{{", line[: flags[-1].start()])
            yield from (
                name for name in before or [name for _, name in above[-1:]] if name.lower() != "parameters"
            )
        above.append((key.start(), key[1]))
