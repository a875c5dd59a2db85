"""What a step is given on each server, and whether the server has done it with that already."""

import hashlib
import json
import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from overcloud_pack.agent_interface.agent_work import ParametersByAgent, Program, Template
from overcloud_pack.caching import cached_property
from overcloud_pack.errors import Problem
from overcloud_pack.isolation import queries
from tripleo_actions.configure import checking, expressions, servers
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import RESOURCES, STEPS_FILE, Step
from tripleo_actions.errors import StepFailed
from tripleo_actions.heat.stacks import Stacks
from tripleo_actions.operations.deploying.agents import Census
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.servers import Roster

Parameters = dict[str, Any]
# By the stage with a step's expressions, then by agent and expression.
Evaluated = dict[tuple[str, ...], dict[str, dict[str, queries.Answer]]]

# A step's output on all servers is stored as one object, so more servers keep less each.
_OUTPUT_BYTES_IN_ALL = 4_000_000
_OUTPUT_BYTES = 40_000


class StepInputs:
    """`present` are the servers that have agents, and `roster` says what they have done."""

    def __init__(
        self, census: Census, present: list[Server], roster: Roster, leaving: Collection[str] = ()
    ) -> None:
        self._census, self._plan = census, census.plan
        self.present, self.roster, self._leaving = present, roster, leaving
        self._digests: dict[str, dict[str, str | None]] = {}
        self.evaluated: Evaluated = {}
        """A caller may keep it for as long as one run lasts."""

    def work(self, step: Step, given: ParametersByAgent, server_count: int) -> Template | Program:
        plan, room = self._plan, output_bytes(server_count)
        if step.template:
            path = RESOURCES + step.template
            return Template(
                path, plan[path], lambda name: plan.get(RESOURCES + posixpath.normpath(name)), given
            )
        if step.command:
            return Program("command", step.command, {}, given, output_bytes=room)
        folder, entry = posixpath.split(checking.program_path(plan, step.script or step.playbook) or "")
        files = {path.removeprefix(folder + "/"): plan[path] for path in checking.files_of(plan, step)}
        return Program("script" if step.script else "playbook", entry, files, given, step.role, room)

    def digest(self, step: Step, parameters: Parameters) -> str:
        """Stored records hold this, so for a template it may never change."""
        if step.name not in self._digests:
            files = {path: self._plan.digest(path) for path in checking.files_of(self._plan, step)}
            own = {} if step.template else {step.kind: getattr(step, step.kind)}
            self._digests[step.name] = files | own
        # A stack that was made anew has new servers under the old names.
        shared = [self._census.stack and self._census.stack.id, self._digests[step.name]]
        return hashlib.sha256(json.dumps([shared, parameters], sort_keys=True).encode()).hexdigest()

    def due(self, stage: Step, chosen: Sequence[Server]) -> list[Server]:
        """The servers that must go through the group: those for which any of its steps has changed."""
        current = [] if stage.when == "always" else list(chosen)
        for step in stage.parts:
            current = [each for each in current if step.name in self.roster.record(each.agent).steps]
            found, _ = self._evaluate(stage, step, current)
            current = [
                each
                for each in current
                if each.agent in found
                and self.roster.record(each.agent).steps[step.name].inputs
                == self.digest(step, found[each.agent])
            ]
        unchanged = set(current)
        return [each for each in chosen if each not in unchanged]

    def parameters(self, stage: Step, step: Step, chosen: Sequence[Server]) -> dict[str, Parameters]:
        found, problems = self._evaluate(stage, step, chosen)
        if problems:
            raise StepFailed(
                f"The parameters of step {step.name} have no value", problems, {"step": step.name}
            )
        return found

    def results(self, step: Step) -> dict[str, Any]:
        records = (self.roster.record(each.agent) for each in servers.of_step(step, self.present))
        return {each.agent: each.steps[step.name].result for each in records if step.name in each.steps}

    def _evaluate(
        self, stage: Step, step: Step, chosen: Sequence[Server]
    ) -> tuple[dict[str, Parameters], list[Problem]]:
        asked = {expression: location for location, expression in expressions.found_in(step.parameters)}
        if not asked:
            return {each.agent: step.parameters for each in chosen}, []
        before = stage.parts[: [part.name for part in stage.parts].index(step.name)]
        siblings = [part.name for part in before if expressions.mention(step.parameters, part.name)]
        # What a sibling returned changes as the server goes through the group.
        known = {} if siblings else self.evaluated.setdefault((stage.name, *asked), {})
        missing = [each for each in chosen if each.agent not in known]
        fresh = self._answers(stage, step, asked, siblings, missing)
        known.update(zip((each.agent for each in missing), fresh, strict=True))
        found, problems = {}, []
        for server in chosen:
            answers = known[server.agent]
            faults = [
                Problem(
                    f"on {server.agent}: {self._secrets.redact(answer.fault)}",
                    STEPS_FILE,
                    field=str(asked[key][0]),
                )
                for key, answer in answers.items()
                if answer.fault
            ]
            problems += faults
            if not faults:
                values = {expression: answer.value for expression, answer in answers.items()}
                found[server.agent] = expressions.filled(step.parameters, values)
        return found, problems

    def _answers(
        self, stage: Step, step: Step, asked: Iterable[str], siblings: list[str], chosen: Sequence[Server]
    ) -> list[dict[str, queries.Answer]]:
        """An expression that is the same on every server is asked once."""
        if not chosen:
            return []
        shared = self._shared(stage, step)
        questions: dict[tuple[str, Server | None], Any] = {}
        for expression in asked:
            text = f"<%{expression}%>"
            in_group = [name for name in siblings if expressions.mention(text, name)]
            if not (in_group or expressions.mention(text, "server")):
                questions[expression, None] = {}
                continue
            for server in chosen:
                own = {"server": self._described(server)}
                if not expressions.mention(text, "key"):
                    # `$.server` as a whole is among the inputs of steps that servers have done.
                    del own["server"]["key"]
                if in_group:
                    own["steps"] = self._own_results(server, in_group, shared["steps"])
                questions[expression, server] = own
        found = queries.evaluate([(key[0], own) for key, own in questions.items()], shared)
        answers = dict(zip(questions, found, strict=True))
        return [
            {each: answers.get((each, server)) or answers[each, None] for each in asked} for server in chosen
        ]

    def _own_results(self, server: Server, names: list[str], earlier: Mapping[str, Any]) -> dict[str, Any]:
        """Inside a group, other servers may not have had their turn."""
        done = self.roster.record(server.agent).steps
        return {**earlier, **{name: [done[name].result] if name in done else [] for name in names}}

    def _shared(self, stage: Step, step: Step) -> dict[str, Any]:
        """Outputs and other roles cost requests, so they are fetched only for expressions that name them."""
        census, listed = self._census, self._census.steps.in_order
        earlier = listed[: [each.name for each in listed].index(stage.parts[0].name)]
        results = {each.name: list(self.results(each).values()) for each in earlier if each.when != "leaving"}
        shared = {"parameters": census.request.values, "steps": results}
        if expressions.mention(step.parameters, "outputs"):
            shared["outputs"] = self._outputs
        if expressions.mention(step.parameters, "servers"):
            others = census.in_stack(census.counts.keys() - census.steps.roles)
            shared["servers"] = {role: [] for role in census.counts}
            for each in (*self.present, *(each for each in others if each not in self.present)):
                described = {**self._described(each), "leaving": each.agent in self._leaving}
                shared["servers"].setdefault(each.role, []).append(described)
        return shared

    @staticmethod
    def _described(server: Server) -> dict[str, Any]:
        return {"name": server.agent, "role": server.role, "index": server.index, "key": server.key}

    @cached_property
    def _outputs(self) -> dict[str, Any]:
        stack = self._census.stack
        return Stacks(self._census.call.cloud).outputs(stack) if stack else {}

    @cached_property
    def _secrets(self) -> Secrets:
        return Secrets(self._plan)


def output_bytes(server_count: int) -> int:
    return min(_OUTPUT_BYTES_IN_ALL // max(server_count, 1), _OUTPUT_BYTES)
