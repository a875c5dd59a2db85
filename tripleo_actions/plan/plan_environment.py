"""plan-environment.yaml: the root template, the chosen environments, parameters and passwords."""

from collections.abc import Mapping
from threading import Lock
from typing import Any, Literal

from cachetools import LRUCache, cached
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator
from typing_extensions import Self

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError, Problem, suggest_name
from overcloud_pack.values import are_same
from overcloud_pack.yaml_io.yaml_edit import rewrite
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Files, Plan
from tripleo_actions.plan.templates.links import plan_path

LEGACY_FILE = "plan-environment.json"
USUAL_REGISTRY = "overcloud-resource-registry-puppet.yaml"

Rules = Literal["heat", "tripleo", "tripleo-14"]

_ROOT_TEMPLATE = "overcloud.yaml"
_QUEENS_DEFAULTS = "environments/docker.yaml"


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("must be a map")
        for key in given:
            if key not in cls.model_fields and str(key).casefold() in cls.model_fields:
                raise ValueError(f"write the key {key!r} in lower case")
        return {str(key): value for key, value in given.items() if value not in (None, "")}


class EnvironmentEntry(_Section):
    """A file of the plan, or an inline environment."""

    path: str | None = None
    data: dict[str, Any] | None = None

    @field_validator("path")
    @classmethod
    def _normalised(cls, path: str) -> str:
        return plan_path(path)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.path is None) == (self.data is None):
            raise ValueError("needs either `path` or `data`")
        return self


class LastPush(_Section):
    """By section, the entries that came with the source's own file, and with flags."""

    files: dict[str, list[str]] = {}
    flags: dict[str, list[str]] = {}
    overridden: dict[str, Any] = {}
    """The pushed values that someone has set otherwise since."""


class PlanEnvironment(_Section):
    template: str = _ROOT_TEMPLATE
    environments: list[EnvironmentEntry] = []
    passwords: dict[str, Any] = {}
    passwords_from_environments: list[str] = []
    passwords_set_by_hand: list[str] = []
    derived_parameters: dict[str, Any] = {}
    parameter_defaults: dict[str, Any] = {}
    resource_registry: dict[str, Any] = {}
    role_tags: list[str] = []
    plan_rules: Rules | None = None
    last_push: LastPush | None = None
    generated_secrets: Any = None
    """Checked in declared_secrets.py, so that a fault there does not make the whole file unreadable."""

    @field_validator("template")
    @classmethod
    def _normalised(cls, path: str) -> str:
        return plan_path(path)

    @field_validator("plan_rules", mode="before")
    @classmethod
    def _any_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("environments", mode="before")
    @classmethod
    def _entries(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        entries = ({"path": entry} if isinstance(entry, str) else entry for entry in given if entry)
        return [entry for entry in entries if entry not in ({"path": None}, {"path": ""}, {"data": None})]

    @property
    def paths(self) -> list[str]:
        return [entry.path for entry in self.environments if entry.path]

    @property
    def entries(self) -> list[dict[str, Any]]:
        return [entry.model_dump(exclude_unset=True) for entry in self.environments]


def load(plan: Plan) -> PlanEnvironment:
    return _load(_write_file(plan))[1]


def load_if_valid(plan: Plan) -> PlanEnvironment | None:
    try:
        return load(plan)
    except PackError:
        return None


def read_document(plan: Plan) -> dict[str, Any]:
    """The file's data as it was written, under the plan's own name."""
    return {**(_load(_write_file(plan))[0].data or {}), "name": plan.name}


def update(plan: Plan, **sections: Any) -> Plan:
    """Replace top-level sections, and leave the rest of the file as it is. None removes one."""
    written = _load(_write_file(plan))[0].data or {}
    kept = {key: value for key, value in sections.items() if value or written.get(key)}
    merged = {**written, **kept}
    if are_same(merged, written):
        return plan
    return replace_document(
        plan, {key: value for key, value in merged.items() if kept.get(key, ...) is not None}
    )


def replace_document(plan: Plan, data: Mapping[str, Any]) -> Plan:
    content = rewrite(plan.get(PLAN_ENVIRONMENT), dict(data), PLAN_ENVIRONMENT)
    return plan.changed({PLAN_ENVIRONMENT: content})


def merge_over(plan: Plan, earlier: PlanEnvironment) -> Plan:
    """Keep the earlier settings that the plan's own file says nothing about."""
    own = load(plan)
    entries = [
        entry
        for entry in earlier.entries
        if not any(are_same(entry, other) for other in own.entries)
        and ("data" in entry or provides(plan, entry["path"]))
    ]
    sections = ("derived_parameters", "parameter_defaults", "resource_registry")
    kept: dict[str, Any] = {name: getattr(earlier, name) | getattr(own, name) for name in sections}
    if own.generated_secrets is None:
        kept["generated_secrets"] = earlier.generated_secrets
    if entries:
        base = _measure_base_length(plan, own, earlier)
        kept["environments"] = own.entries[:base] + entries + own.entries[base:]
    return update(plan, **kept)


def _measure_base_length(plan: Plan, own: PlanEnvironment, earlier: PlanEnvironment) -> int:
    """The plan's own list wins over what is kept, but for a base registry, which is there to override."""
    first = own.entries[0].get("path") if own.entries else None
    if first == USUAL_REGISTRY:
        return 1 + (own.paths[1:2] == [_QUEENS_DEFAULTS])
    return int(earlier.paths[:1] == [first] and b"resource_registry" in plan.get(first or "", b""))


def provide(plan: Plan, is_tripleo: bool = True) -> Plan:
    """Give a tree that has no plan environment the one that it implies."""
    if PLAN_ENVIRONMENT in plan:
        return plan
    if LEGACY_FILE in plan:
        return convert_legacy(plan, yaml_io.load(plan[LEGACY_FILE], LEGACY_FILE), LEGACY_FILE)
    registry = [{"path": USUAL_REGISTRY}] if is_tripleo and provides(plan, USUAL_REGISTRY) else []
    return replace_document(
        plan, {"version": 1.0, "name": plan.name, "template": _ROOT_TEMPLATE, "environments": registry}
    )


def convert_legacy(plan: Plan, variables: Any, source: str) -> Plan:
    """Take in what Ocata kept in a Mistral environment, or exported as JSON."""
    if not isinstance(variables, dict):
        raise InvalidPlan("The plan's configuration is not valid", [Problem("must be a map", source)])
    data = {"version": 1.0, **variables, "name": plan.name}
    # Left in place, the JSON file would pass for the configuration with older tools.
    return replace_document(plan, data).changed({LEGACY_FILE: None})


def check(plan: Plan) -> list[Problem]:
    """Raise if a chosen environment does not exist. Returns warnings."""
    source, settings = _load(_write_file(plan))
    problems = [
        source.problem(
            ("environments", index), f"{entry.path} is not in the plan{suggest_name(entry.path, plan)}"
        )
        for index, entry in enumerate(settings.environments)
        if entry.path and entry.path not in plan
    ]
    if problems:
        raise InvalidPlan("The plan is not valid", problems)
    if settings.template not in plan:
        return [source.problem(("template",), f"the root template {settings.template} is not in the plan")]
    return []


def provides(plan: Files, path: str) -> bool:
    """Whether the file is there, or will be generated from the source of its name."""
    return path in plan or path.removesuffix(".yaml") + ".j2.yaml" in plan


def _write_file(plan: Plan) -> Plan:
    if PLAN_ENVIRONMENT not in plan:
        cure = "run migrate_plan" if LEGACY_FILE in plan else "run migrate_plan or update_deployment_plan"
        raise InvalidPlan("The plan is not complete", [Problem(f"is missing; {cure}", PLAN_ENVIRONMENT)])
    return plan


@cached(LRUCache(32), key=lambda plan: plan.digest(PLAN_ENVIRONMENT), lock=Lock())
def _load(plan: Plan) -> tuple[yaml_io.Document, PlanEnvironment]:
    source = yaml_io.parse(plan[PLAN_ENVIRONMENT], PLAN_ENVIRONMENT)
    try:
        return source, PlanEnvironment.model_validate({} if source.data is None else source.data)
    except ValidationError as error:
        raise InvalidPlan("The plan is not valid", source.problems(error)) from None
