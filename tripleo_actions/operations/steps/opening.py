"""Brings the records up to date before steps run, and says which servers each step is for."""

from collections.abc import Callable, Collection, Mapping

from overcloud_pack.agent_interface.fleet import open_fleet
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import steps
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.operations.steps.inputs import compute_once_digest
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.records.roster import Once, Roster


def take_late_replies(call: Call, roster: Roster) -> None:
    """Count the steps that finished after their deployment was stopped."""
    records = roster.servers.values()
    if waiting := [(record.agent, attempt) for record in records for attempt in record.unanswered.values()]:
        open_fleet(call.cloud).collect_late(waiting)
        roster.take_late_replies()


def is_another_server(inventory: ServerInventory, roster: Roster, server: Server) -> bool:
    """Whether Heat has, or may have, put another disk behind the server's name."""
    record, member = roster.record(server.agent), inventory.member(server)
    return record.renewed or (member is not None and not member.all_ids.issuperset(record.server_ids))


def forget_stale_steps(roster: Roster, deployed: Callable[[], Plan | None]) -> None:
    """Format 2 kept the records of steps that had left the plan. Its records name no revision."""
    old = [record for record in roster.servers.values() if record.steps and not record.revisions]
    if old and (plan := deployed()):
        names = {step.name for step in steps.load(plan).in_order}
        for record in old:
            record.steps = {name: done for name, done in record.steps.items() if name in names}


def assign(
    inventory: ServerInventory,
    roster: Roster,
    present: list[Server],
    renewed: Collection[str],
    away: Collection[str] = (),
) -> dict[str, list[Server]]:
    """Each stage's servers. The records forget all that these servers may no longer have."""
    founding, stages = inventory.steps.founding, inventory.steps.stages()
    for server in present:
        if server.agent in renewed or roster.record(server.agent).left:
            roster.start_over(server.agent, founding, same_disk=server.agent not in renewed)
    by_role: dict[str, list[Server]] = {stage.role: [] for stage in stages}
    for server in present:
        by_role.setdefault(server.role, []).append(server)
    # What one server did for a role lives on in the others, and is lost with the last of them.
    alive = {role for role, members in by_role.items() if any(_has_worked(roster, one) for one in members)}
    role_of = {step.name: step.role for step in inventory.steps.in_order if step.name in founding}
    roster.inherited = {name: kept for name, kept in roster.inherited.items() if role_of.get(name) in alive}
    chosen = {}
    for stage in stages:
        own = {name for name, role in role_of.items() if role == stage.role}
        chosen[stage.name] = _list_servers(stage, by_role[stage.role], roster, own, away)
        if stage.once == "true" and stage.name not in roster.once:
            _adopt_as_once(inventory, stage, by_role[stage.role], roster)
    _forget_other_steps(roster, stages, chosen)
    return chosen


def _has_worked(roster: Roster, server: Server) -> bool:
    record = roster.record(server.agent)
    return bool(record.steps) or not record.is_new


def _list_servers(
    stage: Step, members: list[Server], roster: Roster, founding: set[str], away: Collection[str]
) -> list[Server]:
    if stage.servers == "all" and not stage.once:
        return members
    founders = [server for server in members if founding & roster.record(server.agent).steps.keys()]
    if not founders and founding & roster.inherited.keys():
        # The first server has gone, and all that are left have joined what it began, or must.
        first = sorted(members, key=lambda server: not _has_worked(roster, server))[:1]
        others = members
    else:
        first = (founders or members)[:1]
        others = [server for server in members if server not in first]
    if stage.once and stage.servers == "all":
        return sorted(members, key=lambda server: server.agent in away)[:1]
    return first if stage.servers == "first" else others


def _adopt_as_once(inventory: ServerInventory, stage: Step, members: list[Server], roster: Roster) -> None:
    """A step that is given `once` after it has run does not run again."""
    names = [step.name for step in stage.parts]
    held = {server.agent: roster.record(server.agent).steps for server in members}
    for name, kept in roster.inherited.items():
        held[kept.agent] = {**held.get(kept.agent, {}), name: kept.done}
    for agent, done in held.items():
        if all(name in done for name in names):
            results = {name: done[name] for name in names}
            roster.once[stage.name] = Once(
                done=[compute_once_digest(inventory, "true")], agent=agent, results=results
            )
            return


def _forget_other_steps(roster: Roster, stages: list[Step], chosen: Mapping[str, list[Server]]) -> None:
    """Once a step is out of the plan, the steps that took its place may undo it."""
    own: dict[str, dict[str, Step]] = {agent: {} for agent in roster.servers}
    for stage in stages:
        parts = {step.name: step for step in stage.parts}
        for server in chosen[stage.name]:
            own[server.agent] |= parts
    for agent, record in roster.servers.items():
        present = own[agent]
        record.steps = {name: done for name, done in record.steps.items() if name in present}
        # A debt passes to a step that has taken over its triggers.
        orphans = {trigger for name, owed in record.owed.items() if name not in present for trigger in owed}
        record.owed = {
            name: record.owed.get(name) or step.if_changed
            for name, step in present.items()
            if step.if_changed and (record.doubtful or name in record.owed or orphans & {*step.if_changed})
        }
        record.doubtful, record.unanswered = False, {}


def find_holders(
    inventory: ServerInventory, roster: Roster, present: list[Server]
) -> dict[str, list[Server]]:
    """Each stage's servers as the records have them, for whoever only looks up results."""
    return {
        stage.name: [
            server
            for server in present
            if server.role == stage.role
            and (
                stage.servers == "all"
                or any(step.name in roster.record(server.agent).steps for step in stage.parts)
            )
        ]
        for stage in inventory.steps.stages()
    }
