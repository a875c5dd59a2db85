"""The plan's side of configuring servers. Workbooks hand what these return to the agents' workflows."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.action import Call, action
from overcloud_pack.inputs import InputGroup
from overcloud_pack.oversize import fitted
from tripleo_actions.inputs import AgentName, DeploymentId, PlanName
from tripleo_actions.operations.configuration import Configuration
from tripleo_actions.store.servers import ServerRecords


@dataclass(frozen=True)
class Run(InputGroup):
    container: PlanName
    deployment_id: DeploymentId

    def open(self, call: Call) -> Configuration:
        return Configuration(call, self.container, self.deployment_id)


@action
def list_agents(call: Call, run: Run) -> dict[str, Any]:
    """The agents of the deployment's servers, and how long they may take to boot."""
    return run.open(call).agents()


@action
def next_step(
    call: Call, run: Run, position: Annotated[int, Field(ge=0, description="How many steps are behind.")] = 0
) -> dict[str, Any]:
    """Stage the next step that any server still has to do. `done` says that there is none."""
    return run.open(call).next_step(position)


@action
def note_outcome(
    call: Call,
    run: Run,
    step: Annotated[str, Field(description="The step's name.")],
    agent: AgentName,
    inputs: Annotated[str, Field(description="The digest of the step's inputs, from next_step.")],
    outcome: Annotated[dict[str, Any], Field(description="The output of the agent's call.")],
) -> None:
    """Record that a server did a step, or fail with the step, the server and its stderr."""
    run.open(call).note(step, agent, inputs, outcome)


@action
def finish(
    call: Call,
    run: Run,
    failure: Annotated[str | None, Field(description="Why the configuration failed, if it did.")] = None,
) -> dict[str, Any]:
    """Record the deployment's outcome, and return each step's results by server."""
    return fitted(call, run.open(call).finish(failure), ["results"])


@action
def forget_agents(
    call: Call,
    container: PlanName,
    agents: Annotated[list[AgentName], Field(description="Agents of servers that are gone.")],
) -> None:
    """Forget what these servers have done, so that new ones of their names are configured."""
    ServerRecords(call.cloud.swift, container).forget(agents)
