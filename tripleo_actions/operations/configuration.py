"""Running a deployment's steps: what is left to do, and what came of it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from overcloud_pack import queries
from overcloud_pack.action import Call
from overcloud_pack.errors import Problem
from tripleo_actions.configure import checking, expressions, servers, steps
from tripleo_actions.configure.servers import Server
from tripleo_actions.configure.steps import RESOURCES, STEPS_FILE, Step
from tripleo_actions.errors import DeploymentFailed, StepFailed
from tripleo_actions.heat import request
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.operations import agents, reading
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.deployments import Deployments
from tripleo_actions.store.servers import Done, ServerRecord, ServerRecords

_STDERR_SHOWN = 2000


@dataclass(frozen=True)
class _Due:
    server: Server
    parameters: dict[str, Any]
    inputs: str


class Configuration:
    """The steps of the revision that one deployment sent to Heat."""

    def __init__(self, call: Call, container: str, deployment_id: str) -> None:
        self._call = call
        self._deployments = Deployments(call.cloud.swift, container)
        self._record = self._deployments.require(deployment_id)
        self._plan = reading.rendered(call, container, self._record.revision)[0]
        self._steps = steps.load(self._plan)
        self._store = ServerRecords(call.cloud.swift, container)
        self._secrets = Secrets(self._plan)

    def agents(self) -> dict[str, Any]:
        return {
            "agents": [server.agent for server in self._servers],
            "boot_timeout": self._steps.boot_timeout,
        }

    def next_step(self, position: int) -> dict[str, Any]:
        """The first step from `position` on that some server has not done with these inputs."""
        for index, step in enumerate(self._steps.in_order[position:], position):
            used = checking.inspect_template(self._plan, step)[1]
            if due := self._due(step, index, used):
                files = {path: self._plan[path] for path in used if path in self._plan}
                parameters = {f"{step.name}/{each.server.agent}": each.parameters for each in due}
                folder = self._store.stage(self._record.id, files, parameters)
                runs = [
                    {"agent": each.server.agent, "inputs": each.inputs, "parameters": folder + name}
                    for each, name in zip(due, parameters, strict=True)
                ]
                settings = step.model_dump(include={"name", "concurrency", "agent_timeout", "on_restart"})
                where = {"template": folder + RESOURCES + step.template, "resources": folder + RESOURCES}
                return {"done": False, "next": index + 1, "runs": runs, **settings, **where}
        return {"done": True}

    def note(self, step: str, agent: str, inputs: str, outcome: Mapping[str, Any]) -> None:
        """Keep a success. A failure is raised, and the server must do the step again whatever its inputs."""
        record = self._store.get(agent)
        others = {name: done for name, done in record.steps.items() if name != step}
        succeeded = outcome.get("status") == "SUCCESS"
        done = {step: Done(inputs=inputs, result=outcome.get("result"))} if succeeded else {}
        self._store.put(record.model_copy(update={"steps": others | done}))
        if not succeeded:
            error = self._secrets.scrubbed(dict(outcome.get("error") or {}))
            details = {**error.get("details", {}), "step": step, "server": agent, "cause": error.get("code")}
            told, stderr = error.get("message", ""), (details.get("stderr") or "")[-_STDERR_SHOWN:]
            also = f" Its stderr: {stderr}" if stderr not in told else ""
            raise StepFailed(f"Step {step} failed on server {agent}: {told}{also}", details=details)

    def finish(self, failure: str | None) -> dict[str, Any]:
        self._store.clear_stage()
        message = (
            failure
            or f"Revision {self._record.revision} of plan {self._plan.name} is deployed and configured."
        )
        self._deployments.put(self._record.finished("FAILED" if failure else "SUCCESS", message))
        results = {step.name: self._results(step) for step in self._steps.in_order}
        return {"message": message, "results": self._secrets.scrubbed(self._secrets.masked(results))}

    def _due(self, step: Step, position: int, used: set[str]) -> list[_Due]:
        chosen = servers.of_step(step, self._servers)
        # A stack that was made anew has new servers under the old names.
        shared = [self._stack.id, {path: self._plan.digest(path) for path in used}]
        due = []
        for server, parameters in zip(chosen, self._parameters(step, position, chosen), strict=True):
            inputs = hashlib.sha256(json.dumps([shared, parameters], sort_keys=True).encode()).hexdigest()
            done = self._records[server.agent].steps.get(step.name)
            if done is None or done.inputs != inputs:
                due.append(_Due(server, parameters, inputs))
        return due

    def _parameters(self, step: Step, position: int, chosen: list[Server]) -> list[dict[str, Any]]:
        asked = {expression: location for location, expression in expressions.found_in(step.parameters)}
        if not asked or not chosen:
            return [step.parameters] * len(chosen)
        earlier = {each.name: list(self._results(each).values()) for each in self._steps.in_order[:position]}
        shared = {"parameters": self._values, "outputs": self._outputs, "steps": earlier}
        own = [{"server": {"name": each.agent, "role": each.role, "index": each.index}} for each in chosen]
        answers = iter(queries.evaluate([(expression, data) for data in own for expression in asked], shared))
        by_server = [{expression: next(answers) for expression in asked} for _ in chosen]
        problems = [
            Problem(
                f"on {server.agent}: {self._secrets.scrubbed(answer.fault)}",
                STEPS_FILE,
                field=str(asked[expression][0]),
            )
            for server, found in zip(chosen, by_server, strict=True)
            for expression, answer in found.items()
            if answer.fault
        ]
        if problems:
            raise StepFailed(
                f"The parameters of step {step.name} have no value", problems, {"step": step.name}
            )
        return [
            expressions.filled(step.parameters, {key: each.value for key, each in found.items()})
            for found in by_server
        ]

    def _results(self, step: Step) -> dict[str, Any]:
        records = (self._records[server.agent] for server in servers.of_step(step, self._servers))
        return {each.agent: each.steps[step.name].result for each in records if step.name in each.steps}

    @cached_property
    def _servers(self) -> list[Server]:
        return agents.servers_of(self._call, self._plan)

    @cached_property
    def _records(self) -> dict[str, ServerRecord]:
        return self._store.get_many(server.agent for server in self._servers)

    @cached_property
    def _values(self) -> dict[str, Any]:
        return request.build(self._plan, self._call.cloud.swift.url).values

    @cached_property
    def _outputs(self) -> dict[str, Any]:
        return Stacks(self._call.cloud).outputs(self._stack)

    @cached_property
    def _stack(self) -> Stack:
        stack = Stacks(self._call.cloud).find(self._plan.name)
        if stack is None or stack.deployment_id != self._record.id:
            raise DeploymentFailed(
                f"Stack {self._plan.name} was deleted or changed while it was being configured."
            )
        return stack
