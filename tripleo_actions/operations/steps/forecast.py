"""Which steps a deployment would run on which servers. It changes no record."""

from collections.abc import Collection, Sequence
from typing import Any

from overcloud_pack.errors import PackError
from tripleo_actions.configure import expressions
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.operations.steps import leaving, opening
from tripleo_actions.operations.steps.inputs import StepInputs
from tripleo_actions.operations.steps.scope import Scope
from tripleo_actions.operations.steps.server_inventory import Census
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.records.roster import Once


def forecast(
    census: Census, deployed: Plan | None, lost_ids: Collection[str], stack_changes: bool = False
) -> list[dict[str, Any]]:
    """Each step that has work: its `servers`, and those that `maybe` run it.

    They do if the stack's outputs, or an earlier step's results, turn out to differ.
    """
    if not census.wanted and not census.roster.servers:
        return []
    call, roster, wanted = census.call, census.roster, census.wanted
    opening.take_late_replies(call, roster)
    now, going = leaving.present(census), leaving.going(census, lost_ids)
    stages = leaving.stages(census, lambda: Census(call, deployed) if deployed else None, now, going)
    found = [_entry(step, chosen, []) for stage, _, chosen in stages for step in stage.parts]
    for agent in census.unwanted:
        roster.start_over(agent, census.steps.founding)
    opening.forget_stale_steps(roster, lambda: deployed)
    staying = {server for server in now if server.agent not in going}
    renewed = {
        one.agent for one in wanted if one not in staying or opening.is_another_server(census, roster, one)
    }
    assigned = opening.assign(census, roster, wanted, renewed)
    changing = {"outputs"} if stack_changes or going or renewed else set()
    changing |= {"servers", "address", "addresses"} if renewed else set()
    inputs, touched = StepInputs(Scope(census, wanted, roster, assigned), {}), dict[str, set[str]]()
    for stage in census.steps.stages():
        chosen_servers = assigned[stage.name]
        due = [server.agent for server in _due(inputs, stage, chosen_servers)]
        triggers = [name for step in stage.parts for name in step.if_changed]
        unsure = expressions.mention(stage.once or [step.evaluated for step in stage.parts], *changing)
        maybe = [
            server.agent
            for server in chosen_servers
            if server.agent not in due
            and (unsure or any(server.agent in touched.get(name, ()) for name in triggers))
        ]
        for step in stage.parts if due or maybe else ():
            sure = [agent for agent in due if not step.if_changed or step.name in roster.record(agent).owed]
            found.append(_entry(step, sure, [agent for agent in (*due, *maybe) if agent not in sure]))
            changing.add(step.name)
            touched[step.name] = {*due, *maybe}
    return found


def _due(inputs: StepInputs, stage: Step, chosen: Sequence[Server]) -> Sequence[Server]:
    if not (stage.once and chosen):
        return inputs.due(stage, chosen)
    try:
        value = inputs.once_value(stage, chosen[0])
    except PackError as error:
        if error.retryable:
            raise
        return chosen
    once = inputs.scope.roster.once.get(stage.name, Once())
    return [] if value in once.done and value not in once.unsure else chosen


def _entry(step: Step, chosen: list[str], maybe: list[str]) -> dict[str, Any]:
    return {"step": step.name, "when": step.when, "servers": chosen, "maybe": maybe}
