"""Turns a checked plan into the message that an agent gets."""

import base64
import json
import zlib
from functools import cache
from importlib import resources
from typing import Any, Literal

from murano_actions.plan import checks
from murano_actions.plan.checks import Plan

OnRestart = Literal["fail", "rerun"]

# Murano's own probe lacks Files, which wedges the agent.
PROBE: Plan = {"FormatVersion": "2.0.0", "Body": "return", "Scripts": {}, "Files": {}}

# The guard runs a Body in the agent's storage, which a replaced or rebuilt server does not inherit.
_IDENTIFY = """
import os, pathlib, uuid
path = pathlib.Path('server-id')
if not (path.exists() and path.read_text()):
    with path.open('w') as file:
        file.write(uuid.uuid4().hex)
        file.flush()
        os.fsync(file.fileno())
return path.read_text()
"""
IDENTIFY: Plan = {**PROBE, "Body": _IDENTIFY}

# The call's id is the plan's identity, and `_timestamp` is where the agent keeps its own.
_REPLACED_KEYS = ("ID", "Stamp", "ReplyTo", "_timestamp")


def make_guarded_message(
    plan: Plan,
    call_id: str,
    deadline: float,
    on_restart: OnRestart,
    reboots: bool = False,
    lease: tuple[float, float] | None = None,
) -> str:
    """A format 2 plan, safe to send any number of times.

    It has no Stamp, since the agent drops a stamped plan in silence after a restart or a later stamp.
    With a `lease` it starts only between those two times, and is stopped at its deadline.
    """
    order = {"call_id": call_id, "deadline": deadline, "rerun": on_restart == "rerun", "body": plan["Body"]}
    order |= {"reboots": reboots, "lease": lease, "keeper": _pack_source("on_agent_keeper.py")}
    body = make_body_that_runs("on_agent.py", order)
    scripts = {
        name: {**script, "Files": script.get("Files") or [], "Options": script.get("Options") or {}}
        for name, script in plan["Scripts"].items()
    }
    filled = {key: plan.get(key) or {} for key in ("Files", "Options")}
    return _encode_message(plan, ID=call_id, Body=body, Scripts=scripts, **filled)


def make_body_that_runs(file: str, order: dict[str, Any]) -> str:
    """A Body that returns `run(order, its own globals)` of a file in this package."""
    # A script may have the name of a built-in, and the agent re-indents any literal of several lines.
    return (
        "import base64, builtins, json, zlib\n"
        f"guard, packed = {{}}, {_pack_source(file)!a}\n"
        "compiled = builtins.__dict__.setdefault('_overcloud_pack_code', {})\n"
        "if packed not in compiled:\n"
        "    source = zlib.decompress(base64.b64decode(packed))\n"
        f"    compiled[packed] = builtins.compile(source, {file!a}, 'exec')\n"
        "builtins.exec(compiled[packed], guard)\n"
        f"return guard['run'](json.loads({json.dumps(order)!a}), builtins.globals())\n"
    )


def make_stamped_message(plan: Plan, stamp: int) -> str:
    """A format 1 plan. It can carry no guard, so its Stamp is what keeps it from running twice."""
    return _encode_message(plan, Stamp=stamp)


def _encode_message(plan: Plan, **changes: object) -> str:
    message = json.dumps({key: value for key, value in plan.items() if key not in _REPLACED_KEYS} | changes)
    if len(message) > checks.MAX_PLAN_BYTES:
        raise checks.make_size_error()
    return message


@cache
def _pack_source(file: str) -> str:
    """The agent searches every plan's text for passwords, which is slow on plain source."""
    return base64.b64encode(zlib.compress(read_source(file).encode())).decode()


@cache
def read_source(file: str) -> str:
    return (resources.files(__package__) / file).read_text()
