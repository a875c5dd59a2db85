"""What an agent accepts. These are at least as strict as its own checks, which wedge it when they fail."""

import base64
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from murano_actions.errors import InvalidExecutionPlan
from overcloud_pack.errors import LimitExceeded, Problem, suggest_name
from overcloud_pack.yaml_io import Document

# RabbitMQ 4 drops a message over 16 MiB.
MAX_PLAN_BYTES = 12 * 2**20

Plan = dict[str, Any]
Location = tuple[str | int, ...]
Fault = tuple[Location, str]
Version = tuple[int, ...]

WITH_DOWNLOADS: Version = (2, 1, 0)
NEWEST: Version = (2, 2, 0)

_FORMAT_2 = re.compile(r"2(\.(0|[1-9][0-9]{0,5})){2}")
_SCRIPT_TYPES = ("Application", "Chef", "Puppet")
_BERKSHELF_OPTIONS = ("useBerkshelf", "berksfilePath")


def make_size_error() -> LimitExceeded:
    return LimitExceeded(f"The execution plan, with its files, is over the limit of {MAX_PLAN_BYTES} bytes.")


def is_format_1(plan: Plan) -> bool:
    stated = plan.get("FormatVersion")
    return not stated or (isinstance(stated, str) and stated.startswith("1."))


def read_version(plan: Plan) -> Version:
    """The version of a format 2 plan. A wrong one counts as the newest, so that the rest can be checked."""
    stated = plan["FormatVersion"]
    return tuple(map(int, stated.split("."))) if _FORMAT_2.fullmatch(str(stated)) else NEWEST


def find_resource_path(name: str) -> str | None:
    """Where in `Resources` a template's file is, or None if the name leads outside."""
    path = posixpath.normpath(posixpath.join("scripts", name))
    return None if path.startswith(("/", "../")) or path in (".", "..") else path


def find_problems(document: Document, faults: Iterable[Fault]) -> list[Problem]:
    """One problem for each place: its first fault is the cause of the others."""
    first: dict[Location, str] = {}
    for at, message in faults:
        first.setdefault(at, message)
    return [document.problem(at, message) for at, message in first.items()]


def check_plan(document: Document) -> Plan:
    """Return a ready-made plan, or refuse it with every problem."""
    if problems := find_problems(document, plan_faults(document.data)):
        raise InvalidExecutionPlan("The execution plan is invalid", problems)
    return dict(document.data)


def plan_faults(plan: Any) -> Iterator[Fault]:
    if not isinstance(plan, dict):
        yield (), "must be a mapping, with FormatVersion, Body and Scripts"
    elif is_format_1(plan):
        yield from _format_1_faults(plan)
    else:
        yield from _format_2_faults(plan)


def _format_1_faults(plan: Plan) -> Iterator[Fault]:
    scripts, commands = plan.get("Scripts") or [], plan.get("Commands")
    if "Body" in plan or isinstance(scripts, dict):
        misspelt = next((key for key in plan if suggest_name(str(key), ["FormatVersion"])), "FormatVersion")
        yield (str(misspelt),), "a plan with a Body or named Scripts needs `FormatVersion: 2.0.0` or later"
        return
    if not isinstance(scripts, list) or not all(isinstance(script, str) for script in scripts):
        yield ("Scripts",), "must be a list of PowerShell files in format 1"
    if not isinstance(commands, list):
        yield ("Commands",), "a format 1 plan needs a list of commands"
        return
    for index, command in enumerate(commands):
        if not isinstance(command, dict) or not isinstance(command.get("Name"), str):
            yield ("Commands", index), "must be a mapping with a Name"
        else:
            yield from _check_optional_mappings(command, ("Commands", index), "Arguments")


def _format_2_faults(plan: Plan) -> Iterator[Fault]:
    version = read_version(plan)
    if not _FORMAT_2.fullmatch(str(plan["FormatVersion"])) or version > NEWEST:
        yield ("FormatVersion",), f"{plan['FormatVersion']} is not one of 1.0.0, 2.0.0, 2.1.0 and 2.2.0"
    if not isinstance(plan.get("Body"), str) or not plan["Body"].strip():
        yield ("Body",), "must be Python code"
    yield from _check_optional_mappings(plan, (), "Parameters", "Options", "Files")
    files = plan["Files"] if isinstance(plan.get("Files"), dict) else {}
    for file_id, file in files.items():
        yield from _find_file_faults(file, ("Files", str(file_id)), version)
    if not isinstance(plan.get("Scripts"), dict):
        yield ("Scripts",), "must be a mapping of names to scripts; write {} for none"
        return
    for name, script in plan["Scripts"].items():
        at = ("Scripts", str(name))
        if isinstance(script, dict):
            yield from _find_script_faults(script, at, version, files)
            yield from _find_option_faults(script, at, version)
        else:
            yield at, "must be a mapping with Type and EntryPoint"


def _find_script_faults(script: Plan, at: Location, version: Version, files: Plan) -> Iterator[Fault]:
    kind, entry_point = script.get("Type"), script.get("EntryPoint")
    if kind not in _SCRIPT_TYPES:
        yield (*at, "Type"), f"{kind} is not one of {', '.join(_SCRIPT_TYPES)}"
    elif kind != "Application" and version < WITH_DOWNLOADS:
        yield (*at, "Type"), f"{kind} needs FormatVersion 2.1.0 or later"
    if not isinstance(entry_point, str):
        yield (*at, "EntryPoint"), "every script needs one, as text"
    elif kind == "Application" and entry_point not in files:
        yield (*at, "EntryPoint"), f"Files has no {entry_point!r}"
    elif kind in ("Chef", "Puppet") and "::" not in entry_point:
        yield (*at, "EntryPoint"), "must be cookbook::recipe, module::class or module::"
    listed = script.get("Files")
    if not isinstance(listed, list | None):
        yield (*at, "Files"), "must be a list"
        return
    for index, file_id in enumerate(listed or []):
        if not isinstance(file_id, str) or file_id not in files:
            yield (*at, "Files", index), f"Files has no {file_id!r}"


def _find_option_faults(script: Plan, at: Location, version: Version) -> Iterator[Fault]:
    yield from _check_optional_mappings(script, at, "Options")
    options = script.get("Options")
    if isinstance(options, dict) and version >= WITH_DOWNLOADS:
        for option in _BERKSHELF_OPTIONS:
            if option in options and (version < NEWEST or script.get("Type") != "Chef"):
                yield (*at, "Options", option), "needs a Chef script and FormatVersion 2.2.0"


def _find_file_faults(file: Any, at: Location, version: Version) -> Iterator[Fault]:
    if not isinstance(file, dict) or not isinstance(file.get("Name"), str):
        yield at, "must be a mapping with a Name"
    elif find_resource_path(file["Name"]) is None:
        yield (*at, "Name"), "leads outside the plan's folder"
    elif "Type" in file or "URL" in file:
        if version < WITH_DOWNLOADS:
            yield at, "a download needs FormatVersion 2.1.0 or later"
        elif file.get("Type") != "Downloadable" or not isinstance(file.get("URL"), str):
            yield at, "a download needs `Type: Downloadable` and a URL"
    elif file.get("BodyType") not in ("Text", "Base64") or not isinstance(file.get("Body"), str):
        yield at, "needs a Body, and a BodyType of Text or Base64"
    elif file["BodyType"] == "Base64" and not _is_base64(file["Body"]):
        yield (*at, "Body"), "is not Base64"


def _check_optional_mappings(parent: Plan, at: Location, *keys: str) -> Iterator[Fault]:
    for key in keys:
        if not isinstance(parent.get(key), dict | None):
            yield (*at, key), "must be a mapping"


def _is_base64(text: str) -> bool:
    try:
        base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        return False
    return True
