"""A deployment's outcome, and its steps one call at a time, for workflows that send them themselves."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import InvalidInput
from overcloud_pack.framework.action import Call
from tripleo_actions.configure import checking, servers
from tripleo_actions.configure.steps import RESOURCES
from tripleo_actions.errors import DeploymentFailed
from tripleo_actions.operations import reading
from tripleo_actions.operations.deploying import agents, records
from tripleo_actions.operations.deploying.steps import outcomes
from tripleo_actions.operations.deploying.steps.inputs import StepInputs
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.store.deployments import Deployments
from tripleo_actions.store.servers import Done


class Configuration:
    """The steps of the revision that one deployment sent to Heat."""

    def __init__(self, call: Call, container: str, deployment_id: str) -> None:
        self._call = call
        self._record = Deployments(call.cloud.swift, container).require(deployment_id)
        self._plan = reading.rendered(call, container, self._record.revision)[0]
        self._census = agents.Census(call, self._plan)
        self._store = self._census.store
        self._secrets = Secrets(self._plan)

    def agents(self) -> dict[str, Any]:
        return {
            "agents": [server.agent for server in self._inputs.present],
            "boot_timeout": self._census.steps.boot_timeout,
        }

    def next_step(self, position: int) -> dict[str, Any]:
        """The first step from `position` on that some server has not done with these inputs."""
        stack = self._census.stack
        if stack is None or stack.deployment_id != self._record.id:
            raise DeploymentFailed(
                f"Stack {self._plan.name} was deleted or changed while it was being configured."
            )
        records.require_going(self._call, self._plan.name, self._record.id)
        for index, step in enumerate(self._census.steps.stages()[position:], position):
            if not step.template or step.batch or step.retries or step.reboots:
                raise InvalidInput(f"Step {step.name} is no plain template, so only run_steps can run it.")
            if due := self._inputs.due(step, servers.of_step(step, self._inputs.present)):
                files = {
                    path: self._plan[path]
                    for path in checking.files_of(self._plan, step)
                    if path in self._plan
                }
                given = self._inputs.parameters(step, step, due)
                staged = {f"{step.name}/{agent}": each for agent, each in given.items()}
                folder = self._store.stage(self._record.id, files, staged)
                runs = [
                    {
                        "agent": agent,
                        "inputs": self._inputs.digest(step, each),
                        "parameters": f"{folder}{step.name}/{agent}",
                    }
                    for agent, each in given.items()
                ]
                settings = step.model_dump(include={"name", "concurrency", "agent_timeout", "on_restart"})
                where = {"template": folder + RESOURCES + step.template, "resources": folder + RESOURCES}
                return {"done": False, "next": index + 1, "runs": runs, **settings, **where}
        return {"done": True}

    def note(self, step: str, agent: str, inputs: str, outcome: Mapping[str, Any]) -> None:
        """Keep a success. A failure is raised, and the server must do the step again whatever its inputs."""
        succeeded = outcome.get("status") == "SUCCESS"
        with self._store.editing([agent]) as roster:
            roster.record(agent).steps.pop(step, None)
            if succeeded:
                roster.record(agent).steps[step] = Done(inputs=inputs, result=outcome.get("result"))
        if not succeeded:
            raise outcomes.step_failed({agent: (step, outcome.get("error") or {})}, self._secrets)

    def finish(self, failure: str | None) -> dict[str, Any]:
        self._store.clear_stage()
        steps = [part for stage in self._census.steps.stages() for part in stage.parts]
        roster = self._store.roster()
        inputs = StepInputs(self._census, roster.in_order(), roster)
        results = {step.name: inputs.results(step) for step in steps}
        done = f"Revision {self._record.revision} of plan {self._plan.name} is deployed and configured."
        records.finish(self._call, self._plan.name, self._record.id, failure, done)
        return {"message": failure or done, "results": self._secrets.redact(results)}

    @cached_property
    def _inputs(self) -> StepInputs:
        census = self._census
        return StepInputs(census, census.in_stack(census.steps.roles), census.roster)
