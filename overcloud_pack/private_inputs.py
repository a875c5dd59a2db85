"""Inputs that travel through the object store, since Mistral shows every input to the whole project.

A client uploads the value as JSON, and gives the object's reference in its place. The action reads it back.
"""

import re
import uuid
from collections.abc import Mapping
from typing import Any

# No plan's name has a dot.
CONTAINER = "overcloud-pack.uploads"

_WORKBOOKS = re.compile(
    r"(tripleo\.(composition|configuration|deployment|heat_environments|parameters|plan_management)"
    r"|murano\.agent)\.v1\."
)
_OF_VALUES = frozenset(
    {
        "agent_parameters",
        "command",
        "inline_environments",
        "parameters",
        "plan_environment",
        "script",
        "value",
    }
)
_URL_WITH_LOGIN = re.compile(r"\s*(?!swift:)\w+://([^/]*@|.*\?)", re.IGNORECASE)
# On Ceph, a container's name may end in the project's id.
_REFERENCE = re.compile(r"swift://overcloud-pack\.uploads(\.\w+)?/inputs/[0-9a-f]{32}\.json")


def may_hold_secrets(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Those of these inputs that are users' own values, and are given in clear."""
    return {
        name: value
        for name, value in inputs.items()
        if value not in (None, "", {}, []) and not is_reference(value)
        if name in _OF_VALUES or _is_more_than_a_name(name, str(value))
    }


def _is_more_than_a_name(name: str, value: str) -> bool:
    """These two mostly name a file. But a URL may have a login, and a template may be given whole."""
    return (
        bool(_URL_WITH_LOGIN.match(value)) if name == "source_url" else name == "template" and "\n" in value
    )


def are_taken_by(workflow: str) -> bool:
    return bool(_WORKBOOKS.match(workflow))


def make_object_name() -> str:
    return f"inputs/{uuid.uuid4().hex}.json"


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and bool(_REFERENCE.fullmatch(value))
