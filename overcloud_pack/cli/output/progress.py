"""Follows a deployment: Heat's resources, then the steps on each server, and a summary."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from overcloud_pack.cli.output.spinner import Activity, fold, show_spinner
from overcloud_pack.cli.output.step_output import UnseenLines
from overcloud_pack.cli.output.text import get_own_command, say
from overcloud_pack.client import ClientError, Execution, Plan
from overcloud_pack.client.executions import FINAL_STATES
from overcloud_pack.errors import join_names
from overcloud_pack.results import Log, Status

_SHORTEST_PAUSE = 1.0
# Reading the log of a large stack is slow, and must not keep Heat busy.
_PAUSE_PER_SECOND_READ = 4
_OUTPUT_LINES_SHOWN = 10
_MOST_NAMED = 4
_ENDED = ("done", "failed")


@dataclass
class _Resource:
    """What a deployment has done at one path. Heat makes a replacement before it deletes the old one."""

    status: str = ""
    is_nested_stack: bool = False
    was_created: bool = False
    was_replaced: bool = False
    is_kept: bool = False

    def note(self, event: Mapping[str, Any]) -> None:
        status = event["status"]
        self.was_created |= status.startswith("CREATE_")
        self.was_replaced |= event["superseded"] or (
            self.status == "DELETE_COMPLETE" and status.startswith("CREATE_")
        )
        self.is_kept |= event["kept"]
        if not event["superseded"] or status == "DELETE_FAILED":
            self.status = status

    @property
    def outcome(self) -> str:
        if self.status == "DELETE_COMPLETE":
            return "kept" if self.is_kept else "created and deleted again" if self.was_created else "deleted"
        if self.status in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            return "replaced" if self.was_replaced else "created" if self.was_created else "updated"
        return self.status.partition("_")[2].lower().replace("_", " ")


@dataclass
class Journal:
    """Turns successive readings of a log into the lines that are new."""

    plan: str
    with_output: bool = False
    _seen: set[tuple[Any, ...]] = field(default_factory=set)
    _resources: dict[str, _Resource] = field(default_factory=dict)
    _steps: dict[str, str] = field(default_factory=dict)
    _skipped: dict[str, dict[str, set[str]]] = field(default_factory=dict)
    """The servers, by reason and step."""
    _unseen: UnseenLines = field(default_factory=UnseenLines)

    def news(self, log: Log) -> Iterator[str]:
        lines = [*self._events(log["events"]), *self._attempts(log["steps"])]
        # The steps of servers that leave come before Heat's events, and the others after.
        return (text for _, text in sorted(lines, key=lambda line: line[0]))

    def _events(self, events: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
        readings: Counter[tuple[Any, ...]] = Counter()
        for event in events:
            path, status = event["path"], event["status"]
            if not path:
                continue
            resource = self._resources.setdefault(path, _Resource())
            resource.is_nested_stack |= event["nested"]
            # Times are in seconds, so two events can read the same.
            key = (event["time"], event["stack"], path, status)
            readings[key] += 1
            if not self._is_new(*key, readings[key]):
                continue
            resource.note(event)
            if resource.status == "DELETE_COMPLETE":
                # A nested stack's last events come late, if at all.
                for inner_path, inner in self._resources.items():
                    if inner_path.startswith(f"{path}/"):
                        inner.status = status
            name = f"{path} (the old one)" if event["superseded"] else path
            reason = f": {event['reason']}" if status.endswith("FAILED") else ""
            words = "left the stack, and is kept" if event["kept"] else status.lower().replace("_", " ")
            yield event["time"], f"{event['time'][11:19]} {name}: {words}{reason}"

    def _attempts(self, steps: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
        for step in steps:
            server, host = (step[key].removeprefix(f"{self.plan}.") for key in ("server", "ran_on"))
            name = f"{step['step']} on {host}" + (f" for {server}" if host != server else "")
            self._steps[name] = state = step["state"]
            if state == "skipped":
                self._skipped.setdefault(step["reason"], {}).setdefault(step["step"], set()).add(server)
            if state in ("waiting", "skipped"):
                continue
            at, output = step["started_at"] or "~", self._make_output(name, step)
            took = f" in {step['seconds']:g} s" if state in _ENDED and step["seconds"] is not None else ""
            reason = f" ({step['reason']})" if state == "failed" and step["reason"] else ""
            if self._is_new(name, state):
                yield at, f"{at[11:19]:8} step {name}: {state}{took}{reason}{output}"
            elif output:
                yield at, f"{'':8} step {name}:{output}"

    def _make_output(self, name: str, step: Mapping[str, Any]) -> str:
        if not (self.with_output or step["state"] == "failed"):
            return ""
        lines = [line for _, line in self._unseen.take(name, step)]
        return "".join(
            f"\n    | {line}" for line in (lines if self.with_output else lines[-_OUTPUT_LINES_SHOWN:])
        )

    def _describe_skipped(self) -> str:
        """One line for all, so that they do not push a failure out of sight."""
        parts = []
        for reason, by_step in self._skipped.items():
            servers = sorted(set[str]().union(*by_step.values()), key=lambda name: (len(name), name))
            parts.append(
                f"{join_names(by_step, _MOST_NAMED)} on {join_names(servers, _MOST_NAMED)} ({reason})"
            )
        return f"Skipped: {'; '.join(parts)}." if parts else ""

    def _is_new(self, *key: Any) -> bool:
        known = key in self._seen
        self._seen.add(key)
        return not known

    def now(self) -> str:
        busy = [path for path, resource in self._leaves() if resource.status.endswith("IN_PROGRESS")]
        busy += [name for name, state in self._steps.items() if state == "running"]
        return f"{len(busy)} in progress: {', '.join(reversed(busy))}" if busy else "working"

    def _leaves(self) -> list[tuple[str, _Resource]]:
        """A group or a nested template is only the sum of what is in it."""
        return [
            (path, resource) for path, resource in self._resources.items() if not resource.is_nested_stack
        ]

    def summary(self) -> str:
        resources = (resource.outcome for _, resource in self._leaves())
        tallies = {"Resources": Counter(resources), "Steps": Counter(self._steps.values())}
        counted = " ".join(
            f"{what}: {', '.join(f'{count} {state}' for state, count in tally.items())}."
            for what, tally in tallies.items()
            if tally
        )
        return "\n".join(filter(None, [self._describe_skipped(), counted]))


class Follower:
    """Shows the log of an execution's deployments as it grows. A log that cannot be read fails nothing."""

    def __init__(self, plan: Plan, activity: Activity, execution_id: str) -> None:
        self._plan, self._activity, self._execution_id = plan, activity, execution_id
        self.journal = Journal(plan.name)
        self._ids: list[str] = []
        self._has_failed = False
        self._next = 0.0

    def look(self, at_once: bool = False) -> None:
        if not at_once and time.monotonic() < self._next:
            return
        began = time.monotonic()
        with suppress(ClientError):
            if self._ids and not self._has_failed:
                self._show()
            # A rollback is a second deployment of the same execution.
            while (not self._ids or self._has_failed) and self._turn_to_next():
                self._show()
        self._next = time.monotonic() + _pause_after(began)

    def _turn_to_next(self) -> bool:
        records = reversed(self._plan.deployments.status()["deployments"])
        own = [record for record in records if record["execution"] == self._execution_id]
        if len(own) <= len(self._ids):
            return False
        record = own[len(self._ids)]
        if self._ids:
            self._activity(
                f"{self.journal.summary()} Rolling back with revision {record['revision']}.".strip()
            )
            self.journal = Journal(self._plan.name)
        self._ids.append(record["id"])
        self._has_failed = False
        return True

    def _show(self) -> None:
        log = self._plan.deployments.log(self._ids[-1], with_output=False)
        for line in self.journal.news(log):
            self._activity(line)
        self._activity.describe(self.journal.now())
        self._has_failed = (log["deployment"] or {}).get("outcome") == "FAILED"


def find_decided_elsewhere(status: Status, paused: Execution) -> dict[str, Any] | None:
    """Another engine cannot resume the execution, so only its record tells of a decision there."""
    for record in status["deployments"]:
        if record.get("proposed_in") == paused.id or (record["execution"] == paused.id and record["outcome"]):
            return record
    return None


def follow_deployment(plan: Plan, execution: Execution, after_approval: bool = False) -> Execution:
    """Return the execution once it has ended, or is paused for an approval."""
    began = time.monotonic()

    def is_paused(current: Execution) -> bool:
        follower.look()
        if current.state != "PAUSED":
            return False
        status = plan.deployments.status()
        waits = any(entry["execution"] == execution.id for entry in status["awaiting_approval"])
        return (waits and not after_approval) or find_decided_elsewhere(status, execution) is not None

    try:
        with show_spinner(name_execution(execution)) as activity:
            follower = Follower(plan, activity, execution.id)
            execution = plan.client.wait(execution, until=is_paused)
            follower.look(at_once=True)
    except KeyboardInterrupt:
        command = get_own_command()
        say(
            f"It goes on in Mistral. To watch: {command} log {plan.name} --follow\n"
            f"To stop it: {command} cancel {plan.name}"
        )
        raise
    if execution.state in FINAL_STATES:
        say(fold(f"{follower.journal.summary()} It took {time.monotonic() - began:.0f} s.".strip()))
    return execution


def follow_log(
    read: Callable[[str | None], Log], journal: Journal, show: Callable[[str], None], first: Log
) -> Log:
    """Show a deployment's lines until it has an outcome."""
    log, pause = first, _SHORTEST_PAUSE
    while True:
        for line in journal.news(log):
            show(fold(line))
        if not log["deployment"] or log["deployment"]["outcome"]:
            return log
        time.sleep(pause)
        began = time.monotonic()
        log = read(log["deployment"]["id"])
        pause = _pause_after(began)


def _pause_after(reading_began: float) -> float:
    return max(_SHORTEST_PAUSE, _PAUSE_PER_SECOND_READ * (time.monotonic() - reading_began))


def name_execution(execution: Execution) -> str:
    return f"{execution.workflow.rpartition('.')[2]} (execution {execution.id})"
