"""Jobs in Mistral's own scheduler. They are stored with the transaction, and pass to any living engine."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from overcloud_pack.engine import releases

LOG = logging.getLogger(__name__)


def schedule(name: str, seconds: float, key: str, project_id: str, root_id: str, **arguments: str) -> None:
    """Have the function of this dotted name called with `root_id` and the other arguments."""
    from mistral.scheduler.base import SchedulerJob

    job = SchedulerJob(
        run_after=int(seconds), func_name=name, func_args={"root_id": root_id, **arguments}, key=key
    )
    # A job stores the context. The caller's has a token, and a catalog that may not fit the column.
    with act_without_token(project_id, root_id):
        _get_scheduler().schedule(job)


def exists(key: str) -> bool:
    return bool(_get_scheduler().has_scheduled_jobs(key=key))


@contextmanager
def act_without_token(project_id: str, root_id: str) -> Iterator[None]:
    """Act as Mistral's heartbeat checker does. The sealed credentials carry on from here."""
    from mistral import context

    former = context.ctx() if context.has_ctx() else None
    context.set_ctx(context.MistralContext(project_id=project_id, is_admin=True, root_execution_id=root_id))
    try:
        yield
    finally:
        context.set_ctx(former)


@contextmanager
def log_failure_of(what: str, root_id: str) -> Iterator[None]:
    """Log a failure of work that a workflow can do without, as on a release that has changed inside."""
    from oslo_db.exception import DBError  # type: ignore[import-untyped]

    try:
        yield
    except DBError:
        raise  # The transaction is lost, and Mistral repeats it.
    except Exception:
        version = releases.find_installed().version
        LOG.exception("Execution %s goes on without %s, which failed on Mistral %s.", root_id, what, version)


def _get_scheduler() -> Any:
    from mistral.scheduler.base import get_system_scheduler

    return get_system_scheduler()
