"""An object as it is listed, read and written."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Listed:
    name: str
    etag: str
    size: int


@dataclass(frozen=True)
class Stored:
    content: bytes
    headers: Mapping[str, str]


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
