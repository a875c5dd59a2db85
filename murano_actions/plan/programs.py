"""Builds the execution plan of a command, a script or a playbook."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan import sending
from murano_actions.plan.checks import Plan
from overcloud_pack.agent_interface.agent_work import File, Program

# Linux refuses to start a process with a longer variable.
_MOST_VARIABLE_BYTES = 130_000


def plan(program: Program, parameters: Mapping[str, Any]) -> Plan:
    is_playbook = program.kind == "playbook"
    order = {
        "kind": program.kind,
        "entry": program.entry,
        "files": {path: base64.b64encode(content).decode() for path, content in program.files.items()},
        "role": program.role,
        "output_bytes": program.output_bytes,
        "environment": {} if is_playbook else {name: _text(name, each) for name, each in parameters.items()},
        "variables": _not_templated(dict(parameters)) if is_playbook else {},
    }
    return {**sending.PROBE, "Body": sending.body_that_runs("on_agent_program.py", order)}


def plan_file(file: File) -> Plan:
    order = {**asdict(file), "content": base64.b64encode(file.content).decode()}
    return {**sending.PROBE, "Body": sending.body_that_runs("on_agent_file.py", order)}


def _text(name: str, value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    if "\0" in text or len(text.encode(errors="replace")) > _MOST_VARIABLE_BYTES:
        raise InvalidExecutionPlan(
            f"Parameter {name} cannot be an environment variable: it has a NUL character, "
            f"or over {_MOST_VARIABLE_BYTES} bytes."
        )
    return text


def _not_templated(value: Any) -> Any:
    """Ansible would evaluate {{ }} in a variable's value."""
    if isinstance(value, dict):
        return {key: _not_templated(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_not_templated(item) for item in value]
    return {"__ansible_unsafe": value} if isinstance(value, str) else value
