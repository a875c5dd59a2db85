"""Follows a deployment: Heat's resources, then the steps on each server, and a summary."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from overcloud_pack.cli.common import Activity, working
from overcloud_pack.cli.text import own_command, say
from overcloud_pack.client import ClientError, Execution, Plan
from overcloud_pack.client.executions import FINAL_STATES
from overcloud_pack.client.results import Log

_SHORTEST_PAUSE = 1.0
# Reading the log of a large stack is slow, and must not keep Heat busy.
_PAUSE_PER_SECOND_READ = 4
_OUTPUT_LINES_SHOWN = 10
_ENDED = ("done", "failed")


@dataclass
class Journal:
    """Turns successive readings of a log into the lines that are new."""

    plan: str
    with_output: bool = False
    _seen: set[tuple[Any, ...]] = field(default_factory=set)
    _resources: dict[str, str] = field(default_factory=dict)
    _steps: dict[str, str] = field(default_factory=dict)

    def news(self, log: Log) -> Iterator[str]:
        lines = [*self._events(log["events"]), *self._attempts(log["steps"])]
        # The steps of servers that leave come before Heat's events, and the others after.
        return (text for _, text in sorted(lines, key=lambda line: line[0]))

    def _events(self, events: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
        for event in events:
            if self._is_new(*event.values()) and event["resource"] != event["stack"]:
                name, status = self._path(event), event["status"]
                self._resources[name] = status
                if status == "DELETE_COMPLETE":
                    # Heat drops a nested stack's last events along with the stack.
                    inside = [each for each in self._resources if each.startswith(f"{name}/")]
                    self._resources |= dict.fromkeys(inside, status)
                reason = f": {event['reason']}" if status.endswith("FAILED") else ""
                yield (
                    event["time"],
                    f"{event['time'][11:19]} {name}: {status.lower().replace('_', ' ')}{reason}",
                )

    def _attempts(self, steps: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
        for step in steps:
            name, state = f"{step['step']} on {step['server'].removeprefix(f'{self.plan}.')}", step["state"]
            self._steps[name] = state
            if state == "waiting" or not self._is_new(name, state):
                continue
            took = f" in {step['seconds']:g} s" if state in _ENDED and step["seconds"] is not None else ""
            reason = f" ({step['reason']})" if step["reason"] else ""
            at = step["started_at"] or "~"
            yield at, f"{at[11:19]:8} step {name}: {state}{took}{reason}{self._output(step)}"

    def _output(self, step: Mapping[str, Any]) -> str:
        if not (self.with_output or step["state"] == "failed"):
            return ""
        lines = [line for stream in ("stdout", "stderr") for line in str(step[stream] or "").splitlines()]
        return "".join(
            f"\n    | {line}" for line in (lines if self.with_output else lines[-_OUTPUT_LINES_SHOWN:])
        )

    def _path(self, event: Mapping[str, Any]) -> str:
        """Heat names a nested stack after its parent and its resource, and adds twelve random characters."""
        parents = event["stack"].removeprefix(self.plan).split("-")
        named = [
            part for part in parents if part and not (len(part) == 12 and part.isalnum() and part.islower())
        ]
        return "/".join([*named, event["resource"]])

    def _is_new(self, *key: Any) -> bool:
        known = key in self._seen
        self._seen.add(key)
        return not known

    def now(self) -> str:
        busy = [name for name, state in self._resources.items() if state.endswith("IN_PROGRESS")]
        busy += [name for name, state in self._steps.items() if state == "running"]
        return f"{len(busy)} in progress: {', '.join(reversed(busy))}" if busy else "working"

    def summary(self) -> str:
        words = {"CREATE_COMPLETE": "created", "UPDATE_COMPLETE": "updated", "DELETE_COMPLETE": "deleted"}
        resources = (
            words.get(state, state.partition("_")[2].lower().replace("_", " "))
            for state in self._resources.values()
        )
        tallies = {"Resources": Counter(resources), "Steps": Counter(self._steps.values())}
        return " ".join(
            f"{what}: {', '.join(f'{count} {state}' for state, count in tally.items())}."
            for what, tally in tallies.items()
            if tally
        )


class Follower:
    """Shows the log of one deployment as it grows. A log that cannot be read never fails the deployment."""

    def __init__(
        self, plan: Plan, activity: Activity, journal: Journal, find: Callable[[], str | None]
    ) -> None:
        self._plan, self._activity, self._journal, self._find = plan, activity, journal, find
        self._id: str | None = None
        self._next = 0.0

    def look(self, at_once: bool = False) -> None:
        if not at_once and time.monotonic() < self._next:
            return
        began = time.monotonic()
        with suppress(ClientError):
            if deployment_id := self._id or self._find():
                self._id = deployment_id
                for line in self._journal.news(self._plan.deployments.log(deployment_id)):
                    self._activity(line)
                self._activity.describe(self._journal.now())
        self._next = time.monotonic() + _pause_after(began)


def follow_deployment(plan: Plan, execution: Execution, after_approval: bool = False) -> Execution:
    """Return the execution once it has ended, or is paused for an approval."""
    journal, began = Journal(plan.name), time.monotonic()

    def find() -> str | None:
        records = plan.deployments.status()["deployments"]
        return next((str(each["id"]) for each in records if each["execution"] == execution.id), None)

    def is_paused(current: Execution) -> bool:
        follower.look()
        if current.state != "PAUSED":
            return False
        return not after_approval and any(
            each["execution"] == execution.id for each in plan.deployments.status()["awaiting_approval"]
        )

    # The short name fits 80 columns. Scripts read the whole one in logs.
    name = execution.workflow.rpartition(".")[2] if sys.stderr.isatty() else execution.workflow
    try:
        with working(f"{name} (execution {execution.id})") as activity:
            follower = Follower(plan, activity, journal, find)
            tasks = None if activity.is_live else lambda task, state: activity(f"{task}: {state.lower()}")
            execution = plan.client.wait(execution, on_task=tasks, until=is_paused)
            follower.look(at_once=True)
    except KeyboardInterrupt:
        command = own_command()
        say(
            f"It goes on in Mistral. To watch: {command} log {plan.name} --follow\n"
            f"To stop it: {command} cancel {plan.name}"
        )
        raise
    if execution.state in FINAL_STATES:
        say(f"{journal.summary()} It took {time.monotonic() - began:.0f} s.".strip())
    return execution


def follow_log(
    read: Callable[[str | None], Log], journal: Journal, show: Callable[[str], None], first: Log
) -> Log:
    """Show a deployment's lines until it has an outcome."""
    log, pause = first, _SHORTEST_PAUSE
    while True:
        for line in journal.news(log):
            show(line)
        if not log["deployment"] or log["deployment"]["outcome"]:
            return log
        time.sleep(pause)
        began = time.monotonic()
        log = read(log["deployment"]["id"])
        pause = _pause_after(began)


def _pause_after(reading_began: float) -> float:
    return max(_SHORTEST_PAUSE, _PAUSE_PER_SECOND_READ * (time.monotonic() - reading_began))
