"""Which files each source renders to, and with which variables."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem
from tripleo_actions.errors import TemplateError
from tripleo_actions.plan.archives.tree import find_path_fault
from tripleo_actions.plan.files import META_FILES, Files
from tripleo_actions.plan.render.variables import Variables, is_enabled

EXCLUDES = "j2_excludes.yaml"
MAX_OUTPUTS = 20_000

_SOURCE = ".j2.yaml"
_ROLE_SOURCE = ".role.j2.yaml"
_NETWORK_SOURCE = ".network.j2.yaml"
_INCLUDE = ".j2"
_NIC_CONFIG_NAME = "deprecated_nic_config_name"


@dataclass(frozen=True)
class Target:
    source: str
    output: str
    variables: dict[str, Any]
    subject: str = ""
    """The role or network that this output is for, in words."""
    role_as_name: bool = False

    def problem(self, message: str, file: str | None = None, line: int | None = None) -> Problem:
        via = f"included by {self.source}" if file and file != self.source else ""
        context = ", ".join(filter(None, (via, self.subject)))
        return Problem(f"{message} ({context})" if context else message, file or self.source, line)


def list_sources(paths: Iterable[str]) -> list[str]:
    """In the order of rendering. Hidden files are what editors and archivers leave behind."""
    return sorted(path for path in paths if path.endswith(_SOURCE) and "/." not in f"/{path}")


def list_targets(files: Files, variables: Variables) -> list[Target]:
    excluded = _read_excluded(files)
    wanted = (
        target
        for source in list_sources(files)
        for target in _list_all_targets(files, source, variables)
        if not (target.subject and target.output in excluded)
    )
    found = list(islice(wanted, MAX_OUTPUTS + 1))
    if len(found) > MAX_OUTPUTS:
        raise LimitExceeded(f"The sources, roles and networks would generate over {MAX_OUTPUTS} files.")
    if problems := list(_find_clashes(found)):
        raise TemplateError("Templates cannot be generated", problems)
    return found


def _list_all_targets(files: Files, source: str, variables: Variables) -> Iterator[Target]:
    if source.endswith(_ROLE_SOURCE):
        yield from _list_role_targets(source, files[source], variables)
    elif source.endswith(_NETWORK_SOURCE):
        yield from _list_network_targets(source, variables)
    else:
        output = f"{source.removesuffix(_SOURCE)}.yaml"
        yield Target(source, output, {"roles": variables.roles, "networks": variables.networks})


def _list_role_targets(source: str, content: bytes, variables: Variables) -> Iterator[Target]:
    folder, stem = posixpath.split(source.removesuffix(_ROLE_SOURCE))
    role_as_name = b"{{role.name}}" not in content
    for role in variables.roles:
        if "network/config" in folder:
            name = role.get(_NIC_CONFIG_NAME) or f"{role['name'].lower()}.yaml"
        else:
            name = f"{role['name'].lower()}-{stem}.yaml"
        given: dict[str, Any] = {"role": role, "networks": variables.networks}
        if role_as_name and variables.is_queens and role.get("disable_constraints"):
            given["disable_constraints"] = True
        yield Target(source, _name_beside(source, name), given, f"for role {role['name']}", role_as_name)


def _list_network_targets(source: str, variables: Variables) -> Iterator[Target]:
    folder, stem = posixpath.split(source.removesuffix(_NETWORK_SOURCE))
    placeholder = "port" if folder.endswith("ports") else "network"
    for network in filter(is_enabled, variables.networks):
        name = f"{stem.replace(placeholder, str(network['name_lower']))}.yaml"
        yield Target(
            source, _name_beside(source, name), {"network": network}, f"for network {network['name']}"
        )


def _name_beside(source: str, name: str) -> str:
    folder, slash, _ = source.rpartition("/")
    return f"{folder}{slash}{name}"


def _find_clashes(targets: list[Target]) -> Iterator[Problem]:
    taken: dict[str, Target] = {}
    for target in targets:
        output = target.output
        first = taken.setdefault(output, target)
        if fault := find_path_fault(output):
            yield target.problem(f"renders to {output!r}, but {fault}")
        elif output in (*META_FILES, EXCLUDES) or output.endswith((_SOURCE, _INCLUDE)):
            yield target.problem(f"renders to {output}, but a meta file or a source cannot be generated")
        elif first is not target:
            yield target.problem(_describe_shared_path(first, target))


def _describe_shared_path(first: Target, second: Target) -> str:
    message = f"renders to {first.output}, as does {first.source} {first.subject}".rstrip()
    names = [target.variables.get("role", {}).get(_NIC_CONFIG_NAME) for target in (first, second)]
    return f"{message}; see {_NIC_CONFIG_NAME}" if posixpath.basename(first.output) in names else message


def _read_excluded(files: Files) -> set[str]:
    document = yaml_io.parse(files.get(EXCLUDES, b""), EXCLUDES)
    match document.data or {}:
        case {"name": str(path)}:
            paths = [path]
        case {"name": list(listed)} if all(isinstance(path, str | None) for path in listed):
            paths = listed
        case dict(other) if other.get("name") is None:
            paths = []
        case _:
            problem = document.problem(["name"], "must be a list of the paths not to generate")
            raise InvalidFile("Invalid excludes", [problem])
    return {posixpath.normpath(path.strip()) for path in paths if path}
