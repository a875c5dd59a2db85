"""Read and edit a plan's networks. An edit returns the new content of the network file."""

from collections.abc import Sequence

from tripleo_actions.plan.files import NETWORK_DATA, Files
from tripleo_actions.plan.meta.reading import Entry
from tripleo_actions.plan.topology.network_rules import NETWORKS


def load(files: Files, path: str = NETWORK_DATA) -> list[Entry]:
    """A fresh copy of the networks, as a clean file would hold them."""
    return NETWORKS.load(files, path)


def list_available(files: Files) -> list[Entry]:
    """The networks of `networks/*.yaml`."""
    return NETWORKS.available(files)


def update(
    files: Files, networks: Sequence[Entry | str], replace_all: bool, path: str = NETWORK_DATA
) -> bytes:
    """A name, or an entry with nothing but a name, stands for the plan's network or the available one."""
    names = [_get_only_name(network) for network in networks]
    known = {}
    if any(names):
        broken = replace_all and not NETWORKS.read(files, path).is_named_list()
        known = {} if broken else {entry["name"]: entry for entry in load(files, path)}
        if any(name and name not in known for name in names):
            known = {entry["name"]: entry for entry in list_available(files)} | known
        NETWORKS.require(
            (network.strip() for network in networks if isinstance(network, str)), list(known), path
        )
    entries = [known.get(name, entry) for name, entry in zip(names, networks, strict=True)]
    return NETWORKS.update(files, [entry for entry in entries if isinstance(entry, dict)], replace_all, path)


def delete(files: Files, names: list[str], path: str = NETWORK_DATA) -> bytes:
    return NETWORKS.delete(files, names, path)


def _get_only_name(network: Entry | str) -> str | None:
    name = network["name"] if isinstance(network, dict) and network.keys() == {"name"} else network
    return name.strip() if isinstance(name, str) else None
