"""The addresses that a change of a port, or of a server's networks, gives up."""

from collections.abc import Collection, Iterator
from typing import Any

from tripleo_actions.heat.forecast.properties import NOT_KNOWN
from tripleo_actions.heat.stacks.real_resources import Entry, RealResources


def find_given_up_by_port(port: Entry, old: Any, new: Any, real: RealResources) -> list[str]:
    """Those that Neutron chose. An address that `fixed_ips` named comes back with the old revision."""
    if new is not NOT_KNOWN and not _list_entries(new):
        # Heat then leaves the addresses alone.
        return []
    named, wanted = {entry.get("ip_address") for entry in _list_entries(old)}, _list_entries(new)
    lost = []
    for address in port.get("fixed_ips") or ():
        keeper = next((entry for entry in wanted if _asks_for(entry, address, "ip_address", real)), None)
        if keeper is not None:
            wanted.remove(keeper)
        elif address["ip_address"] not in named:
            lost.append(address["ip_address"])
    return lost


def list_implicit_ports(
    server_id: str, networks: Any, managed: Collection[str], real: RealResources
) -> list[Entry]:
    """The ports that Heat or Nova made for the server, and delete with it."""
    entries = _list_entries(networks)
    if entries and all(entry.get("port") or entry.get("allocate_network") == "none" for entry in entries):
        return []
    given = list_given_ports(networks)
    return [
        port
        for port in real.list_ports(server_id)
        if port["id"] not in managed and not given & {port["id"], port["name"]}
    ]


def list_given_ports(networks: Any) -> set[str]:
    return {entry["port"] for entry in _list_entries(networks) if entry.get("port")}


def find_detached(server_id: str, ports: set[str], real: RealResources) -> list[str]:
    """Those of these ports, given by name or id, that the server does not have."""
    attached = real.list_ports(server_id) if ports else []
    return sorted(ports - {port[key] for port in attached for key in ("id", "name")})


def find_dropped_by_server(
    ports: list[Entry], old: Any, new: Any, real: RealResources
) -> Iterator[tuple[Entry, bool]]:
    """The implicit ports that `new` no longer asks for, each with whether that is certain."""
    wanted = _list_entries(new)
    for port in ports:
        keeper = next((entry for entry in wanted if _matches(entry, port, real)), None)
        if keeper is None:
            yield port, new is not NOT_KNOWN
            continue
        wanted.remove(keeper)
        # Depending on its release, Heat makes a new port when an entry's other keys change.
        if _list_extras(keeper) not in [_list_extras(entry) for entry in _list_entries(old) or [{}]]:
            yield port, False


def _matches(entry: Entry, port: Entry, real: RealResources) -> bool:
    network = entry.get("network") or entry.get("uuid")
    if entry.get("allocate_network") or entry.get("port") not in (None, "", port["id"], port["name"]):
        return False
    if (
        network
        and network != port["network_id"]
        and not real.is_named("neutron.network", port["network_id"], network)
    ):
        return False
    return any(_asks_for(entry, address, "fixed_ip", real) for address in port["fixed_ips"][:1] or [{}])


def _asks_for(entry: Entry, address: Entry, key: str, real: RealResources) -> bool:
    subnet, has = entry.get("subnet") or entry.get("subnet_id"), address.get("subnet_id")
    in_subnet = not subnet or subnet == has or real.is_named("neutron.subnet", has, subnet)
    return in_subnet and (entry.get(key) or None) in (None, address.get("ip_address"))


def _list_extras(entry: Entry) -> list[Any]:
    return [entry.get(key) or None for key in ("port_extra_properties", "floating_ip", "tag")]


def _list_entries(value: Any) -> list[Entry]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []
