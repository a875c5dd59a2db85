"""What each of a plan's servers was given and has done, kept beside the plan's revisions."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel

from overcloud_pack.services.locking import locked
from overcloud_pack.services.swift import Swift
from tripleo_actions.configure.servers import Server
from tripleo_actions.store import names
from tripleo_actions.store.documents import Documents
from tripleo_actions.store.runs import RunStore, Stage, StepAttempt

FORMAT = 2

# Every agent's name has a dot, so this is no record of format 1, which had an object for each server.
_ROSTER = "all"
_READERS = 4


class Done(BaseModel):
    inputs: str
    """A digest of all that the step was run with."""
    result: Any


class ServerRecord(BaseModel):
    format: int = FORMAT
    agent: str
    user_data: str | None = None
    """A swift:// reference. Provisioning the agent again rewrites what it names."""
    made_with: str | None = None
    """The text of the user data that the server keeps."""
    provisioned_in: str | None = None
    """A deployment's id."""
    server_ids: list[str] = []
    """Heat's ids of the server that did the steps."""
    disk_id: str | None = None
    """What its agent answered when it was last asked."""
    left: bool = False
    """Whether it began the steps for leaving, which may have undone the others."""
    steps: dict[str, Done] = {}
    unanswered: dict[str, StepAttempt] = {}
    """Steps that were running when their deployment stopped."""

    def start_over(self) -> None:
        self.steps, self.unanswered, self.left = {}, {}, False


class Roster(BaseModel):
    format: int = FORMAT
    servers: dict[str, ServerRecord] = {}
    open_run: str | None = None
    """A run whose outcomes are not in the records yet."""

    def in_order(self) -> list[Server]:
        return sorted(map(Server.of_agent, self.servers), key=lambda each: (each.role, each.index))

    def record(self, agent: str) -> ServerRecord:
        return self.servers.setdefault(agent, ServerRecord(agent=agent))

    def note(self, stage: Stage) -> None:
        """A server that began a group has done only those of its steps that it finished this time."""
        began = {agent for each in stage.steps.values() for agent, attempt in each.items() if attempt.tries}
        for record in (self.servers[agent] for agent in began & self.servers.keys()):
            record.left |= stage.leaving
            for name, attempts in stage.steps.items():
                attempt = attempts[record.agent]
                record.steps.pop(name, None)
                record.unanswered.pop(name, None)
                if attempt.state == "done":
                    record.steps[name] = Done(inputs=attempt.inputs, result=attempt.result)
                elif attempt.state == "running":
                    record.unanswered[name] = attempt


class ServerRecords:
    def __init__(self, swift: Swift, plan_name: str) -> None:
        self._swift = swift
        self._plan_name = plan_name
        self._container = names.history_container(plan_name)
        place = swift, self._container, names.SERVERS_PREFIX
        self._rosters = Documents(*place, Roster, omit_defaults=True)
        self._format_1 = Documents(*place, ServerRecord)

    def roster(self, expected: Iterable[str] = (), but_for_run: str | None = None) -> Roster:
        """All records, with what a run that is still open has done.

        Listings lag, so records of format 1 are also looked for under the `expected` agents' names.
        """
        roster = self._rosters.get(_ROSTER)
        if roster is None:
            return self._from_format_1(expected)
        if roster.open_run not in (None, but_for_run):
            for stage in RunStore(self._swift, self._plan_name, str(roster.open_run)).stages():
                roster.note(stage)
            roster.open_run = None
        return roster

    @contextmanager
    def editing(self, expected: Iterable[str] = ()) -> Iterator[Roster]:
        """Takes a lock of its own, so the caller must hold no other."""
        with locked(self._swift.identity, f"the servers of plan {self._plan_name}"):
            roster = self.roster(expected)
            yield roster
            earlier = self._format_1_agents()
            if roster.servers:
                self._rosters.put(_ROSTER, roster)
            self._rosters.remove(earlier if roster.servers else [*earlier, _ROSTER])

    def agents(self) -> list[str]:
        return sorted(self.roster().servers)

    def forget(self, agents: Iterable[str]) -> None:
        with self.editing() as roster:
            for agent in agents:
                roster.servers.pop(agent, None)

    def _format_1_agents(self) -> list[str]:
        return [agent for agent in self._format_1.ids() if agent != _ROSTER]

    def _from_format_1(self, expected: Iterable[str]) -> Roster:
        with ThreadPoolExecutor(_READERS) as pool:
            found = pool.map(self._format_1.get, sorted({*self._format_1_agents(), *expected}))
            return Roster(servers={record.agent: record for record in found if record})
