"""What a network file must hold."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_interface, ip_network
from itertools import pairwise
from typing import Any

from tripleo_actions.plan.meta import shapes
from tripleo_actions.plan.meta.reading import Entry
from tripleo_actions.plan.meta.shapes import Findings, Location, list_of, map_of, record, whole_number
from tripleo_actions.plan.topology import named_list

Cidr = IPv4Network | IPv6Network


@dataclass(frozen=True)
class _Family:
    """The keys that describe one range of addresses."""

    cidr: str
    pools: str
    gateway: str
    routes: str


_IPV4 = _Family("ip_subnet", "allocation_pools", "gateway_ip", "routes")
_IPV6 = _Family("ipv6_subnet", "ipv6_allocation_pools", "gateway_ipv6", "routes_ipv6")


def name_lower(network: Entry) -> str:
    return str(network.get("name_lower") or network["name"].lower())


def is_enabled(network: Entry) -> bool:
    return network.get("enabled") is not False


def list_subnet_names(network: Entry) -> list[str]:
    """The network's own addressing is the subnet `<name_lower>_subnet`."""
    subnets = network.get("subnets")
    listed = list(subnets) if isinstance(subnets, dict) else []
    has_own = not listed or _IPV4.cidr in network or _IPV6.cidr in network
    return [f"{name_lower(network)}_subnet", *listed] if has_own else listed


def _parse_address(value: Any, at: Location, findings: Findings) -> Any:
    clean = value.strip() if isinstance(value, str) else value
    if clean is None or clean == "":
        return None
    try:
        ip_address(str(clean))
    except ValueError:
        return findings.unfit(at, value, "an IP address")
    return clean


def _parse_cidr(value: Any, at: Location, findings: Findings) -> Any:
    clean = shapes.word(value, at, findings)
    if not isinstance(clean, str):
        return clean
    try:
        interface = ip_interface(clean)
    except ValueError:
        interface = None
    if interface is None or not clean.partition("/")[2].isdigit():
        return findings.unfit(at, value, "a CIDR such as 192.0.2.0/24 or 2001:db8::/64")
    if interface.ip != interface.network.network_address:
        findings.error(at, f"{clean} has host bits set (did you mean {interface.network}?)")
    return clean


def _parse_subnet(value: Any, at: Location, findings: Findings) -> Any:
    if value and not isinstance(value, dict):
        findings.error(at, "must be a map that describes a subnet; check its indentation")
        return value
    return _SUBNET(value, at, findings)


_pools = list_of(record({"start": _parse_address, "end": _parse_address}))
_routes = list_of(
    record({"destination": _parse_cidr, "nexthop": _parse_address}, required=("destination", "nexthop"))
)
_ADDRESSING = {"vlan": whole_number(1, 4094)} | {
    key: shape
    for family in (_IPV4, _IPV6)
    for key, shape in (
        (family.cidr, _parse_cidr),
        (family.pools, _pools),
        (family.gateway, _parse_address),
        (family.routes, _routes),
    )
}
_SUBNET = record(_ADDRESSING)
_LESSER_FIELDS = {
    "service_net_map_replace": shapes.word,
    "dns_domain": shapes.word,
    "vip": shapes.boolean,
    "ipv6": shapes.boolean,
    "mtu": whole_number(68, 65536),
    "subnets": map_of(_parse_subnet),
    **_ADDRESSING,
}
_NETWORK = record(
    {
        "name": named_list.name,
        "name_lower": named_list.name,
        "compat_name": named_list.name,
        "enabled": shapes.boolean,
        **shapes.make_lenient(_LESSER_FIELDS),
    },
    required=("name",),
)


def _check(networks: Any, findings: Findings) -> None:
    entries = list(shapes.list_members(networks, (), dict))
    _check_names(entries, findings)
    _check_addresses(entries, findings.lenient())


def _check_addresses(entries: list[tuple[Location, Entry]], findings: Findings) -> None:
    cidrs: list[tuple[Cidr, Location]] = []
    vlans: dict[int, Location] = {}
    for at, network in entries:
        for where, subnet in [
            (at, network),
            *shapes.list_members(network.get("subnets"), (*at, "subnets"), dict),
        ]:
            ranges = [_check_family(subnet, where, family, findings) for family in (_IPV4, _IPV6)]
            _check_versions(subnet, where, findings)
            # A disabled network takes no addresses and no VLAN.
            if is_enabled(network):
                cidrs += filter(None, ranges)
                _check_vlan(subnet.get("vlan"), (*where, "vlan"), vlans, findings)
    _check_overlaps(cidrs, findings)


def _check_names(entries: list[tuple[Location, Entry]], findings: Findings) -> None:
    named = [(at, network) for at, network in entries if isinstance(network.get("name"), str)]
    named_list.check_unique((((*at, "name"), network["name"]) for at, network in named), findings)
    # Networks of one name have been reported, and are not compared again.
    distinct = {network["name"].lower(): (at, network) for at, network in reversed(named)}
    in_order = sorted(distinct.values(), key=lambda entry: entry[0])
    named_list.check_unique((((*at, "name_lower"), name_lower(net)) for at, net in in_order), findings)


def _check_vlan(vlan: Any, at: Location, seen: dict[int, Location], findings: Findings) -> None:
    """Routed subnets of one network lie on separate segments, so they may share an id."""
    if not isinstance(vlan, int) or (first := seen.setdefault(vlan, at)) == at:
        return
    if first[0] == at[0]:
        findings.warn(at, f"VLAN {vlan} is already used by this network, {findings.place(first)}")
    else:
        findings.error(at, f"VLAN {vlan} is already used by another network, {findings.place(first)}")


def _check_overlaps(cidrs: list[tuple[Cidr, Location]], findings: Findings) -> None:
    widest = None
    for entry in sorted(cidrs, key=lambda entry: (entry[0].version, entry[0])):
        if widest and entry[0].network_address in widest[0]:
            (earlier, earlier_at), (later, later_at) = sorted((widest, entry), key=cidrs.index)
            findings.error(later_at, f"{later} overlaps {earlier} {findings.place(earlier_at)}")
        else:
            widest = entry


def _check_versions(subnet: Entry, at: Location, findings: Findings) -> None:
    """Templates read one family's keys, so settings under those of the other are lost."""
    for family, other, version in ((_IPV4, _IPV6, 6), (_IPV6, _IPV4, 4)):
        cidr, own = subnet.get(other.cidr), subnet.get(family.cidr)
        if _get_version(cidr) != version or _get_version(own) == version:
            continue
        routes, pools = (
            shapes.list_members(subnet.get(key), at, dict) for key in (family.routes, family.pools)
        )
        found = {(family.routes, other.routes): [route.get("destination") for _, route in routes]}
        # With a range of their own, these are reported as outside it.
        if own is None:
            found[family.pools, other.pools] = [pool.get("start") for _, pool in pools]
            found[family.gateway, other.gateway] = [subnet.get(family.gateway)]
        for (key, right), addresses in found.items():
            if version in map(_get_version, addresses):
                findings.warn(
                    (*at, key), f"is IPv{version}, and is not used with {other.cidr}: write it under {right}"
                )


def _get_version(address: Any) -> int | None:
    return ip_interface(address).version if isinstance(address, str) else None


def _check_family(
    subnet: Entry, at: Location, family: _Family, findings: Findings
) -> tuple[Cidr, Location] | None:
    """Check one range of addresses within itself, and return it."""
    written, cidr_at = subnet.get(family.cidr), (*at, family.cidr)
    cidr = ip_network(written, strict=False) if isinstance(written, str) else None
    # Templates take either version in ip_subnet.
    if cidr and family is _IPV6 and cidr.version != 6:
        findings.error(cidr_at, f"must be an IPv6 range, not {cidr}")
        return None
    gateway, gateway_at = subnet.get(family.gateway), (*at, family.gateway)
    if cause := _describe_outside(gateway, cidr):
        findings.error(gateway_at, cause)
    for first, last, pool_at in _check_pools(subnet.get(family.pools), (*at, family.pools), cidr, findings):
        if isinstance(gateway, str) and first <= _rank_address(gateway) <= last:
            findings.warn(gateway_at, f"{gateway} is inside the pool {findings.place(pool_at)}")
    for route_at, route in shapes.list_members(subnet.get(family.routes), (*at, family.routes), dict):
        if cause := _describe_outside(route.get("nexthop"), cidr):
            findings.warn((*route_at, "nexthop"), cause)
    return (cidr, cidr_at) if cidr else None


def _check_pools(
    pools: Any, at: Location, cidr: Cidr | None, findings: Findings
) -> list[tuple[tuple[int, int], tuple[int, int], Location]]:
    """Return the first and last address of each pool that has them in order."""
    spans = []
    for pool_at, pool in shapes.list_members(pools, at, dict):
        for key in ("start", "end"):
            if key not in pool:
                findings.error((*pool_at, key), f"is required: the pool has no {key}")
            elif cause := _describe_outside(pool[key], cidr):
                findings.error((*pool_at, key), cause)
        start, end = pool.get("start"), pool.get("end")
        if isinstance(start, str) and isinstance(end, str):
            if _rank_address(start) > _rank_address(end):
                findings.error(pool_at, f"the pool is reversed: its start {start} is after its end {end}")
            else:
                spans.append((_rank_address(start), _rank_address(end), pool_at))
    for (_, last, lower_at), (first, _, upper_at) in pairwise(sorted(spans)):
        if first <= last:
            findings.error(upper_at, f"the pool overlaps the one {findings.place(lower_at)}")
    return spans


def _describe_outside(address: Any, cidr: Cidr | None) -> str | None:
    if cidr and isinstance(address, str) and ip_address(address) not in cidr:
        return f"{address} is outside the subnet {cidr}"
    return None


def _rank_address(address: str) -> tuple[int, int]:
    """Orders addresses of both versions."""
    parsed = ip_address(address)
    return parsed.version, int(parsed)


NETWORKS = named_list.NamedList("network", list_of(_NETWORK), _check)
