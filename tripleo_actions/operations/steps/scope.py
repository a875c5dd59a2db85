"""What a step's expressions can look up, and their answers on each server."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import Problem
from overcloud_pack.isolation import queries
from tripleo_actions.configure import expressions
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import STEPS_FILE, Step
from tripleo_actions.errors import StepFailed
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.records.roster import Done, Roster
from tripleo_actions.store.records.runs import run_side_by_side

Parameters = dict[str, Any]
Answers = dict[str, queries.Answer]

_LOST = object()


@dataclass
class Memory:
    """What costs a process or many requests, and stays the same for as long as one run lasts."""

    answers: dict[tuple[str, ...], dict[str, Answers]] = field(default_factory=dict)
    """By the stage with a step's expressions, then by agent."""
    files: dict[str, bytes] = field(default_factory=dict)
    addresses: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Scope:
    inventory: ServerInventory
    present: list[Server]
    """The servers that have agents."""
    roster: Roster
    assigned: Mapping[str, Sequence[Server]]
    """Each stage's servers."""
    leaving: Collection[str] = ()
    memory: Memory = field(default_factory=Memory)

    def parameters(self, stage: Step, step: Step, chosen: Sequence[Server]) -> dict[str, Parameters]:
        found, problems = self.evaluate(stage, step, chosen)
        if problems:
            raise StepFailed(
                f"The parameters of step {step.name} have no value", problems, {"step": step.name}
            )
        return found

    def evaluate(
        self, stage: Step, step: Step, chosen: Sequence[Server]
    ) -> tuple[dict[str, Parameters], list[Problem]]:
        given, found, problems = step.evaluated, {}, []
        places = {expression: location[0] for location, expression in expressions.find_expressions(given)}
        for agent, answers in self._answers(stage, step, chosen).items():
            faults = [
                Problem(
                    f"on {agent}: {self.secrets.redact(answer.fault)}", STEPS_FILE, field=str(places[key])
                )
                for key, answer in answers.items()
                if answer.fault
            ]
            problems += faults
            if not faults:
                found[agent] = expressions.fill_in(
                    given, {key: answer.value for key, answer in answers.items()}
                )
        return found, problems

    def shared_parameters(self, stage: Step, step: Step, server: Server) -> Any:
        """An expression about the server, or about who else is in its role, counts by its text."""
        answers = self._answers(stage, step, [server])[server.agent]
        own = ["server", "servers", *self._siblings(stage, step)]
        values = {
            text: text if expressions.are_mentioned(f"<%{text}%>", *own) else answer.value
            for text, answer in answers.items()
        }
        return expressions.fill_in(step.evaluated, values)

    def done(self, stage: Step, step: Step) -> dict[str, Done | None]:
        """By agent, in server order."""
        once = self.roster.once.get(stage.name) if stage.once else None
        if once and once.agent and step.name in once.results:
            return {once.agent: once.results[step.name]}
        if stage.servers == "first" and (kept := self.roster.inherited.get(step.name)):
            return {kept.agent: kept.done}
        agents = (server.agent for server in self.assigned.get(stage.name, ()))
        return {agent: self.roster.record(agent).steps.get(step.name) for agent in agents}

    def results(self, step: str, done: Mapping[str, Done | None]) -> dict[str, Any]:
        """A server that has none keeps its place, so that no other's result stands in for it."""
        return {
            agent: None if result is _LOST else result for agent, result in self._read(step, done).items()
        }

    def list_lost_results(self, step: Step, chosen: Sequence[Server]) -> set[Server]:
        """The servers whose result another step looks up, and which is no longer stored."""
        everything = [other.evaluated for other in self.inventory.steps.with_rescues]
        if not (chosen and expressions.are_mentioned(everything, step.name)):
            return set()
        done = {server.agent: self.roster.record(server.agent).steps[step.name] for server in chosen}
        found = self._read(step.name, done)
        return {server for server in chosen if found[server.agent] is _LOST}

    def group_hosts(self, with_addresses: bool) -> dict[str, dict[str, dict[str, Any]]]:
        """Each role's hosts, with their variables for Ansible."""
        by_role = self.group_by_role(())
        addresses = self.addresses(self._all(by_role)) if with_addresses else {}
        return {
            role: {server.key: make_host_variables(addresses.get(server.agent, [])) for server in members}
            for role, members in by_role.items()
        }

    def group_by_role(self, more: Iterable[str]) -> dict[str, list[Server]]:
        inventory = self.inventory
        roles = dict.fromkeys([*inventory.roles.evident, *inventory.roles_with_steps, *more])
        others = inventory.in_stack(role for role in roles if role not in inventory.roles_with_steps)
        found: dict[str, list[Server]] = {role: [] for role in roles}
        for server in dict.fromkeys([*self.present, *others]):
            found.setdefault(server.role, []).append(server)
        return found

    def addresses(self, chosen: Collection[Server]) -> Mapping[str, list[str]]:
        known = self.memory.addresses
        known.update(self.inventory.addresses([server for server in chosen if server.agent not in known]))
        return known

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.inventory.plan)

    def _read(self, step: str, done: Mapping[str, Done | None]) -> dict[str, Any]:
        def read(agent: str) -> Any:
            record = done[agent]
            output = record and record.apart and self.inventory.store.results.get(step, agent, record.apart)
            return output.result if output else _LOST

        apart = [agent for agent, record in done.items() if record and record.apart]
        inline = {agent: record and record.result for agent, record in done.items()}
        return inline | dict(zip(apart, run_side_by_side(read, apart), strict=True))

    def _answers(self, stage: Step, step: Step, chosen: Sequence[Server]) -> dict[str, Answers]:
        asked = list(
            dict.fromkeys(expression for _, expression in expressions.find_expressions(step.evaluated))
        )
        if not (asked and chosen):
            return {server.agent: {} for server in chosen}
        # What a sibling returned changes as the server goes through the group.
        siblings = self._siblings(stage, step)
        known = {} if siblings else self.memory.answers.setdefault((stage.name, *asked), {})
        if any(server.agent not in known for server in chosen):
            # One process answers for the later batches too.
            missing = list(dict.fromkeys([*chosen, *(() if siblings else self.assigned.get(stage.name, ()))]))
            fresh = self._ask(stage, step, asked, siblings, missing)
            known.update(zip((server.agent for server in missing), fresh, strict=True))
        return {server.agent: known[server.agent] for server in chosen}

    @staticmethod
    def _siblings(stage: Step, step: Step) -> list[str]:
        names = [part.name for part in (*stage.parts, *stage.rescues)]
        return [
            name
            for name in names[: names.index(step.name)]
            if expressions.are_mentioned(step.evaluated, name)
        ]

    def _ask(
        self, stage: Step, step: Step, asked: list[str], siblings: list[str], chosen: Sequence[Server]
    ) -> list[Answers]:
        """An expression that is the same on every server is asked once."""
        shared = self._shared(stage, step)
        questions: dict[tuple[str, Server | None], Any] = {}
        for expression in asked:
            text = f"<%{expression}%>"
            in_group = [name for name in siblings if expressions.are_mentioned(text, name)]
            if not (in_group or expressions.are_mentioned(text, "server")):
                questions[expression, None] = {}
                continue
            # `$.server` as a whole is among the inputs of steps that servers have done.
            addresses = (
                self.addresses(chosen) if expressions.are_mentioned(text, "address", "addresses") else None
            )
            hidden = () if expressions.are_mentioned(text, "key") else ("key",)
            for server in chosen:
                own = {"server": {k: v for k, v in describe(server, addresses).items() if k not in hidden}}
                if in_group:
                    own["steps"] = shared["steps"] | self._own_results(server, in_group)
                questions[expression, server] = own
        found = queries.evaluate([(key[0], own) for key, own in questions.items()], shared)
        answers = dict(zip(questions, found, strict=True))
        return [
            {text: answers.get((text, server)) or answers[text, None] for text in asked} for server in chosen
        ]

    def _own_results(self, server: Server, names: list[str]) -> dict[str, Any]:
        """Inside a group, other servers may not have had their turn."""
        done = self.roster.record(server.agent).steps
        return {
            name: [*self.results(name, {server.agent: done[name]}).values()] if name in done else []
            for name in names
        }

    def _shared(self, stage: Step, step: Step) -> dict[str, Any]:
        """Results, outputs and addresses cost requests, so they are fetched only for expressions that ask."""
        inventory, given = self.inventory, step.evaluated
        declared = [other for other in inventory.steps.steps if other]
        before = declared[: [other.name for other in declared].index(stage.name)]
        earlier = [(other, part) for other in before if other.when != "leaving" for part in other.parts]
        named = [(other, part) for other, part in earlier if expressions.are_mentioned(given, part.name)]
        if expressions.are_mentioned(given, "steps") and not (named or self._siblings(stage, step)):
            named = earlier
        results = {
            part.name: [*self.results(part.name, self.done(other, part)).values()] for other, part in named
        }
        shared = {"parameters": inventory.request.values, "steps": results}
        if expressions.are_mentioned(given, "outputs"):
            shared["outputs"] = self._outputs
        if expressions.are_mentioned(given, "servers"):
            mentioned = [role for role in inventory.roles.names if expressions.are_mentioned(given, role)]
            by_role = self.group_by_role(mentioned)
            addresses = self.addresses(self._all({role: by_role[role] for role in mentioned or by_role}))
            shared["servers"] = {
                role: [describe(one, addresses) | {"leaving": one.agent in self.leaving} for one in members]
                for role, members in by_role.items()
            }
        return shared

    @staticmethod
    def _all(by_role: Mapping[str, list[Server]]) -> list[Server]:
        return [server for members in by_role.values() for server in members]

    @cached_property
    def _outputs(self) -> dict[str, Any]:
        stack = self.inventory.stack
        return Stacks(self.inventory.call.cloud).outputs(stack) if stack else {}


def describe(server: Server, addresses: Mapping[str, list[str]] | None) -> dict[str, Any]:
    found = {"name": server.agent, "role": server.role, "index": server.index, "key": server.key}
    if addresses is None:
        return found
    own = addresses.get(server.agent, [])
    return {**found, "address": own[0] if own else None, "addresses": own}


def make_host_variables(addresses: list[str]) -> dict[str, Any]:
    return {"ansible_host": addresses[0], "addresses": addresses} if addresses else {}
