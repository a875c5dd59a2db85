"""Giving a plan's passwords out, in clear."""

import json
from collections.abc import Sequence
from typing import Any

from overcloud_pack.errors import NotFound, suggest_name
from overcloud_pack.framework import oversize
from overcloud_pack.framework.action import Call
from tripleo_actions.operations import activity, passwords, reading
from tripleo_actions.plan.diff.summary import name_some

_SECONDS = 300


def reveal(call: Call, container: str, names: Sequence[str]) -> dict[str, Any]:
    """These passwords or, given no names, all."""
    stored = passwords.read_in_effect(reading.read_stored(call, container)[0])
    for name in names:
        if name not in stored:
            raise NotFound(f"Plan {container} stores no secret {name}{suggest_name(name, stored)}.")
    activity.note(call, container, "secret", f"Read {name_some(list(names)) if names else 'all passwords'}")
    return {name: stored[name] for name in names or stored}


def export(call: Call, container: str, names: Sequence[str]) -> dict[str, Any]:
    content = json.dumps(reveal(call, container, names)).encode()
    reference = call.cloud.swift.put_temporary(oversize.CONTAINER, f"{call.task_key}.json", content, _SECONDS)
    return {"message": f"Fetch {reference}, and then delete it.", "source_url": reference}
