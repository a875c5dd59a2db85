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
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.records.roster import Once


def forecast_steps(
    inventory: ServerInventory, deployed: Plan | None, lost_ids: Collection[str], stack_changes: bool = False
) -> list[dict[str, Any]]:
    """Each step that has work: its `servers`, and those that `maybe` run it.

    They do if the stack's outputs, or an earlier step's results, turn out to differ.
    """
    if not inventory.wanted and not inventory.roster.servers:
        return []
    call, roster, wanted = inventory.call, inventory.roster, inventory.wanted
    opening.take_late_replies(call, roster)
    now, going = leaving.list_present(inventory), leaving.list_going(inventory, lost_ids)
    stages = leaving.list_stages(
        inventory, lambda: ServerInventory(call, deployed) if deployed else None, now, going
    )
    found = [_make_entry(step, chosen, []) for stage, _, chosen in stages for step in stage.parts]
    for agent in inventory.unwanted:
        roster.start_over(agent, inventory.steps.founding)
    opening.forget_stale_steps(roster, lambda: deployed)
    staying = {server for server in now if server.agent not in going}
    renewed = {
        one.agent for one in wanted if one not in staying or opening.is_another_server(inventory, roster, one)
    }
    assigned = opening.assign(inventory, roster, wanted, renewed)
    changing = {"outputs"} if stack_changes or going or renewed else set()
    changing |= {"servers", "address", "addresses"} if renewed else set()
    inputs, touched = StepInputs(Scope(inventory, wanted, roster, assigned), {}), dict[str, set[str]]()
    for stage in inventory.steps.stages():
        chosen_servers = assigned[stage.name]
        due = [server.agent for server in _list_due(inputs, stage, chosen_servers)]
        triggers = [name for step in stage.parts for name in step.if_changed]
        unsure = expressions.are_mentioned(stage.once or [step.evaluated for step in stage.parts], *changing)
        maybe = [
            server.agent
            for server in chosen_servers
            if server.agent not in due
            and (unsure or any(server.agent in touched.get(name, ()) for name in triggers))
        ]
        for step in stage.parts if due or maybe else ():
            sure = [agent for agent in due if not step.if_changed or step.name in roster.record(agent).owed]
            found.append(_make_entry(step, sure, [agent for agent in (*due, *maybe) if agent not in sure]))
            changing.add(step.name)
            touched[step.name] = {*due, *maybe}
    return found


def _list_due(inputs: StepInputs, stage: Step, chosen: Sequence[Server]) -> Sequence[Server]:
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


def _make_entry(step: Step, chosen: list[str], maybe: list[str]) -> dict[str, Any]:
    return {"step": step.name, "when": step.when, "servers": chosen, "maybe": maybe}
