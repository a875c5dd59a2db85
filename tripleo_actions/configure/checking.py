"""Finds the faults of a plan's steps when the plan is saved, long before they would run."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from overcloud_pack.agent_interface import template_checks
from overcloud_pack.errors import Problem, UnsupportedFormat, suggest_name
from overcloud_pack.isolation import queries
from tripleo_actions.configure import expressions, file_steps, playbooks, steps
from tripleo_actions.configure.expressions import Location
from tripleo_actions.configure.roles import Roles
from tripleo_actions.configure.steps import RESOURCES, STEPS_FILE, Step
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan

MAX_PROGRAM_BYTES = 8 * 2**20
VARIABLE_NAME = r"[A-Za-z_][A-Za-z0-9_]*"

_Fault = Problem | tuple[Location, str]
_PROGRAM_FOLDERS = (RESOURCES, RESOURCES + "scripts/", RESOURCES + "playbooks/", "", RESOURCES + "files/")
_LOOKUP = re.compile(r"\$\.(steps|parameters|outputs|servers?)\.(\w+)\b(?!\s*\()")
_LONGEST_AGENT_NAME = 120


def check(plan: Plan) -> None:
    source, declared = steps.read(plan)
    roles = Roles(plan)
    known: dict[str, set[str]] = {
        "parameters": {*(roles.root.get("parameters") or ()), *layers.read_values(plan), "RootStackName"},
        "outputs": {*(roles.root.get("outputs") or ())},
        "server": {"name", "role", "index", "key", "address", "addresses"},
        "servers": {*roles.names},
        "steps": set(),
    }
    problems: list[Problem] = []
    earlier: dict[str, Step] = {}
    for position, stage in enumerate(declared.steps):
        if stage:
            problems += (
                source.problem(("steps", position, *fault[0]), fault[1])
                if isinstance(fault, tuple)
                else fault
                for fault in _stage_faults(plan, stage, roles, known, earlier)
            )
    if problems:
        raise InvalidPlan("The configuration steps are not valid", problems)


def check_edits(plan: Plan, before: Plan) -> None:
    """What is refused only in files that have just changed, so that stored revisions go on deploying."""
    if STEPS_FILE not in plan:
        return
    source, declared = steps.read(plan)
    steps_changed = plan.digest(STEPS_FILE) != before.digest(STEPS_FILE)
    problems = []
    if steps_changed:
        if declared.version > steps.VERSION:
            raise UnsupportedFormat.of(STEPS_FILE, f"{declared.version:g}", steps.VERSION)
        problems += [
            source.problem(location, "<% has no closing %>")
            for location in expressions.find_unclosed(source.data)
            if {"parameters", "once", "dest"} & {*location}
        ]
    for step in declared.with_rescues:
        used = list_files(plan, step) if step.playbook or step.file else ()
        if used and (steps_changed or any(plan.digest(path) != before.digest(path) for path in used)):
            path = str(find_program_path(plan, step.source))
            problems += (
                file_steps.find_syntax_faults(plan, path) if step.file else playbooks.find_faults(plan, used)
            )
    if problems:
        raise InvalidPlan("The configuration steps are not valid", dict.fromkeys(problems))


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
        for check in template_checks.load_checks()
        for problem in check(plan[path], path, read, step.evaluated)
    )
    return [replace(problem, message=f"{problem.message}, in step {step.name}") for problem in found], used


def list_files(plan: Plan, step: Step) -> set[str]:
    """The plan's files that a step is made of."""
    if step.template:
        return inspect_template(plan, step)[1]
    path = None if step.command else find_program_path(plan, step.source)
    if path and step.playbook:
        return {name for name in plan if name.startswith(posixpath.dirname(path) + "/")}
    return {path} if path else set()


def find_program_path(plan: Plan, name: str) -> str | None:
    """Where a script, a playbook or a file to write is. Nothing outside Resources is sent to a server."""
    paths = (posixpath.normpath(folder + name) for folder in _PROGRAM_FOLDERS)
    return next((path for path in paths if path.startswith(RESOURCES) and path in plan), None)


def _stage_faults(
    plan: Plan, stage: Step, roles: Roles, known: dict[str, set[str]], earlier: dict[str, Step]
) -> Iterator[_Fault]:
    yield from _find_role_faults(plan, ("role",), stage.role, roles)
    yield from _find_expression_faults(stage.once, ("once",), known)
    if expressions.are_mentioned(stage.once, "server"):
        yield ("once",), "once is for the whole role, so it cannot look at $.server"
    inner: list[Location] = [("steps", index) for index, step in enumerate(stage.steps) if step]
    rescues: list[Location] = [("on_failure", index) for index, step in enumerate(stage.on_failure) if step]
    listed = [((), stage), *zip(inner, stage.parts, strict=False), *zip(rescues, stage.rescues, strict=True)]
    for at, step in listed:
        if step.name in earlier:
            yield (*at, "name"), f"another step is named {step.name}"
        if not step.steps:
            faults = [
                *_find_work_faults(plan, step),
                *_find_expression_faults(step.parameters, ("parameters",), known),
                *_find_expression_faults(step.file and step.file.dest, ("file", "dest"), known),
                *(
                    _find_role_faults(plan, ("run_on",), roles.target(step.run_on)[0], roles)
                    if step.run_on
                    else ()
                ),
                *_find_trigger_faults(step, [earlier[name] for name in earlier if name in known["steps"]]),
            ]
            for fault in faults:
                yield ((*at, *fault[0]), fault[1]) if isinstance(fault, tuple) else fault
            known["steps"].add(step.name)
        earlier[step.name] = step
    known["steps"] -= {step.name for step in (*stage.rescues, *(stage.parts * (stage.when == "leaving")))}


def _find_role_faults(plan: Plan, location: Location, role: str, roles: Roles) -> Iterator[_Fault]:
    if not role:
        yield location, "a role is required"
    elif role not in roles.names:
        yield location, f"the plan has no role {role}{suggest_name(role, roles.names)}"
    elif len(plan.name + role) > _LONGEST_AGENT_NAME:
        yield location, f"the plan's and the role's names may have {_LONGEST_AGENT_NAME} characters together"
    elif not re.fullmatch(r"[\w.-]+", role, re.ASCII):
        yield location, "a role with steps has letters, digits, dots, dashes and underscores in its name"


def _find_trigger_faults(step: Step, earlier: list[Step]) -> Iterator[_Fault]:
    """Steps for leaving and for configuring are in different runs."""
    leaves = step.when == "leaving"
    usable = [other.name for other in earlier if (other.role, other.when == "leaving") == (step.role, leaves)]
    for name in step.if_changed:
        if name not in usable:
            yield (
                ("if_changed",),
                f"{name} is no earlier step of role {step.role}{suggest_name(name, usable)}",
            )


def _find_work_faults(plan: Plan, step: Step) -> Iterator[_Fault]:
    name = step.source
    if step.command:
        if re.search(r"<%.*\$\..*%>", step.command):
            yield ("command",), 'expressions are not evaluated here; use a parameter, and read it as "$name"'
    elif not (RESOURCES + name in plan if step.template else find_program_path(plan, name)):
        resources = (path.removeprefix(RESOURCES) for path in plan if path.startswith(RESOURCES))
        yield (step.kind,), f"{RESOURCES} has no {name}{suggest_name(name, resources)}"
    elif step.template:
        yield from inspect_template(plan, step)[0]
    elif sum(plan.blobs[path].size for path in list_files(plan, step)) > MAX_PROGRAM_BYTES:
        yield (step.kind,), f"with the files beside it, it may have {MAX_PROGRAM_BYTES} bytes at most"
    if (
        step.file
        and not step.file.dest.startswith("<%")
        and (fault := file_steps.find_dest_fault(step.file.dest))
    ):
        yield ("file", "dest"), fault
    for key in () if step.template else step.parameters:
        if not re.fullmatch(VARIABLE_NAME, key):
            yield ("parameters", key), "a variable's name has letters, digits and underscores"


def _find_expression_faults(
    data: object, at: Location, known: Mapping[str, Collection[str]]
) -> Iterator[_Fault]:
    for location, expression in expressions.find_expressions(data, at):
        if fault := queries.find_syntax_fault(expression):
            yield location, fault
        for kind, name in _LOOKUP.findall(expression):
            if name not in known[kind]:
                among = "earlier steps" if kind == "steps" else f"$.{kind}"
                yield location, f"{name} is not in {among}{suggest_name(name, known[kind])}"
