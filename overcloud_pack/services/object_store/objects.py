"""An object as it is listed, read and written."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime


@dataclass(frozen=True)
class Listed:
    name: str
    etag: str
    size: int


@dataclass(frozen=True)
class Stored:
    content: bytes
    headers: Mapping[str, str]

    @property
    def age(self) -> float:
        """Seconds since it was written, by the store's own clock."""
        read, written = (parsedate_to_datetime(self.headers[name]) for name in ("date", "last-modified"))
        return (read - written).total_seconds()


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    metadata: Mapping[str, str]
    metadata_optional: bool = False
    """Whether it may be stored without its metadata, where that is faster."""

    @property
    def etag(self) -> str:
        return hashlib.md5(self.content, usedforsecurity=False).hexdigest()
