"""Values as people read and type them: plain text, and YAML for what has a structure."""

import json
from typing import Any

import yaml

_MOST_LEVELS = 100


def as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=200).strip()
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def parse_yaml(text: str) -> Any:
    """Raises ValueError with a sentence that quotes nothing, since the text may be a secret."""
    try:
        if _is_plain(text):
            return json.loads(json.dumps(yaml.load(text, _Loader), allow_nan=False))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"This is not valid YAML{f' at line {mark.line + 1}' if mark else ''}.") from None
    except (TypeError, ValueError, KeyError):
        raise ValueError("Use only maps, lists, text, numbers and booleans.") from None
    raise ValueError(f"Write the value without YAML aliases, and at most {_MOST_LEVELS} levels deep.")


def _is_plain(text: str) -> bool:
    """Aliases can stand for more data than there is memory, and deep nesting takes minutes to parse."""
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MOST_LEVELS or isinstance(event, yaml.AliasEvent):
            return False
    return True


class _Loader(yaml.SafeLoader):
    """Heat reads a date as text."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
