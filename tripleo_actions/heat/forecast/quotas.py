"""Finds a quota that is plainly too small. In doubt the services decide, during the update."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Node
from tripleo_actions.heat.forecast.properties import get_value
from tripleo_actions.heat.forecast.walk import Walk
from tripleo_actions.heat.stacks.real_resources import Entry, RealResources

# Each quota's limit and use, as Nova and Cinder name them.
_LIMITS = {
    "compute": {
        "instances": ("maxTotalInstances", "totalInstancesUsed"),
        "cores": ("maxTotalCores", "totalCoresUsed"),
        "ram": ("maxTotalRAMSize", "totalRAMUsed"),
    },
    "block-storage": {
        "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
        "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
    },
}
_NEUTRON = {
    f"OS::Neutron::{kind}": quota
    for kind, quota in {
        "FloatingIP": "floatingip",
        "Net": "network",
        "Port": "port",
        "Router": "router",
        "SecurityGroup": "security_group",
        "Subnet": "subnet",
    }.items()
}


def check(walk: Walk, real: RealResources) -> Iterator[Problem]:
    needed = _count_needs(walk, real)
    services = {_find_service(quota) for quota in needed}
    project = walk.old.live.stacks.project_id
    paths = {
        service: f"network/quotas/{project}/details" if service == "network" else f"{service}/limits"
        for service in services
    }
    real.side_by_side(real.get, paths.values())
    for quota, amount in sorted(needed.items()):
        service = _find_service(quota)
        with suppress(LookupError):
            limit, used = _limit_and_use(real.get(paths[service]) or {}, service, quota)
            if 0 <= limit < used + amount:
                yield Problem(
                    f"{amount} more are needed, and {used} of {limit} are in use", field=f"quota {quota}"
                )


def _count_needs(walk: Walk, real: RealResources) -> Counter[str]:
    """The growth as if deletions came first, and room for the largest replacement."""
    growth, spare = Counter[str](), Counter[str]()
    for change in walk.found.changes:
        node = walk.verdicts.new.at(change.path) if change.kind != "deleted" else None
        resource = walk.old.live.resources.get(change.path) if change.kind != "added" else None
        wants = _use_of_new(node, real) if node else Counter[str]()
        thing = resource and walk.verdicts.look_up(resource)
        has = _use(walk.verdicts.type_of(resource), thing, real) if resource and thing else Counter[str]()
        if change.kind == "updated" and wants.keys() != has.keys():
            continue
        growth.update(wants)
        if change.effect != "kept":
            growth.subtract(has)
        if change.kind == "replaced" and change.certain:
            spare |= has
    return +(growth + spare if min(growth.values(), default=0) >= 0 else growth)


def _use_of_new(node: Node, real: RealResources) -> Counter[str]:
    if node.type not in (kinds.SERVER, kinds.VOLUME, *_NEUTRON) or "external_id" in node.written:
        return Counter()
    flavor, size = (get_value(node, name) for name in ("flavor", "size"))
    return _use(node.type, {"flavor": {"id": flavor}, "size": size}, real)


def _use(kind: str, thing: Entry, real: RealResources) -> Counter[str]:
    if kind == kinds.SERVER:
        flavor = real.flavor(thing["flavor"].get("id"))
        return Counter(instances=1, **({"cores": flavor["vcpus"], "ram": flavor["ram"]} if flavor else {}))
    if kind == kinds.VOLUME:
        size = str(thing.get("size"))
        return Counter(volumes=1, **({"gigabytes": int(size)} if size.isdecimal() else {}))
    return Counter([_NEUTRON[kind]] if kind in _NEUTRON else [])


def _find_service(quota: str) -> str:
    return next((service for service, quotas in _LIMITS.items() if quota in quotas), "network")


def _limit_and_use(answer: Mapping[str, Any], service: str, quota: str) -> tuple[int, int]:
    if service == "network":
        return answer["quota"][quota]["limit"], answer["quota"][quota]["used"]
    limit, used = (answer["limits"]["absolute"][key] for key in _LIMITS[service][quota])
    return limit, used
