"""What the metadata of a plan's container says: that it is a plan, which plan, and its quota."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus

from swiftclient.exceptions import ClientException

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.store import names
from tripleo_actions.store.revisions.manifest import FIRST_LINEAGE

INHERITED = "tripleo-common"

_QUOTAS = {"x-container-meta-quota-bytes": "bytes", "x-container-meta-quota-count": "objects"}


@dataclass
class Container:
    name: str
    headers: Mapping[str, str] | None
    """None while there is no such container."""

    @property
    def is_plan(self) -> bool:
        return self.is_marked and not self.is_being_deleted

    @property
    def is_marked(self) -> bool:
        return bool(self._header(names.PLAN_MARKER))

    @property
    def is_being_deleted(self) -> bool:
        return bool(self._header(names.DELETING_MARKER))

    @property
    def lineage(self) -> str | None:
        """None for a plan that this release has not changed yet."""
        return self._header(names.DESCRIPTION).partition(" ")[0] or None

    @property
    def layout(self) -> str | None:
        return self._header(names.DESCRIPTION).partition(" ")[2] or None

    @property
    def origin(self) -> str:
        return self._header(names.ORIGIN)

    @property
    def is_undescribed(self) -> bool:
        """Whether tripleo-common or release 0.1 marked it, and no later release has changed the plan."""
        return self.is_marked and not self.lineage and not self.origin

    @property
    def stack_id(self) -> str | None:
        return self._header(names.STACK).partition(" ")[0] or None

    @property
    def stack_has_policy(self) -> bool:
        return self._header(names.STACK).endswith(" policy")

    @property
    def quota(self) -> str:
        limits = [f"{self._header(key)} {unit}" for key, unit in _QUOTAS.items() if self._header(key)]
        return f"the quota of container {self.name} ({' and '.join(limits)})" if limits else "Swift's quota"

    def first_lineage(self) -> str:
        """For a plan without a history. Readers get the lineage that its first revision will have."""
        if not self.is_marked:
            return names.make_id()
        return hashlib.sha256(f"{self._header('x-timestamp')} {self.lineage}".encode()).hexdigest()[:12]

    def mark(self, swift: ObjectStore, lineage: str, layout: str) -> None:
        """Create and describe the container, unless it says this already."""
        if not self.is_marked or (self.lineage, self.layout) != (lineage, layout):
            wanted = {names.PLAN_MARKER: "plan", names.DESCRIPTION: f"{lineage} {layout}"}
            if self.is_undescribed and lineage != FIRST_LINEAGE:
                wanted[names.ORIGIN] = INHERITED
            swift.put_container(self.name, wanted)
            self.headers = {**(self.headers or {}), **wanted}

    def note_stack(self, swift: ObjectStore, stack_id: str, has_policy: bool) -> None:
        wanted = f"{stack_id} policy" if has_policy else stack_id
        if self.is_marked and self._header(names.STACK) != wanted:
            swift.put_container(self.name, {names.STACK: wanted})

    def _header(self, key: str) -> str:
        return (self.headers or {}).get(key, "")


def write_if_room(write: Callable[[], object]) -> bool:
    """Whether Swift had room for the write."""
    try:
        write()
    except ClientException as error:
        if error.http_status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise
        return False
    return True
