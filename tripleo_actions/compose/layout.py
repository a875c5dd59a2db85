"""The files of a composed plan: their names, and how they are read and written."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem, UnsupportedFormat
from overcloud_pack.yaml_io import yaml_edit
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan

MASTER = "plan.yaml"
ENVIRONMENT = "environment.yaml"
FORMAT = 1
HOT_VERSION = "2018-08-31"

_MARK = "composition_format"
_SECTIONS = {MASTER: ("parameters", "resources", "outputs"), ENVIRONMENT: ("parameters", "resource_registry")}

Fault = tuple[str, yaml_io.Location, str]
"""A file, a place in it, and what is wrong there."""


def make_empty_plan(name: str, description: str = "") -> Plan:
    master = {"heat_template_version": HOT_VERSION, **({"description": description} if description else {})}
    return Plan(name).changed(
        {
            PLAN_ENVIRONMENT: plan_environment(name, description),
            MASTER: yaml_io.dump(_add_sections(master, MASTER)),
            ENVIRONMENT: yaml_io.dump(_add_sections({}, ENVIRONMENT)),
        }
    )


def plan_environment(name: str, description: str) -> bytes:
    pointers = {"template": MASTER, "environments": [{"path": ENVIRONMENT}]}
    return yaml_io.dump({"version": 1.0, "name": name, "description": description, **pointers, _MARK: FORMAT})


def is_composed(plan: Plan) -> bool:
    """False too while plan-environment.yaml cannot be read, which is reported where it is checked."""
    if MASTER not in plan and ENVIRONMENT not in plan:
        return False
    try:
        settings = yaml_io.load(plan.get(PLAN_ENVIRONMENT, b""), PLAN_ENVIRONMENT)
    except (InvalidFile, LimitExceeded):
        return False
    return isinstance(settings, dict) and _MARK in settings


def require_known_format(plan: Plan) -> None:
    written_in = yaml_io.load(plan[PLAN_ENVIRONMENT], PLAN_ENVIRONMENT)[_MARK]
    if str(written_in) != str(FORMAT):
        raise UnsupportedFormat.of(f"The composition of plan {plan.name}", written_in, FORMAT)


def read(plan: Plan, file: str) -> dict[str, Any]:
    """A copy of the master or the environment to edit, with every section a mapping."""
    if file not in plan:
        raise InvalidPlan("Invalid composed plan", [Problem("the file is missing", file)])
    try:
        data = _copy(_parse_file(plan[file], file))
    except InvalidFile as error:
        raise InvalidPlan("Invalid composed plan", error.problems) from None
    if not isinstance(data, dict):
        raise make_invalid_error(plan, [(file, (), "must be a mapping")])
    data = _add_sections(data, file)
    if wrong := [section for section in _SECTIONS[file] if not _is_section(data[section])]:
        raise make_invalid_error(
            plan, [(file, (section,), "must be a mapping whose keys are text") for section in wrong]
        )
    return data


def write_file(plan: Plan, file: str, data: dict[str, Any]) -> bytes:
    """The file with new data. Only one that was edited by hand needs the slow way that keeps comments."""
    original, content = plan[file], yaml_io.dump(data)
    before = yaml_io.dump(read(plan, file))
    if content == before:
        return original
    return content if original == before else yaml_edit.rewrite(original, data, file)


def make_invalid_error(plan: Plan, faults: Iterable[Fault]) -> InvalidPlan:
    documents: dict[str, yaml_io.Document] = {}
    problems = []
    for file, location, message in faults:
        if file not in documents:
            documents[file] = yaml_io.parse(plan[file], file, unique_keys=False)
        problems.append(documents[file].problem(location, message))
    return InvalidPlan("Invalid composed plan", problems)


def _is_section(section: Any) -> bool:
    return isinstance(section, dict) and all(isinstance(key, str) for key in section)


def _add_sections(data: dict[str, Any], file: str) -> dict[str, Any]:
    return {**data, **{section: {} for section in _SECTIONS[file] if data.get(section) is None}}


# One change reads both files, before and after, several times over.
@lru_cache(maxsize=8)
def _parse_file(content: bytes, file: str) -> Any:
    data = yaml_io.load(content, file)
    return {} if data is None else data


def _copy(node: Any) -> Any:
    """Unlike deepcopy, this parts what YAML aliases have joined."""
    if isinstance(node, dict):
        return {key: _copy(value) for key, value in node.items()}
    return [_copy(item) for item in node] if isinstance(node, list) else node
