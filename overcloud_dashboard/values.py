"""Values as people read and type them: plain text, and YAML for what has a structure."""

import json
from typing import Any

import yaml


def as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=200).strip()
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def from_yaml(text: str) -> Any:
    """Raises ValueError with a sentence that quotes nothing, since the text may be a secret."""
    try:
        # A few aliases can stand for more data than there is memory.
        if not any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.SafeLoader)):
            return json.loads(json.dumps(yaml.load(text, _Loader), allow_nan=False))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"This is not valid YAML{f' at line {mark.line + 1}' if mark else ''}.") from None
    except (TypeError, ValueError, KeyError, RecursionError):
        raise ValueError("Use only maps, lists, text, numbers and booleans, not nested too deeply.") from None
    raise ValueError("Write the value out, without YAML aliases.")


class _Loader(yaml.SafeLoader):
    """Heat reads a date as text."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
