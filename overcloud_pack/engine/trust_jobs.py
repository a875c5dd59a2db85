"""Makes and deletes trusts from the engine, in a background thread, so that only that thread waits."""

import logging
from collections.abc import Callable

from overcloud_pack.auth import credentials, shape, trust_release
from overcloud_pack.engine import background, executions, jobs
from overcloud_pack.errors import PackError

LOG = logging.getLogger(__name__)

# Jobs in Mistral's database hold this name, so it stays if this module moves.
_MAKE = "overcloud_pack.engine.trust_jobs.make"
# Usually the first action has made the trust by then.
_FIRST_TRY_SECONDS = 2
_NEXT_TRY_SECONDS = 15
_BACKLOG = 1000


def make_soon(root_id: str, sealed: str) -> None:
    """For a workflow that waits or pauses before its first action of the pack. Call it in a transaction."""
    with jobs.log_failure_of("the job that makes its trust", root_id):
        _schedule(_FIRST_TRY_SECONDS, root_id, executions.get_project(root_id), sealed)


def make(root_id: str, sealed: str) -> None:
    """The scheduled job. Stored jobs hold its name and arguments, so neither may change."""
    from mistral.db.v2 import api

    with api.transaction(read_only=True):
        root = api.load_workflow_execution(root_id)
        if root is None or root.state in executions.ENDED:
            return
        project_id = root.project_id
    with jobs.act_without_token(project_id, root_id):
        held = credentials.unseal(executions.get_request_context(), sealed)

    def made() -> bool:
        shape.current.make_trust(held)
        return True

    _run_in_background(
        "make", root_id, made, lambda: _schedule(_NEXT_TRY_SECONDS, root_id, project_id, sealed)
    )


def release(root_id: str, ran: trust_release.Period | None, try_again: Callable[[], None]) -> None:
    _run_in_background("delete", root_id, lambda: shape.current.release_trusts(root_id, ran), try_again)


def _schedule(seconds: int, root_id: str, project_id: str, sealed: str) -> None:
    jobs.schedule(_MAKE, seconds, f"pack-trust-{root_id}", project_id, root_id, sealed=sealed)


def _run_in_background(
    verb: str, root_id: str, done: Callable[[], bool], try_again: Callable[[], None]
) -> None:
    from mistral.db.v2 import api

    def later() -> None:
        with api.transaction():
            try_again()

    def attempt() -> None:
        try:
            finished = done()
        except PackError as error:
            LOG.warning("Could not %s the trust of execution %s: %s", verb, root_id, error)
            finished = not error.retryable
        if not finished:
            later()

    if not background.submit(f"{verb}-trusts", attempt, _BACKLOG):
        later()
