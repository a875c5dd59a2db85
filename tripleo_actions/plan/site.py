"""A site's choices: the root template, roles, networks and environments that go on top of a base tree."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from typing_extensions import Self

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidInput, Problem, UnsupportedFormat, suggestion
from tripleo_actions.errors import InvalidArchive
from tripleo_actions.plan import environment
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Files, Plan

FOLDER = "site/"
REQUEST_FILE = ".overcloud-pack-request.yaml"
# The key of plan-environment.yaml that says which file the roles and the networks were taken from.
TAKEN_FROM = "taken_from"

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
    absent: list[str] = []
    """Files that are referred to and that the sender lacks, so that no older copy stands in for them."""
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
        return yaml_io.dump(self.model_dump())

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


def digest_of(files: Files, request: Request) -> str:
    """Names an upload by all that decides its effect. The git commit is only recorded."""
    contents = {path: hashlib.sha256(content).hexdigest() for path, content in sorted(files.items())}
    choices = request.model_dump(exclude={"commit", "dirty"})
    return hashlib.sha256(json.dumps([contents, repr(choices)]).encode()).hexdigest()


def with_choices(plan: Plan, request: Request) -> Plan:
    """The chosen environments go last, in their order. Values are the caller's to set."""
    _require(plan, request)
    plan = plan.changed({meta: plan[path] for meta, path in request.meta_files.items()})
    sections: dict[str, Any] = {}
    if request.template:
        sections["template"] = request.template
    if request.environments:
        others = [
            each for each in environment.load(plan).entries if each.get("path") not in request.environments
        ]
        sections["environments"] = others + [{"path": path} for path in request.environments]
    if request.meta_files:
        sections[TAKEN_FROM] = taken_from(plan) | request.meta_files
    return environment.updated(plan, **sections)


def taken_from(plan: Plan) -> dict[str, str]:
    """For each of the roles and the networks that the site supplies, the file that it was taken from."""
    settings = environment.load_if_valid(plan)
    recorded = (settings.model_extra or {}).get(TAKEN_FROM) if settings else None
    if not isinstance(recorded, dict):
        return {}
    return {
        meta: str(recorded[meta]) for meta in (ROLES_DATA, NETWORK_DATA) if recorded.get(meta, meta) != meta
    }


def files_of(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if path.startswith(FOLDER)}


def _require(plan: Plan, request: Request) -> None:
    """Environments are checked once the templates are generated."""
    missing = [path for path in request.meta_files.values() if path not in plan]
    if request.template and not environment.provides(plan, request.template):
        missing.append(request.template)
    if missing:
        problems = [Problem(f"is not among the files{suggestion(path, plan)}", path) for path in missing]
        raise InvalidInput("A chosen file does not exist", problems)
