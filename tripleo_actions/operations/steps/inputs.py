"""What a step is given on each server, and whether the server has done it with that already."""

import hashlib
import json
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from overcloud_pack.agent_interface.agent_work import File, Files, Program, Template, Work
from overcloud_pack.errors import PackError, Problem
from tripleo_actions.configure import checking, file_steps, playbooks
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import DEST, RESOURCES, STEPS_FILE, Step
from tripleo_actions.errors import StepFailed, TemplateError
from tripleo_actions.operations.steps.scope import Parameters, Scope
from tripleo_actions.operations.steps.server_inventory import ServerInventory

# `results` of a deployment or of a command holds all servers' output, so more servers keep less each.
_OUTPUT_BYTES_IN_ALL = 4_000_000
_OUTPUT_BYTES = 40_000
_ADDRESS_KEYS = {"address", "addresses"}


class StepInputs:
    def __init__(self, scope: Scope, left_out: Mapping[str, str]) -> None:
        self.scope, self._left_out = scope, left_out
        self._inventory, self._plan, self._roster = scope.inventory, scope.inventory.plan, scope.roster
        self._fixed: dict[str, list[Any]] = {}

    def hosts(self, step: Step) -> list[str] | None:
        """The agents that `run_on` names."""
        if not step.run_on:
            return None
        role, index = self._inventory.roles.target(step.run_on)
        named = [server for server in self.scope.present if server.role == role]
        named = [server for server in named if index in (None, server.index)]
        if index is not None and not named:
            raise StepFailed(f"Step {step.name} is to run on {step.run_on}, which the stack does not have.")
        return [server.agent for server in named if server.agent not in self._left_out]

    def work(self, step: Step, given: Mapping[str, Parameters], server_count: int) -> Work:
        """`given` is by the agent that runs it."""
        plan, room = self._plan, compute_output_bytes(server_count)
        if step.template:
            path = RESOURCES + step.template
            return Template(
                path, plan[path], lambda name: plan.get(RESOURCES + posixpath.normpath(name)), given
            )
        if step.command:
            return Program("command", step.command, {}, given, output_bytes=room)
        if step.file:
            return Files(dict(zip(given, self._files(step, list(given.values())), strict=True)))
        folder, entry = posixpath.split(checking.find_program_path(plan, step.source) or "")
        files = {path.removeprefix(folder + "/"): plan[path] for path in checking.list_files(plan, step)}
        if step.script:
            return Program("script", entry, files, given, output_bytes=room)
        hosts = {agent: Server.of_agent(agent).key for agent in given}
        inventory = self.scope.group_hosts(with_addresses=self._reads_inventory(step))
        name = posixpath.join(folder, entry)
        return Program("playbook", entry, files, given, step.role, room, inventory, hosts, name)

    def digests(self, step: Step, given: Mapping[str, Parameters]) -> dict[str, str]:
        """Stored records hold these, so their form may never change."""
        values: list[Any] = list(given.values())
        if step.file:
            files = self._files(step, values)
            values = [{**vars(file), "content": hashlib.sha256(file.content).hexdigest()} for file in files]
        return {
            agent: _compute_digest([self._fixed_part(step), value])
            for agent, value in zip(given, values, strict=True)
        }

    def shared_digest(self, stage: Step, step: Step, server: Server) -> str:
        """Of what would be the same on any server of the role."""
        return _compute_digest([self._fixed_part(step), self.scope.shared_parameters(stage, step, server)])

    def once_value(self, stage: Step, server: Server) -> str:
        asked = stage.parts[0].model_copy(update={"parameters": {"once": stage.once}, "file": None})
        value = self.scope.parameters(stage, asked, [server])[server.agent]["once"]
        return compute_once_digest(
            self._inventory, value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        )

    def due(self, stage: Step, chosen: Sequence[Server]) -> list[Server]:
        """The servers that must go through the group: those for which any of its steps has changed."""
        current = list(chosen)
        for step in stage.parts:
            if step.if_changed:
                current = [one for one in current if step.name not in self._roster.record(one.agent).owed]
            elif stage.when == "always":
                current = []
            else:
                current = self._list_having_done(stage, step, current)
        unchanged = set(current)
        return [server for server in chosen if server not in unchanged]

    def _list_having_done(self, stage: Step, step: Step, chosen: list[Server]) -> list[Server]:
        if chosen and stage.servers == "first" and (kept := self._roster.inherited.get(step.name)):
            return chosen if kept.done.shared in (None, self.shared_digest(stage, step, chosen[0])) else []
        records = {server: self._roster.record(server.agent).steps.get(step.name) for server in chosen}
        done = {server: record for server, record in records.items() if record}
        given, _ = self.scope.evaluate(stage, step, list(done))
        try:
            digests = self.digests(step, given)
        except PackError as error:
            if error.retryable:
                raise
            return []
        # Steps that were done before servers had addresses stay done.
        earlier = {} if step.file else self.digests(step, _drop_addresses(given))
        same = [
            server
            for server, record in done.items()
            if record.inputs in (digests.get(server.agent), earlier.get(server.agent))
        ]
        lost = self.scope.list_lost_results(step, same)
        return [server for server in same if server not in lost]

    def _fixed_part(self, step: Step) -> list[Any]:
        if step.name not in self._fixed:
            paths = set() if step.file else checking.list_files(self._plan, step)
            own: dict[str, Any] = {} if step.template or step.file else {step.kind: step.source}
            if (hosts := self.hosts(step)) is not None:
                own["run_on"] = {agent: self._roster.record(agent).disk_id for agent in hosts}
            if self._reads_inventory(step):
                own["inventory"] = self.scope.group_hosts(with_addresses=True)
            # A stack that was made anew has new servers under the old names.
            stack = self._inventory.stack
            self._fixed[step.name] = [
                stack and stack.id,
                {path: self._plan.digest(path) for path in paths} | own,
            ]
        return self._fixed[step.name]

    def _reads_inventory(self, step: Step) -> bool:
        return bool(step.playbook) and playbooks.reads_inventory(
            self._plan, checking.list_files(self._plan, step)
        )

    def _files(self, step: Step, given: list[Parameters]) -> list[File]:
        assert step.file
        path = str(checking.find_program_path(self._plan, step.source))
        variables = [{name: value for name, value in own.items() if name != DEST} for own in given]
        known, keys = self.scope.memory.files, [_compute_digest([path, own]) for own in variables]
        missing = {key: own for key, own in zip(keys, variables, strict=True) if key not in known}
        try:
            known.update(
                zip(missing, file_steps.render_contents(self._plan, path, [*missing.values()]), strict=True)
            )
        except TemplateError as error:
            redact = self.scope.secrets.redact
            problems = [replace(problem, message=redact(problem.message)) for problem in error.problems]
            raise StepFailed(
                f"Step {step.name} cannot make its file", problems, {"step": step.name}
            ) from None
        faults = {file_steps.find_dest_fault(own[DEST]) for own in given} - {None}
        if any(len(known[key]) > checking.MAX_PROGRAM_BYTES for key in keys):
            faults.add(f"may get {checking.MAX_PROGRAM_BYTES} bytes at most")
        if faults:
            problems = [Problem(str(fault), STEPS_FILE, field="file.dest") for fault in faults]
            raise StepFailed(f"Step {step.name} cannot make its file", problems, {"step": step.name})
        rest = step.file.mode, step.file.owner, step.file.group
        return [File(own[DEST], known[key], *rest) for key, own in zip(keys, given, strict=True)]


def compute_once_digest(inventory: ServerInventory, value: str) -> str:
    return _compute_digest([inventory.stack and inventory.stack.id, value])[:24]


def compute_output_bytes(server_count: int) -> int:
    return min(_OUTPUT_BYTES_IN_ALL // max(server_count, 1), _OUTPUT_BYTES)


def _compute_digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def _drop_addresses(data: Any) -> Any:
    if isinstance(data, dict):
        dropped = _ADDRESS_KEYS if data.keys() >= {*_ADDRESS_KEYS, "leaving"} else ()
        return {key: _drop_addresses(value) for key, value in data.items() if key not in dropped}
    return [_drop_addresses(item) for item in data] if isinstance(data, list) else data
