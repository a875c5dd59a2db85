"""A project's roles for composed plans: an index of versions, and one immutable object per content."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, ValidationError

from overcloud_pack.errors import NotFound, suggest_name
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.errors import DamagedCatalogue
from tripleo_actions.compose.membership import find_held_role
from tripleo_actions.compose.provider import Interface
from tripleo_actions.compose.roles import RoleFiles
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.store.records.documents import Documents

FORMAT = 1
# No plan's name has a dot.
CONTAINER = "composition.roles"
INDEX = "index.json"


class _Version(BaseModel):
    digest: str
    task: str


class _Index(BaseModel):
    """Read whole, since a listing may lag. A role's first entry is its version 1."""

    format: int = FORMAT
    roles: dict[str, list[_Version]] = {}


class _Content(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    template: str
    files: dict[str, bytes]


@dataclass(frozen=True)
class Registered:
    version: int
    created: bool


class Catalogue:
    def __init__(self, swift: ObjectStore) -> None:
        self._swift = swift
        self._indexes = Documents(swift, CONTAINER, "", _Index)

    def register(self, name: str, role: RoleFiles, task: str) -> Registered:
        """Add a version, unless the latest has this content. A repeated task gets its first answer."""
        with self._swift.hold_lock("the role catalogue"):
            index = self._index()
            versions = index.roles.setdefault(name, [])
            entry = _Version(digest=role.digest, task=task)
            if entry in versions:
                return Registered(versions.index(entry) + 1, created=True)
            is_new = not versions or versions[-1].digest != role.digest
            # The content goes first, so the index never names one that is absent.
            self._swift.put_container(CONTAINER)
            content = _Content(template=role.template, files=dict(role.files))
            self._swift.put(CONTAINER, _name_object(role.digest), content.model_dump_json().encode())
            if is_new:
                versions.append(entry)
                self._indexes.put(INDEX, index)
            return Registered(len(versions), created=is_new)

    def _get(self, name: str, version: int | None = None) -> tuple[int, RoleFiles]:
        """A version, or the latest, with its number."""
        versions = self._list_versions(self._index(), name)
        number = version or len(versions)
        if number > len(versions):
            raise NotFound(f"Role {name} has no version {number}. Its latest is {len(versions)}.")
        return number, self._content(name, versions[number - 1])

    def fetch_for_plan(self, composition: Composition, name: str, version: int | None) -> RoleFiles:
        """A version, placed for a plan. An imported plan's own copy serves where the catalogue has none."""
        try:
            number, role = self._get(name, version)
        except NotFound:
            if held := find_held_role(composition, name, version):
                return held
            raise
        return role.placed(name, number)

    def interfaces(self, name: str | None = None) -> dict[str, list[Interface]]:
        """What every version offers, of one role or of all."""
        index = self._index()
        return {
            name: [self._content(name, entry).interface for entry in self._list_versions(index, name)]
            for name in ([name] if name else sorted(index.roles))
        }

    def _index(self) -> _Index:
        try:
            return self._indexes.get(INDEX) or _Index()
        except DamagedRecord:
            # The catalogue is no plan's, so no plan's repair mends it.
            raise DamagedCatalogue(
                f"{CONTAINER}/{INDEX} is damaged. Delete it, and register the roles again."
            ) from None

    def _list_versions(self, index: _Index, name: str) -> list[_Version]:
        if name not in index.roles:
            raise NotFound(f"The catalogue has no role {name!r}{suggest_name(name, index.roles)}.")
        return index.roles[name]

    def _content(self, name: str, entry: _Version) -> RoleFiles:
        stored = self._swift.get(CONTAINER, _name_object(entry.digest))
        with suppress(ValidationError):
            content = _Content.model_validate_json(stored.content if stored else b"")
            if (role := RoleFiles(content.template, content.files)).digest == entry.digest:
                return role
        raise DamagedCatalogue(
            f"{CONTAINER}/{_name_object(entry.digest)} was deleted or changed. Register it again as {name}."
        )


def _name_object(digest: str) -> str:
    return f"contents/{digest}.json"
