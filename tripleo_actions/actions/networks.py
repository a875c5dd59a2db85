"""Reading and editing a plan's networks."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from overcloud_pack import results
from overcloud_pack.framework.action import Call, action
from tripleo_actions.inputs import DEFAULT_PLAN, Edit, Names, NetworksFile, PlanName, ReplaceAll
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.operations.reading import report_valid
from tripleo_actions.plan.checks import validation
from tripleo_actions.plan.files import NETWORK_DATA, Plan
from tripleo_actions.plan.topology import networks
from tripleo_actions.plan.topology import networks as network_file


def _parse_list(given: Any) -> Any:
    """One entry, or names with commas between. Other text is JSON or YAML."""
    if isinstance(given, str) and re.fullmatch(r"[\w., -]+", given) and not given.startswith("-"):
        return [name for name in given.split(",") if name.strip()]
    return [given] if isinstance(given, dict) else given


@action
def list_networks(
    call: Call, container: PlanName = DEFAULT_PLAN, network_data_file: NetworksFile = NETWORK_DATA
) -> list[dict[str, Any]]:
    """List the plan's networks, in file order."""
    return network_file.load(reading.read_with_file(call, container, network_data_file), network_data_file)


@action
def list_available_networks(call: Call, container: PlanName = DEFAULT_PLAN) -> list[dict[str, Any]]:
    """List the networks under networks/."""
    return network_file.list_available(reading.read_stored(call, container)[0])


@action
def update_networks(
    call: Call,
    edit: Edit,
    networks: Annotated[
        list[dict[str, Any] | Annotated[str, Field(pattern=r"\S")]],
        BeforeValidator(_parse_list),
        Field(description="Network entries, as in network_data.yaml, or names of available networks."),
    ],
    network_data_file: NetworksFile = NETWORK_DATA,
    replace_all: ReplaceAll = False,
) -> results.NetworksChanged:
    """Add networks or replace them by name."""
    names = ", ".join(
        str(network.get("name")) if isinstance(network, dict) else network for network in networks
    )
    return _edit(
        call,
        edit,
        f"Update networks {names}",
        network_data_file,
        lambda plan: network_file.update(plan, networks, replace_all, network_data_file),
    )


@action
def delete_networks(
    call: Call,
    edit: Edit,
    network_names: Annotated[Names, Field(min_length=1, description="Names of networks.")],
    network_data_file: NetworksFile = NETWORK_DATA,
) -> results.NetworksChanged:
    """Remove networks that no role is on, and the templates generated for them."""
    return _edit(
        call,
        edit,
        f"Delete networks {', '.join(network_names)}",
        network_data_file,
        lambda plan: network_file.delete(plan, network_names, network_data_file),
    )


def _edit(
    call: Call, edit: Edit, reason: str, path: str, rewritten: Callable[[Plan], bytes]
) -> results.NetworksChanged:
    def apply(before: Plan) -> Plan:
        plan = before.changed({path: rewritten(before)})
        validation.check(plan, before=before, networks_path=path)
        return plan

    outcome = edit_plan(call, edit, Change(reason, apply))
    return {**outcome.result("Networks updated."), "network_data": network_file.load(outcome.plan, path)}


@action
def validate_networks(
    call: Call, container: PlanName = DEFAULT_PLAN, network_data_file: NetworksFile = NETWORK_DATA
) -> results.ValidNetworks:
    """Check the network file alone."""
    plan = reading.read_with_file(call, container, network_data_file)
    warnings = validation.check_networks(plan, network_data_file)
    return {**report_valid(warnings), "network_data": networks.load(plan, network_data_file)}
