"""What plans need from many agents at once. murano_actions supplies it, through an entry point."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

from overcloud_pack.agent_interface.agent_work import Attempt, Job, Lines, Work
from overcloud_pack.framework.action import Call
from overcloud_pack.services.cloud import Cloud

SLICE_SECONDS = 10
# A step starts within this time of the `may_send` that allowed it, or never.
START_SECONDS = 5
# What a polled action returns while it has more to do.
GOING_ON = {"done": False, "pause": 1}


@dataclass(frozen=True)
class Slice:
    """One action's share of a long job."""

    until: float
    """By `time.monotonic`."""
    save: Callable[[], None]
    """Stores the attempts. It is called before a plan is sent, and before a reply is acknowledged."""
    may_send: Callable[[], bool]
    on_output: Callable[[str, Attempt, Lines], None] = lambda _agent, _attempt, _lines: None


@dataclass(frozen=True)
class UserData:
    reference: str
    text: str


class Fleet(Protocol):
    def agents(self) -> Collection[str]:
        """The project's agents."""

    def provision(self, agents: Collection[str]) -> dict[str, UserData]: ...

    def stored_user_data(self, agents: Collection[str]) -> dict[str, UserData]:
        """What provisioning last wrote, for those that have any."""

    def connected(self, agents: Collection[str]) -> Collection[str]:
        """Those that are on their queues now. One that is deep in a long plan may not be."""

    def deprovision(self, agents: Collection[str]) -> None: ...

    def advance(self, work: Work, job: Job, attempts: Mapping[str, Attempt], part: Slice) -> None:
        """Send and listen until no attempt is open, the slice ends, or nothing more may be sent."""

    def collect_late(
        self, attempts: Collection[tuple[str, Attempt]], mask: Callable[[str], str] | None = None
    ) -> None:
        """Close those of these abandoned attempts, each with its agent, that have a reply by now."""


def is_cancelled(call: Call) -> bool:
    execution = call.credentials.execution_id
    return bool(execution) and call.cloud.mistral.state(str(execution)) in ("CANCELLED", "ERROR")


def open_fleet(cloud: Cloud) -> Fleet:
    return _load_factory()(cloud)


@cache
def _load_factory() -> Callable[[Cloud], Fleet]:
    (entry,) = entry_points(group="overcloud_pack.fleet")
    factory: Callable[[Cloud], Fleet] = entry.load()
    return factory
