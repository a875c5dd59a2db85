"""Read and edit a plan's networks. An edit returns the new content of the network file."""

from tripleo_actions.plan.files import NETWORK_DATA, Files
from tripleo_actions.plan.network_rules import NETWORKS
from tripleo_actions.plan.reading import Entry


def load(files: Files, path: str = NETWORK_DATA) -> list[Entry]:
    """A fresh copy of the networks, as a clean file would hold them."""
    return NETWORKS.load(files, path)


def available(files: Files) -> list[Entry]:
    """The networks of `networks/*.yaml`."""
    return NETWORKS.available(files)


def update(files: Files, networks: list[Entry], replace_all: bool, path: str = NETWORK_DATA) -> bytes:
    return NETWORKS.update(files, networks, replace_all, path)


def delete(files: Files, names: list[str], path: str = NETWORK_DATA) -> bytes:
    return NETWORKS.delete(files, names, path)
