"""What a plan's environments say, but Heat will not get."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from threading import Lock

from cachetools import LRUCache, cached

from overcloud_pack.errors import PackError, Problem
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.layers import DEFAULTS, PARAMETERS
from tripleo_actions.plan.files import ROLES_DATA, Plan
from tripleo_actions.plan.secrets import precedence
from tripleo_actions.plan.templates.parsing import find_repeated_keys, parse_file

_IF_EMPTY = {ROLES_DATA: "the plan has no roles", "configuration-steps.yaml": "no server is configured"}


def list_warnings(plan: Plan) -> list[Problem]:
    """Raises if an environment is not valid."""
    given = layers.list_environments(plan)
    # A release's generated files repeat keys on purpose, and are not the user's to change.
    files = dict.fromkeys(
        layer.file for layer in given if not layer.part and layer.file not in plan.rendering.outputs
    )
    merged = layers.merge_by_strategy(plan, given)
    unmerged = [
        replace(problem, message=f"{problem.message}. It is treated as if it had no strategy")
        for problem in _list_refusals(plan)
    ]
    return [
        *precedence.list_warnings(plan),
        *(problem for path in files for problem in _list_repeats(plan, path)),
        *unmerged,
        *(given[index].problem(plan, at, message) for index, at, message in merged.warnings),
        *_find_hidden_defaults(plan, given),
        *(
            Problem(f"is empty, so {effect}", path)
            for path, effect in _IF_EMPTY.items()
            if _is_empty(plan, path)
        ),
    ]


def refuse_new_faults(plan: Plan, earlier: Plan | None) -> None:
    """Refuse new strategies that Heat would refuse. Before release 14, TripleO deploys with any."""
    if (rules.TRIPLEO_ROOT in plan and rules.read_rules(plan) == "tripleo") or not (
        found := _list_refusals(plan)
    ):
        return
    had = (
        {(problem.file, problem.field) for problem in _list_refusals(earlier)}
        if earlier and layers.is_readable(earlier)
        else ()
    )
    if new := [problem for problem in found if (problem.file, problem.field) not in had]:
        raise InvalidPlan("The environments cannot be merged", new)


def _is_empty(plan: Plan, path: str) -> bool:
    with suppress(PackError):
        return path in plan and parse_file(plan, path) in (None, "")
    return False


def _list_refusals(plan: Plan) -> list[Problem]:
    given = layers.list_environments(plan)
    return [
        given[index].problem(plan, at, message)
        for index, at, message in layers.merge_by_strategy(plan, given).refusals
    ]


def _find_hidden_defaults(plan: Plan, given: list[layers.Layer]) -> Iterator[Problem]:
    """For the root template, `parameters` wins over `parameter_defaults` whatever the order of the files."""
    earlier: dict[str, str] = {}
    hidden: dict[str, layers.Layer] = {}
    for layer in given:
        hidden |= dict.fromkeys(earlier.keys() & layer.section(DEFAULTS), layer)
        for name in layer.section(PARAMETERS):
            earlier[name] = layer.source
            hidden.pop(name, None)
    for name, layer in sorted(hidden.items(), key=lambda entry: str(entry[0])):
        message = f"does not reach the root template, because {earlier[name]} sets it under `parameters`"
        yield layer.problem(plan, (DEFAULTS, name), message)


@cached(LRUCache(2000), key=lambda plan, path: (path, plan.digest(path)), lock=Lock())
def _list_repeats(plan: Plan, path: str) -> list[Problem]:
    return find_repeated_keys(plan[path], path)
