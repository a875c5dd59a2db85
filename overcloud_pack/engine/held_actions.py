"""Lets an executor keep an action open without a thread, and send its result later.

To the engine such an action is an ordinary one that takes long. It gets heartbeats, so when its executor
dies Mistral fails it, and the task's retry runs it on another.
"""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from oslo_config import cfg

from overcloud_pack.engine import executions


def can_hold() -> bool:
    """Not with heartbeats off, when nobody would notice this executor's death, nor once it is stopping."""
    return not getattr(sys.modules.get("mistral.services.action_heartbeat_sender"), "_stopped", True)


def compute_heartbeat_seconds() -> float:
    conf: Any = cfg.CONF
    return float(conf.action_heartbeat.check_interval * conf.action_heartbeat.max_missed_heartbeats / 4)


def send_heartbeats(action_ids: Collection[str]) -> None:
    from mistral import context
    from mistral.rpc import clients

    with _act_as(context.MistralContext(is_admin=True)):
        clients.get_engine_client().process_action_heartbeats(list(action_ids))


@dataclass(frozen=True)
class HeldAction:
    """Make it in the action's own thread, which has the caller's context."""

    id: str
    _request: Any = field(default_factory=executions.get_request_context, repr=False)

    def as_caller(self) -> Any:
        return _act_as(self._request)

    def finish(self, result: Any) -> None:
        from mistral.rpc import clients

        with self.as_caller():
            clients.get_engine_client().on_action_complete(self.id, result, async_=True)


@contextmanager
def _act_as(request: Any) -> Iterator[None]:
    from mistral import context

    former = context.ctx() if context.has_ctx() else None
    context.set_ctx(request)
    try:
        yield
    finally:
        context.set_ctx(former)
