"""The plan's side of configuring servers."""

import time
from dataclasses import dataclass
from typing import Annotated, Any, cast

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.agent_interface.fleet import GOING_ON, SLICE_SECONDS
from overcloud_pack.errors import Problem
from overcloud_pack.framework.action import Call, action, internal
from overcloud_pack.framework.inputs import InputGroup, Verbatim
from tripleo_actions.configure.checking import VARIABLE_NAME
from tripleo_actions.errors import StepFailed
from tripleo_actions.inputs import AgentName, DeploymentId, Names, PlanName
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps import ad_hoc, completion, overview
from tripleo_actions.operations.steps import agents as plan_agents
from tripleo_actions.operations.steps.phases import Phases


@dataclass(frozen=True)
class Run(InputGroup):
    container: PlanName
    deployment_id: DeploymentId


def _report_poll(done: bool) -> dict[str, Any]:
    return {"done": True} if done else GOING_ON


@internal
@action
def before_stack(
    call: Call,
    run: Run,
    skip_leaving: Annotated[
        Names | None,
        Field(
            description="Servers to remove without their `when: leaving` steps, such as dead ones; or `all`."
        ),
    ] = None,
) -> dict[str, Any]:
    """Provision new servers' agents, and run leaving servers' steps. Repeat it until it is `done`."""
    return _report_poll(Phases(call, run.container, run.deployment_id).before_stack(skip_leaving or []))


@internal
@action
def after_stack(call: Call, run: Run) -> dict[str, Any]:
    """Remove the agents of servers that Heat no longer has. Repeat it until it is `done`."""
    return _report_poll(
        Phases(call, run.container, run.deployment_id).after_stack(time.monotonic() + SLICE_SECONDS)
    )


@internal
@action
def advance(call: Call, run: Run) -> dict[str, Any]:
    """Wait for the deployment's agents and run its steps, for a few seconds. Repeat it until it is `done`."""
    return _report_poll(Phases(call, run.container, run.deployment_id).configure())


@internal
@action
def retire(
    call: Call,
    container: PlanName,
    agents: Annotated[list[AgentName], Field(description="Agents of servers that are gone.")],
) -> dict[str, Any]:
    """Remove these agents and their records. Repeat it until it is `done`."""
    return _report_poll(plan_agents.retire(call, container, agents, time.monotonic() + SLICE_SECONDS))


@internal
@action
def run_on_servers(
    call: Call,
    container: PlanName,
    role: Annotated[str | None, Field(description="Run on each server of this role.")] = None,
    servers: Annotated[Names | None, Field(description="Or on these servers, such as Member-0.")] = None,
    command: Annotated[str | None, Verbatim, Field(description="A shell command.")] = None,
    script: Annotated[
        str | None,
        Verbatim,
        Field(description="Or a script: a file under the plan's Resources, or its text."),
    ] = None,
    parameters: Annotated[
        dict[Annotated[str, Field(pattern=f"^{VARIABLE_NAME}$")], Any] | None,
        Field(description="Environment variables. They show in the execution's input."),
    ] = None,
    concurrency: Annotated[int, Field(ge=1, description="How many servers run it at a time.")] = 10,
    agent_timeout: Annotated[
        int, Field(ge=1, le=30 * 24 * 3600, description="Seconds for each server.")
    ] = 600,
) -> results.CommandProgress:
    """Run a command or a script on a plan's servers, for a few seconds. Repeat it until it is `done`."""
    wanted = ad_hoc.AdHocCommand(
        container, role, servers or [], command, script, parameters or {}, concurrency, agent_timeout
    )
    result = ad_hoc.advance(call, wanted)
    return cast(results.CommandProgress, {"done": True, **result} if result else GOING_ON)


@internal
@action
def report_failures(
    call: Call,
    message: Annotated[str, Field(description="What to say first.")],
    failures: Annotated[dict[str, str], Field(description="Why it failed, by server.")],
) -> None:
    """Fail, naming each server on which a command failed."""
    raise StepFailed(message, [Problem(reason, field=server) for server, reason in failures.items()])


@internal
@action
def get_command_output(
    call: Call,
    container: PlanName,
    execution_id: Annotated[
        str, Field(pattern=r"^[\w-]{1,64}$", description="An execution of run_on_servers.")
    ],
) -> results.CommandOutput:
    """The last lines that a command has printed on each server where it still runs."""
    return ad_hoc.read_output_so_far(call, container, execution_id)


@action
def list_servers(call: Call, container: PlanName) -> results.Servers:
    """Each server's addresses, its agent's state and the steps that it has done, and an Ansible inventory."""
    return overview.list_servers(PlanContext(call, container))


@internal
@action
def finish(
    call: Call,
    run: Run,
    failure: Annotated[str | None, Field(description="Why the configuration failed, if it did.")] = None,
    beside: Annotated[Any, Field(description="What the workflow puts into the same output.")] = None,
) -> results.Configured:
    """Record the deployment's outcome, and return each step's results by server."""
    call.shares_output_with = beside
    return completion.finish(PlanContext(call, run.container), run.deployment_id, failure)
