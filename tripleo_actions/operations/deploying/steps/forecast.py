"""Which steps a deployment would run on which servers. It changes no record."""

from collections.abc import Collection
from typing import Any

from overcloud_pack.framework.action import Call
from tripleo_actions.configure import expressions, servers
from tripleo_actions.configure.steps import Step
from tripleo_actions.operations.deploying import agents
from tripleo_actions.operations.deploying.agents import Census
from tripleo_actions.operations.deploying.steps import leaving
from tripleo_actions.operations.deploying.steps.inputs import StepInputs
from tripleo_actions.operations.deploying.steps.phases import note_late_replies
from tripleo_actions.plan.files import Plan


def forecast(
    call: Call, plan: Plan, deployed: Plan | None, lost_ids: Collection[str], stack_changes: bool = False
) -> list[dict[str, Any]]:
    """Each step that has work: its `servers`, and those that `maybe` run it.

    They do if the stack's outputs, or an earlier step's results, turn out to differ.
    """
    census = Census(call, plan)
    if not census.wanted and not census.roster.servers:
        return []
    note_late_replies(call, census.roster)
    now, going = leaving.present(census), leaving.going(census, lost_ids)
    found = [
        _entry(step, chosen, [])
        for stage, _ in leaving.stages(census, Census(call, deployed) if deployed else None)
        if (chosen := leaving.chosen(stage, now, going))
        for step in stage.parts
    ]
    members, staying = census.members(now), {server.agent for server in now} - going
    for agent, record in census.roster.servers.items():
        if agent not in staying or record.left or agents.was_replaced(record, members.get(agent)):
            record.start_over()
    changing = {"outputs"} if stack_changes or going or {*census.wanted} - {*now} else set()
    inputs = StepInputs(census, census.wanted, census.roster)
    for stage in census.steps.stages():
        chosen_servers = servers.of_step(stage, census.wanted)
        due = [server.agent for server in inputs.due(stage, chosen_servers)]
        unsure = any(expressions.mention(step.parameters, word) for step in stage.parts for word in changing)
        maybe = [server.agent for server in chosen_servers if server.agent not in due] if unsure else []
        if due or maybe:
            found += [_entry(step, due, maybe) for step in stage.parts]
            changing |= {step.name for step in stage.parts}
    return found


def _entry(step: Step, chosen: list[str], maybe: list[str]) -> dict[str, Any]:
    return {"step": step.name, "when": step.when, "servers": chosen, "maybe": maybe}
