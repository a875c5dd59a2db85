"""system.yaml: several plans, and the stages that they run in."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, InvalidInput, LimitExceeded, NotFound, Problem, suggest_name
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.files import Files
from tripleo_actions.plan.inputs import Reference, References
from tripleo_actions.plan.policy import Policy

FILE = "system.yaml"
MOST_PLANS = 200
_SUFFIX = ".tar.gz"
_STAGE = "{stage}"

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9-]{0,59}$")]
Values = Annotated[dict[str, Any], BeforeValidator(lambda given: given or {})]


class _Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, given: Any) -> Any:
        if not isinstance(given := {} if given is None else given, dict):
            raise ValueError("must be a map")
        folded = {str(key).strip().lower(): value for key, value in given.items()}
        if len(folded) < len(given):
            raise ValueError("has a key twice, in different letter case")
        known = cls.model_fields
        if unknown := [f"{key!r}{suggest_name(key, known)}" for key in folded if key not in known]:
            raise ValueError(f"unknown key {', '.join(unknown)}")
        return {key: value for key, value in folded.items() if value not in (None, "")}


def _parse_paths(given: Any) -> Any:
    return [path for path in given if path not in (None, "")] if isinstance(given, list) else [given]


class Member(_Section):
    """A plan, by the keys of a push. Paths start at this file, and {stage} in one is the stage's name."""

    dir: str | None = None
    template: str | None = None
    roles: str | None = None
    networks: str | None = None
    environments: Annotated[list[str], BeforeValidator(_parse_paths)] = []
    parameters: Values = {}
    inputs: References = {}

    @model_validator(mode="after")
    def _require_files(self) -> "Member":
        if not (self.dir or self.template):
            raise ValueError("needs `dir` or `template`")
        return self


class Stage(_Section):
    policy: Policy | None = None
    """For each of its plans."""
    parameters: dict[Name, Values] = {}
    """By plan."""


class System(_Section):
    """Several plans, and the stages that they run in. Each plan is named NAME-STAGE-PLAN."""

    name: Name
    plans: dict[Name, Member] = Field(min_length=1)
    stages: dict[Name, Stage] = Field(min_length=1)


@dataclass(frozen=True)
class StagedPlan:
    """One plan of one stage, with its paths and values filled in."""

    short_name: str
    name: str
    member: Member
    settings: dict[str, Any]


@dataclass(frozen=True)
class SystemFile:
    document: yaml_io.Document
    system: System
    order: list[str]

    def find_stage(self, typed: str) -> str:
        stages = self.system.stages
        if found := next((name for name in stages if name.lower() == typed.strip().lower()), None):
            return found
        raise NotFound(
            f"The system has no stage {typed}{suggest_name(typed, stages)}. It has: {', '.join(stages)}."
        )

    def list_plans(self, stage: str) -> Iterator[StagedPlan]:
        prefix, chosen = f"{self.system.name}-{stage}", self.system.stages[stage]
        for name in self.order:
            member = self.system.plans[name]
            paths = {
                key: path.replace(_STAGE, stage)
                for key in ("dir", "template", "roles", "networks")
                if (path := getattr(member, key))
            }
            filled = {
                **paths,
                "environments": [path.replace(_STAGE, stage) for path in member.environments],
                "parameters": member.parameters | chosen.parameters.get(name, {}),
            }
            references = {
                key: (
                    reference.point_to(f"{prefix}-{reference.plan}")
                    if reference.plan in self.system.plans
                    else reference
                ).model_dump(exclude_none=True)
                for key, reference in member.inputs.items()
            }
            policy = {"policy": chosen.policy.model_dump(exclude_defaults=True)} if chosen.policy else {}
            yield StagedPlan(
                name, f"{prefix}-{name}", member.model_copy(update=filled), {"inputs": references, **policy}
            )

    def locate(self, *location: str, message: str) -> Problem:
        return self.document.problem(location, message)


def parse(content: bytes, path: str) -> SystemFile:
    document = yaml_io.parse(content, path)
    listed = document.data.get("plans") if isinstance(document.data, dict) else None
    if isinstance(listed, dict) and len(listed) > MOST_PLANS:
        raise LimitExceeded(f"{path} has {len(listed)} plans, and a system may have {MOST_PLANS}.")
    try:
        system = System.model_validate(document.data)
    except ValidationError as error:
        raise InvalidFile("The system is not valid", document.problems(error)) from None
    problems, order = list(_find_faults(document, system)), list[str]()
    needs = {
        name: [ref.plan for ref in member.inputs.values() if ref.plan in system.plans]
        for name, member in system.plans.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        user, source, *_ = circle = error.args[1][::-1]
        name = next(key for key, reference in system.plans[user].inputs.items() if reference.plan == source)
        problems.append(
            document.problem(("plans", user, "inputs", name), f"makes a cycle: {' uses '.join(circle)}")
        )
    if problems:
        raise InvalidFile("The system is not valid", problems)
    return SystemFile(document, system, order)


def _find_faults(document: yaml_io.Document, system: System) -> Iterator[Problem]:
    for name, member in system.plans.items():
        for key, reference in member.inputs.items():
            if fault := _judge_source(system, reference):
                yield document.problem(("plans", name, "inputs", key), fault)
    for name, stage in system.stages.items():
        for plan in stage.parameters.keys() - system.plans.keys():
            yield document.problem(
                ("stages", name, "parameters", plan),
                f"the system has no such plan{suggest_name(plan, system.plans)}",
            )
    # Heat does not tell names apart by their letter case.
    seen: set[str] = set()
    for full_name, stage_name, plan in (
        (f"{stage}-{plan}".lower(), stage, plan) for stage in system.stages for plan in system.plans
    ):
        if full_name in seen:
            yield document.problem(
                ("plans", plan), f"in stage {stage_name}, it would have another plan's name"
            )
        seen.add(full_name)


def _judge_source(system: System, reference: Reference) -> str | None:
    """A name that is none of the system's is another plan of the project, unless it looks misspelt."""
    if reference.plan in system.plans or "-" in reference.plan:
        return None
    hint = suggest_name(reference.plan, system.plans)
    return f"the system has no plan {reference.plan}{hint}" if hint else None


def bundle(plans: Mapping[str, Files]) -> bytes:
    """What a system's workflows take as their source."""
    return archive.pack({f"{name}{_SUFFIX}": archive.pack(files) for name, files in plans.items()})


def list_bundled(files: Files) -> list[str]:
    names = [path.removesuffix(_SUFFIX) for path in files]
    if not names or not all(
        f"{name}{_SUFFIX}" in files and re.fullmatch("[A-Za-z0-9-]{1,200}", name) for name in names
    ):
        raise InvalidInput(f"A system's source holds only a PLAN{_SUFFIX} for each plan.")
    if len(names) > MOST_PLANS:
        raise LimitExceeded(f"A system may have {MOST_PLANS} plans, and this has {len(names)}.")
    return names


def unbundle(files: Files, name: str) -> Files:
    return archive.unpack(files[f"{name}{_SUFFIX}"])
