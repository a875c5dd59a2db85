"""The inputs that the agent actions share."""

import re
import time
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from murano_actions import sources
from murano_actions.broker.addresses import NAME_PATTERN
from murano_actions.calls import outcomes
from murano_actions.calls.single_call import CALL_ID_PATTERN, Order
from murano_actions.config import settings
from murano_actions.plan import building, checks
from murano_actions.plan.checks import Plan
from murano_actions.plan.sending import OnRestart
from overcloud_pack import swift_references
from overcloud_pack.framework.action import Call
from overcloud_pack.framework.inputs import InputGroup

MAX_TIMEOUT_SECONDS = 30 * 24 * 3600


def _check_agent_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError(
            "use up to 128 letters, digits, dots, dashes and underscores, from a letter or digit"
        )
    return name


ANY_CASE = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)

AgentName = Annotated[
    str, AfterValidator(_check_agent_name), Field(description="The agent's name in this project.")
]
CallId = Annotated[str, Field(pattern=f"^{CALL_ID_PATTERN}$", description="What `send` returned.")]
Template = Annotated[
    dict[str, Any] | str,
    Field(
        description="An execution plan template: a mapping, YAML or JSON text, swift://CONTAINER/OBJECT, "
        "or the name of a file in `resources`."
    ),
]
ResourceFiles = Annotated[
    dict[str, str | dict[str, str]] | Annotated[str, Field(pattern=f"^{swift_references.SCHEME}")] | None,
    Field(
        description="The package's Resources folder: swift://CONTAINER/PREFIX/, or a mapping of paths "
        "(scripts/run.sh) to text, to swift:// references or to {base64: ...}."
    ),
]
Parameters = Annotated[dict[str, Any] | None, Field(description="The values of the template's $names.")]
RawPlan = Annotated[
    dict[str, Any] | str,
    Field(
        description="A prepared execution plan: a mapping, YAML or JSON text, or swift://CONTAINER/OBJECT."
    ),
]
Timeout = Annotated[
    float | None,
    Field(
        gt=0,
        le=MAX_TIMEOUT_SECONDS,
        description="Seconds from the workflow's start to the call's deadline. A plan's default is "
        "agent_timeout in the config, or 3600.",
    ),
]
Restart = Annotated[
    OnRestart,
    ANY_CASE,
    Field(description="If the agent restarts in mid-plan: `fail` with AgentRestarted, or `rerun` the plan."),
]
StartedAt = Annotated[
    float | None,
    Field(ge=0, lt=2**33, description="When the workflow started, in seconds since 1970. Defaults to now."),
]
ResultLimit = Annotated[
    int, Field(ge=1000, le=outcomes.MAX_INLINE_BYTES, description="A larger result goes to Swift.")
]


@dataclass(frozen=True)
class Package(InputGroup):
    template: Template
    resources: ResourceFiles = None
    parameters: Annotated[
        dict[str, Any] | Annotated[str, Field(pattern=f"^{swift_references.SCHEME}")] | None,
        Field(description="The values of the template's $names, or swift://CONTAINER/OBJECT to hide them."),
    ] = None
    bound: Annotated[bool, Field(description="The template is bound already, so leave its $ alone.")] = False

    def prepare(self, call: Call) -> Plan:
        template, resources = sources.read_package(call.cloud.swift, self.template, self.resources)
        values = None if self.bound else sources.read_parameters(call.cloud.swift, self.parameters or {})
        return building.prepare(template, resources, values)


@dataclass(frozen=True)
class Raw(InputGroup):
    plan: RawPlan

    def check(self, call: Call) -> Plan:
        return checks.check_plan(sources.read_document(call.cloud.swift, self.plan, "plan"))


@dataclass(frozen=True)
class Target(InputGroup):
    agent: AgentName
    agent_timeout: Timeout = None
    on_restart: Restart = "fail"
    started_at: StartedAt = None

    def order(self, call: Call) -> Order:
        """A repeated task has the same key, and so is the same call."""
        start = self.started_at or time.time()
        deadline = start + (self.agent_timeout or settings.agent_timeout)
        return Order(call.task_key, self.agent, start, deadline, self.on_restart)
