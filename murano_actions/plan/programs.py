"""Builds the execution plan of a command, a script or a playbook."""

import base64
import json
from dataclasses import asdict
from typing import Any

from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan import sending
from murano_actions.plan.checks import Plan
from overcloud_pack.agent_interface.agent_work import File, Program

# Linux refuses to start a process with a longer variable.
_MOST_VARIABLE_BYTES = 130_000
# Ansible loads what is in this folder beside a playbook.
_CALLBACK = "callback_plugins/overcloud_pack_step.py"


def plan(program: Program, agent: str) -> Plan:
    parameters, files = program.parameters[agent], dict(program.files)
    order: dict[str, Any] = {
        "kind": program.kind,
        "entry": program.entry,
        "output_bytes": program.output_bytes,
    }
    if program.kind == "playbook":
        files[_CALLBACK] = sending.read_source("on_agent_ansible.py").encode()
        order |= _describe_playbook(program, agent)
    else:
        order["environment"] = {name: _read_text(name, value) for name, value in parameters.items()}
    order["files"] = {path: base64.b64encode(content).decode() for path, content in files.items()}
    return {**sending.PROBE, "Body": sending.make_body_that_runs("on_agent_program.py", order)}


def _describe_playbook(program: Program, agent: str) -> dict[str, Any]:
    host = program.hosts.get(agent, "localhost")
    groups = {group: dict(hosts) for group, hosts in program.inventory.items()}
    for hosts in [hosts for hosts in groups.values() if host in hosts] or [
        groups.setdefault(program.role or "all", {})
    ]:
        hosts[host] = {**hosts.get(host, {}), "ansible_connection": "local"}
    return {
        "name": program.name or program.entry,
        "host": host,
        "inventory": {group: {"hosts": hosts} for group, hosts in groups.items()},
        "variables": _mark_as_unsafe(dict(program.parameters[agent])),
        # Without an inventory, a play for another role would look like a mistake.
        "environment": {"ANSIBLE_HOST_PATTERN_MISMATCH": "error"} if program.inventory else {},
    }


def plan_file(file: File) -> Plan:
    order = {**asdict(file), "content": base64.b64encode(file.content).decode()}
    return {**sending.PROBE, "Body": sending.make_body_that_runs("on_agent_file.py", order)}


def _read_text(name: str, value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    if "\0" in text or len(text.encode(errors="replace")) > _MOST_VARIABLE_BYTES:
        raise InvalidExecutionPlan(
            f"Parameter {name} cannot be an environment variable: it has a NUL character, "
            f"or over {_MOST_VARIABLE_BYTES} bytes."
        )
    return text


def _mark_as_unsafe(value: Any) -> Any:
    """Ansible would evaluate {{ }} in a variable's value."""
    if isinstance(value, dict):
        return {key: _mark_as_unsafe(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_mark_as_unsafe(item) for item in value]
    return {"__ansible_unsafe": value} if isinstance(value, str) else value
