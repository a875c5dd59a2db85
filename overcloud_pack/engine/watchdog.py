"""Looks after each execution of the pack, through a job in Mistral's own scheduler.

While the execution runs, the job repeats the steps that Mistral has lost. While it is paused the job comes
ever more rarely, and in the end not at all. Once it has ended, the job has its trusts deleted.
"""

from datetime import datetime, timedelta, timezone
from typing import Any

from overcloud_pack.auth.trust_release import LISTING_SECONDS
from overcloud_pack.config import settings
from overcloud_pack.engine import executions, jobs, releases, revival, trust_jobs

# Jobs in Mistral's database hold these names, so they stay if this module moves.
_LOOK = "overcloud_pack.watchdog.look"
_LOOK_AGAIN = "overcloud_pack.engine.watchdog.look_again"
_LOOK_EVERY_SECONDS = 15
# Hundreds of executions may be waiting for agents, with no step to lose.
_LOOK_AT_HELD_SECONDS = 90
_LONGEST_REST_SECONDS = 900
# Times in the database are cut to whole seconds.
_SETTLED_AFTER = timedelta(seconds=LISTING_SECONDS + 1)


def watch(root_id: str) -> None:
    """Look after the execution and its sub-workflows until it ends. Call it in an engine's transaction."""
    with jobs.log_failure_of("the watchdog", root_id):
        if not jobs.exists(_make_key(root_id)):
            _look_soon(root_id, executions.get_project(root_id))


def look(root_id: str) -> None:
    """The scheduled job. Stored jobs hold its name and argument, so neither may change."""
    from mistral.db.v2 import api

    with api.transaction():
        root = api.load_workflow_execution(root_id)
        state = root.state if root else None
        project_id = root.project_id if root else executions.get_request_context().project_id
        ran = (
            (root.created_at.replace(tzinfo=timezone.utc), executions.get_changed_at(root)) if root else None
        )
        idle = datetime.now(timezone.utc) - ran[1] if ran else timedelta(seconds=_LONGEST_REST_SECONDS)
        if state == "RUNNING":
            # Where Mistral cannot notice an executor's death, this job has to.
            calm = releases.find_installed().recovers_lost_actions and executions.has_held_action(root_id)
            _look_soon(root_id, project_id, _LOOK_AT_HELD_SECONDS if calm else _LOOK_EVERY_SECONDS)
        elif _is_waiting(root, idle):
            if idle.total_seconds() < settings.trust_lifetime:
                _rest(root_id, project_id, idle)
            return
    if state == "RUNNING":
        with jobs.log_failure_of("the watchdog", root_id), jobs.act_without_token(project_id, root_id):
            revival.revive(root_id)
    else:
        trust_jobs.release(root_id, ran, try_again=lambda: _rest(root_id, project_id, idle))


def look_again(root_id: str) -> None:
    """The scheduled job after a rest. An execution that was resumed meanwhile has a new `look` already."""
    from mistral.db.v2 import api

    with api.transaction(read_only=True):
        watched = jobs.exists(_make_key(root_id))
    if not watched:
        look(root_id)


def _is_waiting(root: Any, idle: timedelta) -> bool:
    """Whether it is paused, or has only just ended."""
    return root is not None and (root.state not in executions.ENDED or idle < _SETTLED_AFTER)


def _look_soon(root_id: str, project_id: str, seconds: int = _LOOK_EVERY_SECONDS) -> None:
    jobs.schedule(_LOOK, seconds, _make_key(root_id), project_id, root_id)


def _rest(root_id: str, project_id: str, idle: timedelta) -> None:
    seconds = min(max(idle, _SETTLED_AFTER).total_seconds(), _LONGEST_REST_SECONDS)
    jobs.schedule(_LOOK_AGAIN, seconds, f"pack-resting-{root_id}", project_id, root_id)


def _make_key(root_id: str) -> str:
    return f"pack-watchdog-{root_id}"
