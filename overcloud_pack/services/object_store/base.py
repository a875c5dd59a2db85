"""What plans need of a place to keep objects. What is absent is None, and a read sees the newest write."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from overcloud_pack import swift_references
from overcloud_pack.services import locking
from overcloud_pack.services.object_store.objects import Listed, Stored, Upload


class ObjectStore(ABC):
    url: str
    """The base of the file names that Heat gets."""
    public_url: str
    project_id: str

    @property
    @abstractmethod
    def identity(self) -> str:
        """Tells accounts apart, as in a cache's key."""

    @property
    def bulk_keeps_metadata(self) -> bool:
        return True

    @abstractmethod
    def containers(self) -> list[str]: ...

    @abstractmethod
    def container_headers(self, container: str) -> Mapping[str, str] | None: ...

    @abstractmethod
    def put_container(self, container: str, headers: Mapping[str, str] | None = None) -> None:
        """Create the container, or add to its metadata."""

    @abstractmethod
    def remove_container(self, container: str) -> None:
        """Delete it with all that it holds."""

    @abstractmethod
    def listing(self, container: str, prefix: str = "", limit: int | None = None) -> list[Listed] | None:
        """The first `limit` objects, or all of them. It may lag."""

    def listing_ahead(self, container: str) -> AbstractContextManager[None]:
        """A store that is slow to list may start the block's first whole listing of the container now."""
        return nullcontext()

    @abstractmethod
    def get(self, container: str, name: str, max_bytes: int | None = None) -> Stored | None: ...

    @abstractmethod
    def put(
        self, container: str, name: str, content: bytes, headers: Mapping[str, str] | None = None
    ) -> None: ...

    @abstractmethod
    def put_many(self, container: str, uploads: Sequence[Upload]) -> None:
        """Also makes the container if it is missing."""

    @abstractmethod
    def delete_many(self, container: str, names: Sequence[str]) -> None: ...

    def publish(self, container: str, name: str, content: bytes, seconds: int) -> str:
        """Store an object for a while. Returns a URL that needs no login or, failing that, a reference."""
        return self.put_temporary(container, name, content, seconds)

    def put_temporary(self, container: str, name: str, content: bytes, seconds: int) -> str:
        """Store an object for a while. Returns its reference, which serves only those with a login."""
        self.put_container(container)
        self.put(container, name, content, {"X-Delete-After": str(seconds)})
        return self.reference(container, name)

    def reference(self, container: str, name: str) -> str:
        return swift_references.to(container, name)

    @abstractmethod
    def hold_lease(self, subject: str, optional: bool = False) -> AbstractContextManager[None]:
        """Keep other engines from `subject`, or raise Busy. If `optional`, a broken store is no obstacle."""

    @contextmanager
    def hold_lock(self, subject: str, optional: bool = False) -> Iterator[None]:
        """The lease, after taking turns within this Mistral, which is cheaper."""
        with locking.hold_lock(self.project_id, subject), self.hold_lease(subject, optional):
            yield
