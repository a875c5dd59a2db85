"""Work for agents, and how far it has got. Plain data that both halves of the pack share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from overcloud_pack.errors import PackError

State = Literal["waiting", "running", "done", "skipped", "failed"]
ParametersByAgent = Mapping[str, Mapping[str, Any]]


class AgentTimeout(PackError):
    """No result came by the deadline. `details.outcome` says what is known of the plan."""


class Attempt(BaseModel):
    """One job on one agent. Its owner stores it, so that any executor can go on with it."""

    call_id: str
    """Of the current try. An agent runs an id once, however often it is sent."""
    state: State = "waiting"
    tries: int = 0
    started_at: float | None = None
    finished_at: float | None = None
    deadline: float | None = None
    """Of the current try. None between tries."""
    send_at: float = 0
    """When to send the next try, or this one again."""
    agent_seen: bool = False
    message: str | None = None
    result: Any = None
    result_location: str | None = None
    error: dict[str, Any] | None = None

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "running")


@dataclass(frozen=True)
class Template:
    """A Murano execution plan template."""

    path: str
    content: bytes
    read_resource: Callable[[str], bytes | None]
    parameters: ParametersByAgent


@dataclass(frozen=True)
class Program:
    """A shell command, or the script or playbook `entry` among `files`."""

    kind: Literal["command", "script", "playbook"]
    entry: str
    files: Mapping[str, bytes]
    parameters: ParametersByAgent
    role: str | None = None
    """The inventory group of a playbook's host."""
    output_bytes: int = 40_000
    """How much of the end of stdout, and of stderr, is kept."""


@dataclass(frozen=True)
class Probe:
    """Asks whether the agent answers. The result is an id that lasts as long as the server's disk."""


Work = Template | Program | Probe


@dataclass(frozen=True)
class Job:
    """How work is run on many agents."""

    concurrency: int = 10
    timeout: float | None = None
    """Seconds for each try. Defaults to the config's."""
    on_restart: Literal["fail", "rerun"] = "fail"
    reboots: bool = False
    retries: int = 0
    delay: float = 0
    max_result_bytes: int = 100_000
