"""What a deployment would destroy or break in a live stack."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions import compose
from tripleo_actions.configure.servers import list_removed_members
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import NETWORK_DATA, Plan
from tripleo_actions.plan.topology import networks, roles

DRIVERS = "NeutronMechanismDrivers"

_COUNT = re.compile(r"(Count|::count)$")
_FORCE = "ForceNeutronDriverUpdate"
_EXCLUSIVE_DRIVERS = {"ovn", "openvswitch"}


def read_counts(plan: Plan, request: Request) -> dict[str, int]:
    """How many servers each role, or each instance of a composed plan, will have."""
    if compose.is_composed(plan):
        return compose.read_counts(plan)
    values = request.values
    return {
        role["name"]: _parse_whole(values.get(f"{role['name']}Count", role.get("CountDefault")))
        for role in roles.load(plan)
    }


def find_losses(
    live_parameters: Mapping[str, Any], deployed: Plan | None, plan: Plan, request: Request
) -> list[Problem]:
    """Roles and networks that would go, roles that would shrink, and members that would be removed."""
    wanted = read_counts(plan, request)
    live = _read_live_counts(live_parameters, deployed, wanted, request.template.get("parameters") or {})
    found = [Problem("the role would be removed", field=role) for role in sorted(live.keys() - wanted.keys())]
    earlier = layers.read_values(deployed) if deployed else {}
    for role, count in wanted.items():
        if count < live.get(role, 0):
            found.append(Problem(f"would scale down from {live[role]} to {count}", field=role))
        elif deployed and (
            members := list_removed_members(role, request.values) - list_removed_members(role, earlier)
        ):
            found.append(Problem(f"would remove members {', '.join(sorted(members))}", field=role))
    gone = _list_enabled_networks(deployed) - _list_enabled_networks(plan) if deployed else ()
    return found + [
        Problem("the network would be removed", NETWORK_DATA, field=name) for name in sorted(gone)
    ]


def _read_live_counts(
    parameters: Mapping[str, Any], deployed: Plan | None, wanted: Collection[str], declared: Collection[str]
) -> dict[str, int]:
    if deployed and compose.is_composed(deployed):
        return compose.read_counts(deployed)
    live = {role["name"]: 0 for role in roles.load(deployed)} if deployed else {}
    for name, value in parameters.items():
        role = _COUNT.sub("", name)
        # Of a stack that we did not deploy, only its parameters tell which roles it has.
        if role != name and (role in wanted or role in live or (deployed is None and name not in declared)):
            live[role] = _parse_whole(value)
    return live


def read_drivers(values: Mapping[str, Any], files: Mapping[str, str]) -> set[str]:
    """Which of the two Neutron drivers that cannot replace each other a stack has, or would have."""
    given = values.get(DRIVERS) or next(_find_defaults(files), "")
    named = given if isinstance(given, list) else str(given).split(",")
    return {str(driver).strip() for driver in named} & _EXCLUSIVE_DRIVERS


def find_driver_switch(live: set[str], request: Request) -> Problem | None:
    wanted = read_drivers(request.values, request.files)
    if not live or not wanted or live & wanted or str(request.values.get(_FORCE)).lower() == "true":
        return None
    return Problem(f"would switch from {min(live)} to {min(wanted)}; set {_FORCE} to allow it", field=DRIVERS)


def _find_defaults(files: Mapping[str, str]) -> Iterator[Any]:
    for text in files.values():
        if f'"{DRIVERS}"' in text and text.startswith('{"'):
            declared = (json.loads(text).get("parameters") or {}).get(DRIVERS) or {}
            if declared.get("default"):
                yield declared["default"]


def _list_enabled_networks(plan: Plan) -> set[str]:
    return {network["name"] for network in networks.load(plan) if network.get("enabled") is not False}


def _parse_whole(count: Any) -> int:
    """Heat refuses a count that is no number, so such a one need not be judged here."""
    try:
        return int(float(count))
    except (TypeError, ValueError, OverflowError):
        return 0
