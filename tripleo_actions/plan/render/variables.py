"""The roles and networks as TripleO hands them to templates."""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tripleo_actions.plan.files import Files

Entry = Mapping[str, Any]

_ROOT_SOURCE = "overcloud.j2.yaml"
_TEMPLATE_VERSION = re.compile(rb"^(?:\xef\xbb\xbf)?heat_template_version: *['\"]?([\w-]+)", re.MULTILINE)
_QUEENS = (b"queens", b"2018-03-02")
_WALLABY = (b"wallaby", b"2021-04-16")
_TAGS_BY_NAME_PREFIX = {
    "compute": ("Compute", "HciCeph", "DistributedCompute"),
    "ceph": ("Ceph",),
    "ovsdpdk": ("ComputeOvsDpdk",),
    "storage": ("ObjectStorage", "BlockStorage", "Ceph"),
}


@dataclass(frozen=True)
class Variables:
    roles: list[dict[str, Any]]
    networks: list[dict[str, Any]]
    is_queens: bool


def prepare(files: Files, roles: Sequence[Entry], networks: Sequence[Entry]) -> Variables:
    """A tree shows its release only by the Heat version of its root template."""
    declared = _TEMPLATE_VERSION.search(files.get(_ROOT_SOURCE, b""))
    version = declared[1] if declared else None
    prepared_roles = [dict(role) for role in copy.deepcopy(roles)]
    if version in _WALLABY:
        for role in prepared_roles:
            _add_implied_tags(role)
    indexed = [{**network, "idx": index} for index, network in enumerate(networks)]
    named = [add_name_lower(network) if is_enabled(network) else network for network in indexed]
    return Variables(prepared_roles, named, version in _QUEENS)


def is_enabled(network: Entry) -> bool:
    return network.get("enabled") is not False


def add_name_lower(network: Entry) -> dict[str, Any]:
    return {**network, "name_lower": network.get("name_lower") or network["name"].lower()}


def _add_implied_tags(role: dict[str, Any]) -> None:
    tags = role["tags"] = role.get("tags") or []
    for tag, prefixes in _TAGS_BY_NAME_PREFIX.items():
        if role["name"].startswith(prefixes) and isinstance(tags, list) and tag not in tags:
            tags.append(tag)
