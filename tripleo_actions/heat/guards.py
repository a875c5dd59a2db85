"""What a deployment would destroy or break in a live stack."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions import compose
from tripleo_actions.heat.request import Request
from tripleo_actions.plan import networks, roles
from tripleo_actions.plan.files import NETWORK_DATA, Plan

DRIVERS = "NeutronMechanismDrivers"

_COUNT_SUFFIXES = ("Count", "::count")
_FORCE = "ForceNeutronDriverUpdate"
_EXCLUSIVE_DRIVERS = {"ovn", "openvswitch"}


def counts(plan: Plan, request: Request) -> dict[str, int]:
    """How many servers each role, or each instance of a composed plan, will have."""
    if compose.is_composed(plan):
        return compose.counts(plan)
    values = request.values
    return {
        role["name"]: _whole(values.get(f"{role['name']}Count", role.get("CountDefault")))
        for role in roles.load(plan)
    }


def losses(
    live_parameters: Mapping[str, Any], deployed: Plan | None, plan: Plan, request: Request
) -> list[Problem]:
    """Roles and networks that would go, and roles that would shrink."""
    wanted, declared = counts(plan, request), request.template.get("parameters") or {}
    known = _role_names(deployed) if deployed else set()
    live = dict.fromkeys(known, 0) | (
        compose.counts(deployed) if deployed and compose.is_composed(deployed) else {}
    )
    for name, value in live_parameters.items():
        for role in (name.removesuffix(suffix) for suffix in _COUNT_SUFFIXES if name.endswith(suffix)):
            # Of a stack that we did not deploy, only its parameters tell which roles it has.
            if role in wanted or role in known or (deployed is None and name not in declared):
                live[role] = _whole(value)
    found = [Problem("the role would be removed", field=role) for role in sorted(live.keys() - wanted.keys())]
    found += [
        Problem(f"would scale down from {live[role]} to {count}", field=role)
        for role, count in wanted.items()
        if count < live.get(role, 0)
    ]
    gone = _enabled_networks(deployed) - _enabled_networks(plan) if deployed else ()
    return found + [
        Problem("the network would be removed", NETWORK_DATA, field=name) for name in sorted(gone)
    ]


def drivers(values: Mapping[str, Any], files: Mapping[str, str]) -> set[str]:
    """Which of the two Neutron drivers that cannot replace each other a stack has, or would have."""
    given = values.get(DRIVERS) or next(_defaults(files), "")
    named = given if isinstance(given, list) else str(given).split(",")
    return {str(driver).strip() for driver in named} & _EXCLUSIVE_DRIVERS


def driver_switch(live: set[str], request: Request) -> Problem | None:
    wanted = drivers(request.values, request.files)
    if not live or not wanted or live & wanted or str(request.values.get(_FORCE)).lower() == "true":
        return None
    return Problem(f"would switch from {min(live)} to {min(wanted)}; set {_FORCE} to allow it", field=DRIVERS)


def _defaults(files: Mapping[str, str]) -> Iterator[Any]:
    for text in files.values():
        if f'"{DRIVERS}"' in text and text.startswith('{"'):
            declared = (json.loads(text).get("parameters") or {}).get(DRIVERS) or {}
            if declared.get("default"):
                yield declared["default"]


def _role_names(plan: Plan) -> set[str]:
    return {role["name"] for role in roles.load(plan)}


def _enabled_networks(plan: Plan) -> set[str]:
    return {network["name"] for network in networks.load(plan) if network.get("enabled") is not False}


def _whole(count: Any) -> int:
    """Heat refuses a count that is no number, so such a one need not be judged here."""
    try:
        return int(float(count))
    except (TypeError, ValueError, OverflowError):
        return 0
