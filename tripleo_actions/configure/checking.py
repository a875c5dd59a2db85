"""Finds the faults of a plan's steps when the plan is saved, long before they would run."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from overcloud_pack import queries, template_checks, yaml_io
from overcloud_pack.errors import Problem, suggestion
from tripleo_actions.configure import expressions, steps
from tripleo_actions.configure.steps import RESOURCES, Step
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import environment, layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.parsed import parsed

_LOOKUP = re.compile(r"\$\.(steps|parameters|outputs|server)\.(\w+)\b(?!\s*\()")
_LONGEST_AGENT_NAME = 120


def check(plan: Plan, role_names: Collection[str]) -> None:
    source, declared = steps.read(plan)
    root_path = environment.load(plan).template
    root = parsed(plan, root_path) if root_path in plan else None
    root = root if isinstance(root, dict) else {}
    known = {
        "parameters": {*(root.get("parameters") or ()), *layers.values(plan), "RootStackName"},
        "outputs": {*(root.get("outputs") or ())},
        "server": {"name", "role", "index"},
        "steps": set(),
    }
    problems: list[Problem] = []
    for position, step in enumerate(declared.steps):
        if step:
            problems += _faults(plan, source, position, step, role_names, known)
            known["steps"].add(step.name)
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


def _faults(
    plan: Plan,
    source: yaml_io.Document,
    position: int,
    step: Step,
    role_names: Collection[str],
    known: Mapping[str, Collection[str]],
) -> Iterator[Problem]:
    def problem(message: str, *location: str | int) -> Problem:
        return source.problem(("steps", position, *location), message)

    if step.name in known["steps"]:
        yield problem(f"another step is named {step.name}", "name")
    if step.role not in role_names:
        yield problem(f"the plan has no role {step.role}{suggestion(step.role, role_names)}", "role")
    elif len(plan.name + step.role) > _LONGEST_AGENT_NAME:
        yield problem(
            f"the plan's and the role's names may have {_LONGEST_AGENT_NAME} characters together", "role"
        )
    if RESOURCES + step.template in plan:
        yield from inspect_template(plan, step)[0]
    else:
        resources = (path.removeprefix(RESOURCES) for path in plan if path.startswith(RESOURCES))
        yield problem(f"{RESOURCES} has no {step.template}{suggestion(step.template, resources)}", "template")
    for location, expression in expressions.found_in(step.parameters, ("parameters",)):
        if fault := queries.syntax_fault(expression):
            yield problem(fault, *location)
        for kind, name in _LOOKUP.findall(expression):
            if name not in known[kind]:
                among = "earlier steps" if kind == "steps" else f"$.{kind}"
                yield problem(f"{name} is not in {among}{suggestion(name, known[kind])}", *location)
