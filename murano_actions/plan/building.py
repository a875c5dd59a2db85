"""Builds an execution plan from a template and its resources, as Murano's engine does."""

import base64
import io
import re
import time
import uuid
from collections.abc import Callable, Collection, Mapping
from typing import Any

from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan import checks
from murano_actions.plan.binding import Binder
from murano_actions.plan.checks import Fault, Location, Plan
from overcloud_pack import yaml_io
from overcloud_pack.errors import Problem
from overcloud_pack.yaml_io import Document

# Takes a path inside the package's Resources folder. A missing file is None.
Resources = Callable[[str], bytes | None]

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://[^/?#]")


def parse(content: bytes | str, file: str) -> Document:
    """Read a template or a plan. As in Murano, the last of two equal keys wins."""
    return yaml_io.parse(content, file, unique_keys=False)


def prepare(template: Document, resources: Resources, parameters: Mapping[str, Any] | None) -> Plan:
    """Bind the template and embed its files. With None for `parameters`, it is taken as bound already."""
    plan, problems = _build(template, resources, parameters, later=())
    if problems:
        raise InvalidExecutionPlan("The template cannot be prepared", problems)
    return plan


def check(
    template: Document, resources: Resources, parameters: Mapping[str, Any], later: Collection[str] = ()
) -> list[Problem]:
    """What `prepare` would refuse. `later` names the parameters whose values are not known yet."""
    return _build(template, resources, parameters, later)[1]


def make_stamp() -> int:
    return int(time.time() * 10_000)


def _build(
    template: Document, resources: Resources, parameters: Mapping[str, Any] | None, later: Collection[str]
) -> tuple[Plan, list[Problem]]:
    binder = Binder(parameters or {})
    plan = _copy(template.data) if parameters is None else binder.bind(template.data)
    files = _Embedder(resources)
    if isinstance(plan, dict):
        (_build_format_1 if checks.is_format_1(plan) else _build_format_2)(plan, files)
    unknown = {at for at, name in binder.missing.items() if name in later}
    faults = [*binder.faults, *files.faults, *checks.plan_faults(plan)]
    return plan, checks.find_problems(template, (fault for fault in faults if fault[0] not in unknown))


def _copy(value: Any) -> Any:
    """Unlike deepcopy, this parts the values that YAML aliases share."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


def _build_format_1(plan: Plan, files: "_Embedder") -> None:
    scripts = plan.get("Scripts") or []
    if isinstance(scripts, list) and all(isinstance(name, str) for name in scripts):
        plan["Scripts"] = [files.base64(name, ("Scripts", index)) for index, name in enumerate(scripts)]
    plan["Stamp"] = make_stamp()


def _build_format_2(plan: Plan, files: "_Embedder") -> None:
    plan.update(ID=uuid.uuid4().hex, Stamp=make_stamp())
    plan.setdefault("Action", "Execute")
    if plan.get("Files") is None:
        plan["Files"] = {}
    if not isinstance(plan["Files"], dict) or not isinstance(plan.get("Scripts"), dict):
        return
    table = _FileTable(plan, files)
    for name, script in plan["Scripts"].items():
        if not isinstance(script, dict):
            continue
        at = ("Scripts", str(name))
        if script.get("Type") == "Application" and script.get("EntryPoint"):
            script["EntryPoint"] = table.entry_point_id(script["EntryPoint"], (*at, "EntryPoint"))
        if isinstance(script.get("Files"), list):
            listed = [(index, item) for index, item in enumerate(script["Files"]) if item is not None]
            script["Files"] = [table.file_id(item, (*at, "Files", index)) for index, item in listed]


class _Embedder:
    """Reads resources. One that cannot be read is noted in `faults`, and stands in as empty."""

    def __init__(self, resources: Resources) -> None:
        self.faults: list[Fault] = []
        self._resources = resources
        self._bytes = 0

    def base64(self, name: str, at: Location) -> str:
        return base64.b64encode(self._read(name, at)).decode()

    def text(self, name: str, at: Location) -> str:
        try:
            return io.TextIOWrapper(io.BytesIO(self._read(name, at)), encoding="utf-8").read()
        except UnicodeDecodeError:
            self.faults.append((at, f"{name} is not UTF-8 text; write <{name}> to send it as it is"))
            return ""

    def _read(self, name: str, at: Location) -> bytes:
        path = checks.find_resource_path(name)
        content = self._resources(path) if path else None
        if content is None:
            cause = f"the resources have no {path}" if path else f"{name} is outside the resources"
            self.faults.append((at, cause))
            return b""
        self._bytes += len(content)
        if self._bytes > checks.MAX_PLAN_BYTES:
            raise checks.make_size_error()
        return content


class _FileTable:
    """A plan's `Files`, which has one entry for each name."""

    def __init__(self, plan: Plan, embedder: _Embedder) -> None:
        self._files: Plan = plan["Files"]
        self._may_download = checks.read_version(plan) >= checks.WITH_DOWNLOADS
        self._embedder = embedder
        self._faults = embedder.faults
        self._ids = {
            str(file.get("Name")): key for key, file in self._files.items() if isinstance(file, dict)
        }

    def entry_point_id(self, item: Any, at: Location) -> Any:
        if isinstance(item, str) and _URL.match(item):
            self._faults.append((at, "a download is a folder, so it cannot be run; list it under Files"))
        return self.file_id(item, at)

    def file_id(self, item: Any, at: Location) -> Any:
        """The id of `file`, `<file>`, `URL` or `name: any of these`. A bad item comes back as it is."""
        label, source = (
            next(iter(item.items())) if isinstance(item, dict) and len(item) == 1 else (item, item)
        )
        if not (isinstance(label, str) and isinstance(source, str)):
            self._faults.append((at, "must be a file, a <binary file>, a URL, or `name: one of these`"))
            return item
        name = label.rpartition("/")[2] if _URL.match(label) else _strip_brackets(label)
        if name not in self._ids:
            entry = self._entry(source, at)
            if checks.find_resource_path(name) is None:
                self._faults.append((at, f"the name {name} leads outside the plan's folder"))
                return item
            if entry is None:
                return item
            self._ids[name] = uuid.uuid4().hex
            self._files[self._ids[name]] = {"Name": name, **entry}
        return self._ids[name]

    def _entry(self, source: str, at: Location) -> Plan | None:
        if _URL.match(source):
            if self._may_download:
                return {"URL": source, "Type": "Downloadable"}
            self._faults.append((at, "a download needs FormatVersion 2.1.0 or later"))
            return None
        if source != _strip_brackets(source):
            return {"BodyType": "Base64", "Body": self._embedder.base64(_strip_brackets(source), at) + "\n"}
        return {"BodyType": "Text", "Body": self._embedder.text(source, at)}


def _strip_brackets(name: str) -> str:
    return name[1:-1] if name.startswith("<") and name.endswith(">") else name
