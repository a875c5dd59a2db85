"""Checks one template for many agents, before any of them is sent a plan."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan import building
from overcloud_pack.errors import InvalidInput, Problem, suggestion
from overcloud_pack.yaml_io import Document

MAX_AGENTS = 500

# All outcomes go into one Mistral output.
_RESULTS_BYTES = 500_000


def check(
    agents: Sequence[str],
    template: Document,
    resources: building.Resources,
    shared: Mapping[str, Any],
    own: Mapping[str, Mapping[str, Any]],
) -> dict[str, Any]:
    """Return what the `call` of each agent needs."""
    _check_names(agents, own)
    for_shared = building.check(template, resources, shared) if set(agents) - set(own) else []
    affected: dict[Problem, list[str]] = {}
    for agent in agents:
        problems = (
            building.check(template, resources, {**shared, **own[agent]}) if agent in own else for_shared
        )
        for problem in problems:
            affected.setdefault(problem, []).append(agent)
    if affected:
        raise InvalidExecutionPlan(
            "The template cannot be prepared",
            (
                problem if len(names) == len(agents) else _for_agents(problem, names)
                for problem, names in affected.items()
            ),
        )
    return {
        "agents": agents,
        "parameters": shared,
        "agent_parameters": own,
        "max_result_bytes": _RESULTS_BYTES // max(len(agents), 1),
    }


def _for_agents(problem: Problem, names: Sequence[str]) -> Problem:
    return replace(problem, message=f"{problem.message}, for {', '.join(names)}")


def _check_names(agents: Sequence[str], own: Mapping[str, Any]) -> None:
    twice = [name for name, count in Counter(agents).items() if count > 1]
    problems = [Problem(f"{name} is listed twice", field="agents") for name in twice]
    problems += [
        Problem(f"{name} is not in agents{suggestion(name, agents)}", field="agent_parameters")
        for name in own
        if name not in agents
    ]
    if problems:
        raise InvalidInput("Invalid input", problems)
