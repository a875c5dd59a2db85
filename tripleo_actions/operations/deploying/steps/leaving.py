"""Which servers a deployment takes away, and which of them are excused from their last steps."""

from collections.abc import Collection

from overcloud_pack.errors import InvalidInput, Problem, suggestion
from tripleo_actions.configure import servers
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import Step
from tripleo_actions.operations.deploying.agents import Census

EVERY_SERVER = "all"


def stages(census: Census, deployed: Census | None) -> list[tuple[Step, Census]]:
    """The new revision's. A role that it no longer has leaves by the steps of the deployed one."""
    found = [(stage, census) for stage in census.steps.stages(leaving=True)]
    if deployed:
        names = {step.name for stage, _ in found for step in (stage, *stage.parts)}
        found += [
            (stage, deployed)
            for stage in deployed.steps.stages(leaving=True)
            if stage.role not in census.counts and stage.name not in names
        ]
    return found


def present(census: Census) -> list[Server]:
    """The servers in the stack that have agents."""
    return [server for server in census.roster.in_order() if census.is_in_stack(server)]


def going(census: Census, lost_ids: Collection[str]) -> set[str]:
    """The agents of the servers that Heat will delete or replace."""
    now, lost = present(census), set(lost_ids)
    members = census.members(now) if lost else {}
    replaced = {agent for agent, member in members.items() if lost & {*member.server_ids}}
    return replaced | {server.agent for server in {*now} - {*census.wanted}}


def chosen(stage: Step, now: list[Server], leaving: Collection[str]) -> list[str]:
    return [server.agent for server in servers.of_step(stage, now) if server.agent in leaving]


def excused(names: Collection[str], now: list[Server]) -> set[str]:
    """The agents that skip_leaving names, by either of a server's names."""
    if EVERY_SERVER in names:
        return {server.agent for server in now}
    known = {name: server.agent for server in now for name in (server.key, server.agent)}
    problems = [
        Problem(f"the stack has no server {name}{suggestion(name, known)}", field="skip_leaving")
        for name in names
        if name not in known
    ]
    if problems:
        raise InvalidInput("Invalid input", problems)
    return {known[name] for name in names}
