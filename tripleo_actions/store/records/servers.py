"""Keeps the roster of a plan's servers beside the plan's revisions."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.store import names
from tripleo_actions.store.records.documents import Documents
from tripleo_actions.store.records.roster import FORMAT, Done, Roster, ServerRecord
from tripleo_actions.store.records.runs import MOST_INLINE_BYTES, Output, Results, RunStore, run_side_by_side

# Every agent's name has a dot, so this is no record of format 1, which had an object for each server.
_ROSTER = "all"


class ServerRecords:
    """A damaged roster counts as a missing one, and the next deployment finds its servers again."""

    def __init__(self, swift: ObjectStore, plan_name: str) -> None:
        self._swift = swift
        self._plan_name = plan_name
        place = swift, names.name_history_container(plan_name), names.SERVERS_PREFIX
        self._rosters = Documents(*place, Roster, omit_defaults=True)
        self._format_1 = Documents(*place, ServerRecord)
        self.results = Results(swift, plan_name)

    def roster(self, expected: Iterable[str] = (), but_for_run: str | None = None) -> Roster:
        """All records, with what a run that is still open has done.

        Listings lag, so records of format 1 are also looked for under the `expected` agents' names.
        """
        return self._merge_open_run(self._stored(expected), but_for_run)

    @contextmanager
    def editing(self, expected: Iterable[str] = (), but_for_run: str | None = None) -> Iterator[Roster]:
        """Takes a lock of its own, so the caller must hold no other."""
        with self._swift.hold_lock(f"the servers of plan {self._plan_name}"):
            stored = self._rosters.get_if_whole(_ROSTER)
            roster = stored or self._migrate_format_1(expected)
            is_old, earlier_results = stored is None or stored.format < FORMAT, roster.list_results_apart()
            before = None if is_old else roster.model_dump()
            yield self._merge_open_run(roster, but_for_run)
            self._move_results_apart(roster)
            roster.format = FORMAT
            if not (roster.servers or roster.once):
                self._rosters.remove([_ROSTER])
            elif roster.model_dump() != before:
                self._rosters.put(_ROSTER, roster)
            if is_old:
                self._rosters.remove(self._format_1_agents())
            if unused := earlier_results - roster.list_results_apart():
                self.results.remove(unused)

    def close_run(self, run: RunStore) -> None:
        """Take in what the run has done, unless a later one has been opened since."""
        with self.editing(but_for_run="") as roster:
            if roster.open_run == run.id:
                _take_in(roster, run)

    def agents(self) -> list[str]:
        return sorted(self._stored(()).servers)

    def revisions(self) -> set[int]:
        """Those whose secrets any server may hold."""
        return {number for record in self._stored(()).servers.values() for number in record.revisions}

    def forget(self, agents: Iterable[str], founding: Collection[str] = ()) -> None:
        with self.editing() as roster:
            for agent in agents:
                roster.start_over(agent, founding)
                del roster.servers[agent]

    def _stored(self, expected: Iterable[str]) -> Roster:
        return self._rosters.get_if_whole(_ROSTER) or self._migrate_format_1(expected)

    def _merge_open_run(self, roster: Roster, but_for_run: str | None) -> Roster:
        """An empty `but_for_run` leaves any run open."""
        if roster.open_run and but_for_run not in ("", roster.open_run):
            _take_in(roster, RunStore(self._swift, self._plan_name, roster.open_run))
        return roster

    def _move_results_apart(self, roster: Roster) -> None:
        """Those of late replies and of older formats. One that a single server has may be its role's."""
        holders = Counter(step for step, _, _ in roster.all_done())

        def move(found: tuple[str, str, Done]) -> None:
            step, agent, done = found
            self.results.put(step, agent, output := Output(result=done.result))
            done.result, done.apart = None, output.reference()

        large = [
            (step, agent, done)
            for step, agent, done in roster.all_done()
            if holders[step] > 1 and len(json.dumps(done.result)) > MOST_INLINE_BYTES
        ]
        run_side_by_side(move, large)

    def _format_1_agents(self) -> list[str]:
        return [agent for agent in self._format_1.ids() if agent != _ROSTER]

    def _migrate_format_1(self, expected: Iterable[str]) -> Roster:
        found = run_side_by_side(self._format_1.get_if_whole, sorted({*self._format_1_agents(), *expected}))
        records = {record.agent: record for record in found if record}
        marks = (record.restored_after for record in records.values() if record.restored_after is not None)
        return Roster(servers=records, restored_after=next(marks, None))


def mark_as_restored(records: Mapping[str, bytes]) -> dict[str, bytes]:
    """A backup's records. Those of servers say how far the backup knew, since the stack may have moved on."""
    documents = {name: json.loads(content) for name, content in sorted(records.items())}
    deployments = [
        document
        for name, document in documents.items()
        if name.startswith(names.DEPLOYMENTS_PREFIX) and isinstance(document, dict)
    ]
    # Ids count down, so the first is the newest.
    last = next((record for record in deployments if record.get("stack_changed_at")), {})
    mark = {"restored_after": last.get("id", "") if last.get("outcome") else ""}
    return dict(records) | {
        name: json.dumps(mark | document).encode()
        for name, document in documents.items()
        if name.startswith(names.SERVERS_PREFIX) and isinstance(document, dict)
    }


def _take_in(roster: Roster, run: RunStore) -> None:
    try:
        index, reached = run.reached()
    except DamagedRecord:
        roster.doubt()
    else:
        if index:
            roster.take_run(index, reached)
    roster.open_run = None
