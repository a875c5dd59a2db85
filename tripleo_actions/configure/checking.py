"""Finds the faults of a plan's steps when the plan is saved, long before they would run."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from overcloud_pack.agent_interface import template_checks
from overcloud_pack.errors import Problem, suggestion
from overcloud_pack.isolation import queries
from tripleo_actions.configure import expressions, steps
from tripleo_actions.configure.expressions import Location
from tripleo_actions.configure.steps import RESOURCES, Step
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import environment, layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.parsed import parsed

MAX_PROGRAM_BYTES = 8 * 2**20
VARIABLE_NAME = r"[A-Za-z_][A-Za-z0-9_]*"

_Fault = Problem | tuple[Location, str]
_PROGRAM_FOLDERS = (RESOURCES, RESOURCES + "scripts/", RESOURCES + "playbooks/", "")
_LOOKUP = re.compile(r"\$\.(steps|parameters|outputs|servers?)\.(\w+)\b(?!\s*\()")
_LONGEST_AGENT_NAME = 120


def check(plan: Plan, role_names: Collection[str]) -> None:
    source, declared = steps.read(plan)
    root_path = environment.load(plan).template
    root = parsed(plan, root_path) if root_path in plan else None
    root = root if isinstance(root, dict) else {}
    known: dict[str, set[str]] = {
        "parameters": {*(root.get("parameters") or ()), *layers.values(plan), "RootStackName"},
        "outputs": {*(root.get("outputs") or ())},
        "server": {"name", "role", "index", "key"},
        "servers": {*role_names},
        "steps": set(),
    }
    problems: list[Problem] = []
    names: set[str] = set()
    for position, stage in enumerate(declared.steps):
        if stage:
            problems += (
                source.problem(("steps", position, *fault[0]), fault[1])
                if isinstance(fault, tuple)
                else fault
                for fault in _stage_faults(plan, stage, role_names, known, names)
            )
    if problems:
        raise InvalidPlan("The configuration steps are not valid", problems)


def inspect_template(plan: Plan, step: Step) -> tuple[list[Problem], set[str]]:
    """The template's faults, and the plan's files that it is made of."""
    path = RESOURCES + step.template
    used = {path}

    def read(name: str) -> bytes | None:
        resource = RESOURCES + posixpath.normpath(name)
        used.add(resource)
        return plan.get(resource)

    found = (
        problem
        for each in template_checks.checks()
        for problem in each(plan[path], path, read, step.parameters)
    )
    return [replace(problem, message=f"{problem.message}, in step {step.name}") for problem in found], used


def files_of(plan: Plan, step: Step) -> set[str]:
    """The plan's files that a step is made of."""
    if step.template:
        return inspect_template(plan, step)[1]
    path = program_path(plan, step.script or step.playbook)
    if path and step.playbook:
        return {each for each in plan if each.startswith(posixpath.dirname(path) + "/")}
    return {path} if path else set()


def program_path(plan: Plan, name: str) -> str | None:
    """Where a script or a playbook is. Nothing outside Resources is sent to a server."""
    paths = (posixpath.normpath(folder + name) for folder in _PROGRAM_FOLDERS)
    return next((path for path in paths if path.startswith(RESOURCES) and path in plan), None)


def _stage_faults(
    plan: Plan, stage: Step, role_names: Collection[str], known: dict[str, set[str]], names: set[str]
) -> Iterator[_Fault]:
    if not stage.role:
        yield ("role",), "a role is required"
    elif stage.role not in role_names:
        yield ("role",), f"the plan has no role {stage.role}{suggestion(stage.role, role_names)}"
    elif len(plan.name + stage.role) > _LONGEST_AGENT_NAME:
        yield ("role",), f"the plan's and the role's names may have {_LONGEST_AGENT_NAME} characters together"
    inner: list[Location] = [("steps", index) for index, step in enumerate(stage.steps) if step]
    for at, step in [((), stage), *zip(inner, stage.parts, strict=False)]:
        if step.name in names:
            yield (*at, "name"), f"another step is named {step.name}"
        names.add(step.name)
        if not step.steps:
            for fault in (*_work_faults(plan, step), *_expression_faults(step, known)):
                yield ((*at, *fault[0]), fault[1]) if isinstance(fault, tuple) else fault
            known["steps"].add(step.name)
    if stage.when == "leaving":
        known["steps"] -= {step.name for step in stage.parts}


def _work_faults(plan: Plan, step: Step) -> Iterator[_Fault]:
    name = getattr(step, step.kind)
    if step.command:
        if re.search(r"<%.*\$\..*%>", step.command):
            yield ("command",), 'expressions are not evaluated here; use a parameter, and read it as "$name"'
    elif not (RESOURCES + name in plan if step.template else program_path(plan, name)):
        resources = (path.removeprefix(RESOURCES) for path in plan if path.startswith(RESOURCES))
        yield (step.kind,), f"{RESOURCES} has no {name}{suggestion(name, resources)}"
    elif step.template:
        yield from inspect_template(plan, step)[0]
    elif sum(plan.blobs[path].size for path in files_of(plan, step)) > MAX_PROGRAM_BYTES:
        yield (step.kind,), f"with the files beside it, it may have {MAX_PROGRAM_BYTES} bytes at most"
    for key in () if step.template else step.parameters:
        if not re.fullmatch(VARIABLE_NAME, key):
            yield ("parameters", key), "a variable's name has letters, digits and underscores"


def _expression_faults(step: Step, known: Mapping[str, Collection[str]]) -> Iterator[_Fault]:
    for location, expression in expressions.found_in(step.parameters, ("parameters",)):
        if fault := queries.syntax_fault(expression):
            yield location, fault
        for kind, name in _LOOKUP.findall(expression):
            if name not in known[kind]:
                among = "earlier steps" if kind == "steps" else f"$.{kind}"
                yield location, f"{name} is not in {among}{suggestion(name, known[kind])}"
