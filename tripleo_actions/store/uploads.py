"""A file that a caller put in Swift for one task, and that goes once the task has used it."""

import re
from dataclasses import dataclass

from overcloud_pack import swift_references
from overcloud_pack.errors import InvalidInput, NotFound, Problem
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.store.names import PLAN_MARKER

CONTAINER = "overcloud-pack.uploads"
MAX_BYTES = 2**20

_RECEIPT_SECONDS = 24 * 3600
_OUR_CONTAINERS = re.compile(r"\.revisions\b|^overcloud-pack\.(?!uploads)|^murano\.agents")


@dataclass(frozen=True)
class Upload:
    swift: ObjectStore
    container: str
    name: str
    task_key: str

    def read(self) -> bytes | None:
        """None if an earlier try of this task has used it."""
        if stored := self.swift.get(self.container, self.name, MAX_BYTES):
            return stored.content
        if self.swift.get(CONTAINER, self._receipt):
            return None
        raise NotFound(
            f"There is no upload {self.container}/{self.name}. Each one is removed once it is used."
        )

    def remove(self, receipt: bool) -> None:
        """A task that left no other trace needs a receipt, or its repeat would miss the upload."""
        if receipt:
            self.swift.put_container(CONTAINER)
            self.swift.put(CONTAINER, self._receipt, b"", {"X-Delete-After": str(_RECEIPT_SECONDS)})
        self.swift.delete_many(self.container, [self.name])

    @property
    def _receipt(self) -> str:
        return f"used/{self.task_key}"


def open_upload(swift: ObjectStore, reference: str, task_key: str) -> Upload:
    """Errors do not quote a wrong reference, since someone may have put the values there."""
    container, name = swift_references.parse(reference) or ("", "")
    if not container:
        fault = "must be swift://<container>/<object>"
    elif PLAN_MARKER in (swift.container_headers(container) or {}) or _OUR_CONTAINERS.search(container):
        fault = (
            f"the object would be removed, so it cannot be in a plan or its history. Upload it to {CONTAINER}"
        )
    else:
        return Upload(swift, container, name, task_key)
    raise InvalidInput("Invalid input", [Problem(fault, field="source_url")])
