"""A store in a folder of this machine, for a cloud that has no object store.

Each project has one SQLite file there, so that a crash leaves every write whole or undone.
"""

import fcntl
import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from email.utils import formatdate
from http import HTTPStatus
from pathlib import Path

from swiftclient.exceptions import ClientException

from overcloud_pack.config import settings
from overcloud_pack.errors import Busy, LimitExceeded, ServiceUnavailable, UnsupportedFormat
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.objects import Listed, Stored, Upload

FORMAT = 1
_SCHEMA = f"""
create table if not exists containers (name text primary key, headers text not null);
create table if not exists objects (
    container text not null references containers on delete cascade,
    name text not null,
    etag text not null,
    headers text not null,
    written_at real not null,
    expires_at real not null,
    content blob not null,
    primary key (container, name)
);
create index if not exists expiry on objects (expires_at);
pragma user_version = {FORMAT};
"""
_NEVER = float("inf")


class FolderStore(ObjectStore):
    # Heat never fetches these names. They stay the same when the folder moves.
    url = public_url = "https://plans.invalid/v1/folder"

    def __init__(self, folder: Path, project_id: str) -> None:
        self.project_id, self._file = project_id, folder / f"{project_id}.sqlite"
        self._locks = folder / "locks"

    @property
    def identity(self) -> str:
        return str(self._file)

    def containers(self) -> list[str]:
        with self._open() as database:
            return [name for (name,) in database.execute("select name from containers order by name")]

    def container_headers(self, container: str) -> Mapping[str, str] | None:
        with self._open() as database:
            return _read_headers(database, container)

    def put_container(self, container: str, headers: Mapping[str, str] | None = None) -> None:
        with self._open(to_write=True) as database:
            _put_container(database, container, headers or {})

    def remove_container(self, container: str) -> None:
        with self._open(to_write=True) as database:
            database.execute("delete from containers where name = ?", [container])

    def listing(self, container: str, prefix: str = "", limit: int | None = None) -> list[Listed] | None:
        query = (
            "select name, etag, length(content) from objects where container = ?1 and name >= ?2 "
            "and substr(name, 1, length(?2)) = ?2 and expires_at > ?3 order by name limit ?4"
        )
        with self._open() as database:
            if _read_headers(database, container) is None:
                return None
            return [
                Listed(*row) for row in database.execute(query, [container, prefix, time.time(), limit or -1])
            ]

    def get(self, container: str, name: str, max_bytes: int | None = None) -> Stored | None:
        query = (
            "select content, headers, written_at from objects where container = ? and name = ? and "
            "expires_at > ?"
        )
        with self._open() as database:
            if (row := database.execute(query, [container, name, time.time()]).fetchone()) is None:
                return None
        content, headers, written_at = row
        if max_bytes is not None and len(content) > max_bytes:
            raise LimitExceeded(f"{container}/{name} is over the limit of {max_bytes} bytes.")
        return Stored(
            content, {**json.loads(headers), "date": formatdate(), "last-modified": formatdate(written_at)}
        )

    def put(
        self, container: str, name: str, content: bytes, headers: Mapping[str, str] | None = None
    ) -> None:
        with self._open(to_write=True) as database:
            if _read_headers(database, container) is None:
                raise ClientException(f"There is no container {container}", http_status=HTTPStatus.NOT_FOUND)
            _put_object(database, container, Upload(name, content, {}), headers or {})

    def put_many(self, container: str, uploads: Sequence[Upload]) -> None:
        with self._open(to_write=True) as database:
            if uploads:
                _put_container(database, container, {})
            for upload in uploads:
                metadata = {f"x-object-meta-{key}": value for key, value in upload.metadata.items()}
                _put_object(database, container, upload, metadata)

    def delete_many(self, container: str, names: Sequence[str]) -> None:
        with self._open(to_write=True) as database:
            database.executemany(
                "delete from objects where container = ? and name = ?", [(container, name) for name in names]
            )

    @contextmanager
    def hold_lease(self, subject: str, optional: bool = False) -> Iterator[None]:
        """All engines are on this machine, whose kernel frees the lock of one that dies."""
        self._locks.mkdir(mode=0o700, parents=True, exist_ok=True)
        deadline = time.monotonic() + settings.lock_timeout
        with (self._locks / hashlib.sha256(f"{self.project_id} {subject}".encode()).hexdigest()).open(
            "w"
        ) as lock:
            while True:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() > deadline:
                        raise Busy(f"Another engine holds the lock on {subject}.") from None
                    time.sleep(0.05)
            yield

    @contextmanager
    def _open(self, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        try:
            if not self._file.exists():
                # The file holds the plans' passwords.
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file.touch(0o600)
            with closing(sqlite3.connect(self._file, timeout=60, isolation_level=None)) as database:
                if (found := database.execute("pragma user_version").fetchone()[0]) > FORMAT:
                    raise UnsupportedFormat.of(str(self._file), found, FORMAT)
                database.executescript(
                    f"{'' if found else _SCHEMA} pragma foreign_keys = on; pragma secure_delete = on;"
                )
                database.execute("begin immediate" if to_write else "begin")
                if to_write:
                    database.execute("delete from objects where expires_at <= ?", [time.time()])
                yield database
                database.execute("commit")
        except (OSError, sqlite3.Error) as error:
            raise ServiceUnavailable(f"The plans in {self._file} cannot be used: {error}.") from None


def _read_headers(database: sqlite3.Connection, container: str) -> dict[str, str] | None:
    row = database.execute("select headers from containers where name = ?", [container]).fetchone()
    return dict(json.loads(row[0])) if row else None


def _put_container(database: sqlite3.Connection, container: str, headers: Mapping[str, str]) -> None:
    stored = _read_headers(database, container) or {"x-timestamp": str(time.time())}
    merged = {name: value for name, value in (stored | _fold_names(headers)).items() if value}
    database.execute(
        "insert into containers values (?1, ?2) on conflict (name) do update set headers = ?2",
        [container, json.dumps(merged)],
    )


def _put_object(
    database: sqlite3.Connection, container: str, upload: Upload, headers: Mapping[str, str]
) -> None:
    now, kept = time.time(), _fold_names(headers)
    expires_at = float(kept.pop("x-delete-at", now + float(kept.pop("x-delete-after", _NEVER))))
    row = [container, upload.name, upload.etag, json.dumps(kept), now, expires_at, upload.content]
    database.execute("insert or replace into objects values (?, ?, ?, ?, ?, ?, ?)", row)


def _fold_names(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): str(value) for name, value in headers.items()}
