"""What a roles file must hold."""

from typing import Any

from tripleo_actions.plan.meta import shapes
from tripleo_actions.plan.meta.shapes import Findings, Location, list_of, map_of, record, whole_number
from tripleo_actions.plan.topology import named_list

PRIMARY = "primary"

_words = list_of(shapes.word)
_memberships = map_of(record({"subnet": shapes.word}))


def _parse_networks(value: Any, at: Location, findings: Findings) -> Any:
    if isinstance(value, dict):
        return _memberships(value, at, findings)
    if value and not isinstance(value, list):
        return findings.unfit(at, value, "a list of network names, or a map of them")
    return _words(value, at, findings)


_LESSER_FIELDS = {
    "description": shapes.text,
    "HostnameFormatDefault": shapes.text,
    "FlavorDefault": shapes.text,
    "ImageDefault": shapes.text,
    "RoleParametersDefault": map_of(shapes.anything),
    "tags": _words,
    "networks_skip_config": _words,
    "default_route_networks": _words,
    "upgrade_batch_size": whole_number(0),
    "disable_constraints": shapes.boolean,
    "disable_upgrade_deployment": shapes.boolean,
    "uses_deprecated_params": shapes.boolean,
    "rhsm_enforce": shapes.boolean,
}
_ROLE = record(
    {
        "name": named_list.name,
        "CountDefault": whole_number(0),
        "ServicesDefault": _words,
        "networks": _parse_networks,
        "deprecated_nic_config_name": named_list.name,
        **shapes.make_lenient(_LESSER_FIELDS),
    },
    required=("name",),
)


def _check(roles: Any, findings: Findings) -> None:
    entries = list(shapes.list_members(roles, (), dict))
    named_list.check_unique((((*at, "name"), role.get("name")) for at, role in entries), findings)
    for at, role in entries:
        if isinstance(role.get("networks"), list):
            _check_repeats(role["networks"], (*at, "networks"), findings)
    tags = [tag for at, role in entries for tag in shapes.list_members(role.get("tags"), (*at, "tags"), str)]
    if entries and not any(tag == PRIMARY for _, tag in tags):
        near = next((at for at, tag in tags if tag.lower() == PRIMARY), None)
        advice = "tags are lower case" if near else "add it to the tags of one"
        message = f"no role is tagged {PRIMARY!r}, so TripleO takes the first: {advice}"
        findings.tolerate(near or (*entries[0][0], "tags"), message, of_file=True)


def _check_repeats(networks: list[Any], at: Location, findings: Findings) -> None:
    seen = set()
    for where, network in shapes.list_members(networks, at, str):
        if network in seen:
            findings.warn(where, f"the role names {network!r} twice")
        seen.add(network)


ROLES = named_list.NamedList("role", list_of(_ROLE), _check)
