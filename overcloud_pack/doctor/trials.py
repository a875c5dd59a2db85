"""Checks that do what workflows do, and look at the outcome."""

import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from overcloud_pack.client.executions import FINAL_STATES, Execution
from overcloud_pack.doctor.findings import Finding
from overcloud_pack.doctor.installation import WORKFLOW_SECONDS, Installation
from overcloud_pack.doctor.node_checks import SHARED_LOCK_CURE

# On a busy Mistral, the calls of a short round may not meet.
_HOLD_SECONDS = (1, 3, 9)


def try_workflows(installation: Installation) -> Iterator[Finding]:
    cure = "Read the engine's log. The pack's YAQL functions run there, and use Mistral's internals."
    listing = installation.run("tripleo.plan_management.v1.list_plans")
    if listing.output.get("status") != "SUCCESS":
        yield Finding(f"list_plans should succeed, but {_describe_outcome(listing)}", cure)
    missing = installation.run("tripleo.revisions.v1.history", container=f"doctor-{uuid.uuid4().hex}")
    if missing.state != "ERROR" or (missing.output.get("error") or {}).get("code") != "PlanNotFound":
        yield Finding(
            f"The history of a missing plan should be refused, but {_describe_outcome(missing)}", cure
        )


def _describe_outcome(execution: Execution) -> str:
    if execution.state not in FINAL_STATES:
        return f"it was still {execution.state} after {WORKFLOW_SECONDS} s."
    said = execution.output.get("message") or (execution.state_info or "").partition("\n")[0]
    return f"it ended as {execution.state}. {said}".strip()


def try_object_store(installation: Installation) -> Iterator[Finding]:
    for finding in installation.call("pack.doctor.try_store")["findings"]:
        yield Finding(**finding)


def lock_contention(installation: Installation) -> Iterator[Finding]:
    executors = len(installation.inventory.executors)
    for seconds in _HOLD_SECONDS:
        began = time.monotonic()
        answers = _contend(installation, 2 * executors, seconds)
        holders = [answer["executor"] for answer in answers if answer["held"]]
        # Holding it in turn would have taken longer. Only this machine's clock is used.
        if len(holders) > 1 and time.monotonic() - began < len(holders) * seconds:
            who = " and the ".join(sorted(set(holders)))
            yield Finding(
                f"One lock had {len(holders)} holders at once, on the {who}.",
                f"{SHARED_LOCK_CURE} With Redis, every node needs the same release of tooz.",
            )
            return
        if len(holders) == 1 and len({answer["executor"] for answer in answers}) >= min(executors, 2):
            return
    yield Finding(
        "The executors could not be made to ask for one lock at the same time.",
        "Run doctor again when Mistral is less busy.",
        is_fault=False,
    )


def _contend(installation: Installation, calls: int, seconds: int) -> list[Any]:
    name = uuid.uuid4().hex

    def ask(_number: int) -> Any:
        return installation.call("pack.doctor.contend_for_lock", lock=name, seconds=seconds)

    with ThreadPoolExecutor(calls) as pool:
        return list(pool.map(ask, range(calls)))
