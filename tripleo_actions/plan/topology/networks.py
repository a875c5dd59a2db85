"""Read and edit a plan's networks. An edit returns the new content of the network file."""

from collections.abc import Sequence

from tripleo_actions.plan.files import NETWORK_DATA, Files
from tripleo_actions.plan.meta.reading import Entry
from tripleo_actions.plan.topology.network_rules import NETWORKS


def load(files: Files, path: str = NETWORK_DATA) -> list[Entry]:
    """A fresh copy of the networks, as a clean file would hold them."""
    return NETWORKS.load(files, path)


def available(files: Files) -> list[Entry]:
    """The networks of `networks/*.yaml`."""
    return NETWORKS.available(files)


def update(
    files: Files, networks: Sequence[Entry | str], replace_all: bool, path: str = NETWORK_DATA
) -> bytes:
    """A name, or an entry with nothing but a name, stands for the plan's network or the available one."""
    names = [_only_name(each) for each in networks]
    known = {}
    if any(names):
        broken = replace_all and not NETWORKS.read(files, path).is_named_list()
        known = {} if broken else {each["name"]: each for each in load(files, path)}
        if any(name and name not in known for name in names):
            known = {each["name"]: each for each in available(files)} | known
        NETWORKS.require((each.strip() for each in networks if isinstance(each, str)), list(known), path)
    entries = [known.get(name, each) for name, each in zip(names, networks, strict=True)]
    return NETWORKS.update(files, [each for each in entries if isinstance(each, dict)], replace_all, path)


def delete(files: Files, names: list[str], path: str = NETWORK_DATA) -> bytes:
    return NETWORKS.delete(files, names, path)


def _only_name(network: Entry | str) -> str | None:
    name = network["name"] if isinstance(network, dict) and network.keys() == {"name"} else network
    return name.strip() if isinstance(name, str) else None
