"""Work for agents, and how far it has got. Plain data that both halves of the pack share."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from overcloud_pack.errors import PackError

State = Literal["waiting", "running", "done", "skipped", "failed"]
ParametersByAgent = Mapping[str, Mapping[str, Any]]

SILENT_SECONDS = 45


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
    """Whether the work may have reached the agent."""
    heard_at: float | None = None
    """When this try began, or the agent last showed that it lives."""
    clock_offset: float = 0
    """How far the server's clock is ahead of ours, if the server has had to say."""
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
    """The group of a playbook's host, if `inventory` lacks that host."""
    output_bytes: int = 40_000
    """How much of the end of stdout, and of stderr, is kept."""
    inventory: Mapping[str, Mapping[str, Mapping[str, Any]]] = field(default_factory=dict)
    """For a playbook: each group's hosts, with their variables."""
    hosts: Mapping[str, str] = field(default_factory=dict)
    """Each agent's name in `inventory`. A playbook runs on that host alone."""
    name: str = ""
    """Tells playbooks apart, such as by their paths. A server keeps the handlers that each one still owes."""


@dataclass(frozen=True)
class File:
    dest: str
    content: bytes
    mode: int | None = None
    """Like the owner and the group, it defaults to the old file's. A new file gets 0644 and the agent's."""
    owner: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Files:
    """Writes a file on each server, atomically. The result is a program's, with `changed`."""

    by_agent: Mapping[str, File]


@dataclass(frozen=True)
class Probe:
    """Asks whether the agent answers. The result is an id that lasts as long as the server's disk."""


Work = Template | Program | Files | Probe


@dataclass(frozen=True)
class Lines:
    """Whole lines that a running program has printed, not masked. Reports may overlap, or leave gaps."""

    stream: Literal["stdout", "stderr"]
    first: int
    """The number of `lines[0]` in this try's stream, from 0."""
    lines: list[str]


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
    known_agents: Collection[str] = ()
    """Those that have answered before, and so count as dead after `SILENT_SECONDS` without a sign of life."""
    mask: Callable[[str], str] | None = None
    """Hides secrets, so that no cut splits one. Without it, cuts fall between lines. Results stay clear."""
    max_failures: int | None = None
    """Once more attempts than this have failed, those that wait are left waiting."""
