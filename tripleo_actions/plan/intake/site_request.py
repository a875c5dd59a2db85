"""What a push asks for beside its files. The command line loads this, so it imports little."""

import hashlib
import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from typing_extensions import Self

from overcloud_pack import yaml_io
from overcloud_pack.errors import UnsupportedFormat
from tripleo_actions.errors import InvalidArchive
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Files

FOLDER = "site/"
REQUEST_FILE = ".overcloud-pack-request.yaml"

_FORMAT = 1


class Request(BaseModel):
    """What to do with a source's files. Paths are the plan's.

    A workflow takes the choices as inputs. The command line puts them into the archive instead, so that
    no value shows in an execution's input.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: int = _FORMAT
    template: str | None = None
    roles_file: str | None = None
    networks_file: str | None = None
    environments: list[str] = []
    parameters: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    """Sections of plan-environment.yaml that a system gives its plan: `inputs` and `policy`."""
    absent: list[str] = []
    """Files that are referred to and that the sender lacks, so that no older copy stands in for them."""
    mode: Literal["replace", "keep", "edit"] | None = None
    """What an earlier push brought and this one lacks leaves, or is kept. `edit` is for a pulled folder."""
    stripped: bool = False
    """Whether the files were pulled without their secrets."""
    edited: list[str] = []
    """The files of a pulled folder that have been changed in it."""
    commit: str | None = None
    dirty: bool | None = None

    @classmethod
    def within(cls, files: Files) -> Self:
        source = yaml_io.parse(files.get(REQUEST_FILE, b"{}"), REQUEST_FILE)
        if isinstance(source.data, dict) and source.data.get("format", _FORMAT) != _FORMAT:
            raise UnsupportedFormat.of("The upload", source.data["format"], _FORMAT)
        try:
            return cls.model_validate(source.data)
        except ValidationError as error:
            raise InvalidArchive("The source is not valid", source.problems(error)) from None

    def dump(self) -> bytes:
        return yaml_io.dump(self.model_dump(exclude=None if self.settings else {"settings"}))

    def under(self, other: "Request") -> Self:
        return self.model_copy(update=other.model_dump(exclude_defaults=True))

    @property
    def meta_files(self) -> dict[str, str]:
        """The file that stands for each of the roles and the networks, if one was chosen."""
        chosen = {ROLES_DATA: self.roles_file, NETWORK_DATA: self.networks_file}
        return {meta: path for meta, path in chosen.items() if path}

    @property
    def paths(self) -> list[str]:
        return [*filter(None, [self.template]), *self.meta_files.values(), *self.environments]

    @property
    def chooses(self) -> bool:
        return bool(self.paths or self.parameters)


def compute_digest(files: Files, request: Request) -> str:
    """Names an upload by all that decides its effect. The git commit is only recorded."""
    contents = {path: hashlib.sha256(content).hexdigest() for path, content in sorted(files.items())}
    choices = request.model_dump(exclude={"commit", "dirty"})
    return hashlib.sha256(json.dumps([contents, repr(choices)]).encode()).hexdigest()
