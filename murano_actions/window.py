"""Runs one plan on many agents over one connection, a few at a time, for one slice of time."""

import hashlib
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from itertools import islice

from murano_actions import outcomes, provisioning
from murano_actions.broker import link as broker
from murano_actions.broker.addresses import Address, address_of
from murano_actions.broker.link import Delivery, Link, Listener
from murano_actions.calls import Calls
from murano_actions.config import settings
from murano_actions.errors import BrokerUnavailable
from murano_actions.plan import building, checks, replies, sending
from murano_actions.plan.checks import Plan
from murano_actions.storage import CallRecord, Storage
from overcloud_pack.agent_interface.agent_work import Attempt, Job
from overcloud_pack.agent_interface.fleet import Slice
from overcloud_pack.errors import PackError
from overcloud_pack.services.cloud import Cloud

# A step waits this long in the queue of an absent agent, and is then sent again. So once its run is
# cancelled, a server that comes back does not start it.
LEASE_SECONDS = 5

_RESEND_AFTER_SECONDS = 10
_LISTEN_SECONDS = 0.25
# After a timeout the plan may still be running, so that is not tried again.
_TRIED_AGAIN = ("ExecutionFailed", "AgentRestarted")


class Window:
    """With `recorded`, each call is also stored as a single one is, so that `collect` finds it."""

    def __init__(
        self,
        cloud: Cloud,
        job: Job,
        plan_for: Callable[[str], Plan],
        recorded: bool = False,
        probes: bool = False,
    ) -> None:
        self._project_id = cloud.project_id
        self._calls = Calls(cloud)
        self._storage = Storage(cloud.swift)
        self._job, self._plan_for, self._recorded = job, plan_for, recorded
        self._timeout: float = job.timeout or settings.agent_timeout
        self._probes = probes
        self._changed = False

    def advance(self, attempts: Mapping[str, Attempt], part: Slice) -> None:
        try:
            with broker.connect() as link:
                self._work(link, attempts, part)
        except BrokerUnavailable:
            # What was sent sits out an outage until its deadline. Nothing else would ever end.
            if not (sent := _sent(attempts)):
                raise
            for agent, attempt in sent.items():
                self._close_if_overdue(agent, attempt, broker_answers=False)
            part.save()

    def _work(self, link: Link, attempts: Mapping[str, Attempt], part: Slice) -> None:
        listener = link.listener()
        for agent, attempt in _sent(attempts).items():
            if link.inspect(self._address(agent).results):
                listener.add(self._address(agent))
            else:
                attempt.send_at = 0
        while True:
            handled = self._receive(listener, attempts) if _sent(attempts) else []
            for agent, attempt in _sent(attempts).items():
                self._close_if_overdue(agent, attempt)
            due = self._due(attempts)
            stopped = bool(due) and not part.may_send()
            sending_now = {} if stopped else self._begin(due)
            self._save(part)
            for delivery in handled:
                listener.acknowledge(delivery)
            for agent, attempt in sending_now.items():
                self._send(link, listener, agent, attempt)
            if stopped or time.monotonic() >= part.until or not any(a.is_open for a in attempts.values()):
                self._changed |= bool(sending_now)
                return self._save(part)
            if not (due or _sent(attempts)):
                time.sleep(_LISTEN_SECONDS)

    def _save(self, part: Slice) -> None:
        if self._changed:
            part.save()
            self._changed = False

    def _due(self, attempts: Mapping[str, Attempt]) -> dict[str, Attempt]:
        running = {agent: each for agent, each in attempts.items() if each.state == "running"}
        waiting = ((agent, each) for agent, each in attempts.items() if each.state == "waiting")
        again = {agent: each for agent, each in running.items() if each.send_at <= time.time()}
        return again | dict(islice(waiting, max(self._job.concurrency - len(running), 0)))

    def _begin(self, due: dict[str, Attempt]) -> dict[str, Attempt]:
        for attempt in due.values():
            if attempt.deadline is None:
                attempt.state, attempt.tries = "running", attempt.tries + 1
                attempt.started_at = attempt.started_at or time.time()
                attempt.deadline, attempt.send_at = time.time() + self._timeout, 0
                self._changed = True
        return due

    def _send(self, link: Link, listener: Listener, agent: str, attempt: Attempt) -> None:
        address, call = self._address(agent), self._call(agent, attempt)
        try:
            queue, _ = provisioning.ensure_queues(link, self._project_id, address)
            listener.add(address)
            attempt.agent_seen |= queue.consumers > 0
            is_copy = bool(attempt.send_at)
            if is_copy and attempt.agent_seen and self._close_if_stored(agent, attempt):
                return
            # A copy covers a lost plan and a lost reply. One in the queue is enough.
            if not (is_copy and queue.messages):
                self._publish(link, address, call)
        except PackError as error:
            if error.retryable:
                raise
            self._fail(attempt, error)
            return
        patience = max(_RESEND_AFTER_SECONDS, (time.time() - call.started_at) / 10)
        attempt.send_at = time.time() + (patience if queue.consumers or self._probes else LEASE_SECONDS)

    def _publish(self, link: Link, address: Address, call: CallRecord) -> None:
        plan, left = self._plan_for(call.agent), call.deadline - time.time()
        if left <= 0:
            return
        if self._recorded or checks.is_format_1(plan):
            # Stamped plans must reach the queue in the order of their stamps.
            in_turn = checks.is_format_1(plan)
            with provisioning.agent_lock(self._project_id, call.agent) if in_turn else nullcontext():
                stored = self._storage.call(call.call_id) or self._record(call, plan)
                link.publish(address, call.call_id, stored.message, left)
        else:
            seconds = left if self._probes else min(left, LEASE_SECONDS)
            link.offer(address, call.call_id, self._guarded(call, plan), seconds)

    def _record(self, call: CallRecord, plan: Plan) -> CallRecord:
        if checks.is_format_1(plan):
            call.message = sending.stamped(plan, self._storage.next_stamp(call.agent, building.stamp_now()))
        else:
            call.message = self._guarded(call, plan)
        self._storage.save_call(call)
        return call

    def _guarded(self, call: CallRecord, plan: Plan) -> str:
        return sending.guarded(plan, call.call_id, call.deadline, self._job.on_restart, self._job.reboots)

    def _receive(self, listener: Listener, attempts: Mapping[str, Attempt]) -> list[Delivery]:
        """The deliveries to acknowledge once the attempts are saved."""
        owners = {each.call_id: agent for agent, each in _sent(attempts).items()}
        handled = []
        for address, delivery in listener.arrivals(_LISTEN_SECONDS):
            source = replies.source_of(delivery.body, delivery.message_id)
            agent = owners.get(source)
            # A server answers only for itself.
            if agent and self._address(agent).results == address.results:
                del owners[source]
                if self._recorded:
                    self._storage.save_reply(self._call(agent, attempts[agent]), delivery.body)
                self._close(agent, attempts[agent], delivery.body)
            elif not self._calls.keep_for_owner(source, delivery, address):
                continue
            handled.append(delivery)
        return handled

    def _close_if_stored(self, agent: str, attempt: Attempt) -> bool:
        """Another call on the same agent may have taken the reply."""
        reply = self._calls.stored_reply(self._call(agent, attempt))
        if reply is not None:
            self._close(agent, attempt, reply)
        return reply is not None

    def _close_if_overdue(self, agent: str, attempt: Attempt, broker_answers: bool = True) -> None:
        if time.time() < (attempt.deadline or 0) or self._close_if_stored(agent, attempt):
            return
        call = self._call(agent, attempt)
        if not self._probes:
            # The error tells how to collect a late result, which needs a record.
            self._storage.save_call(call)
        self._fail(attempt, outcomes.timed_out(call, broker_answers))

    def _close(self, agent: str, attempt: Attempt, reply: bytes) -> None:
        self._changed = True
        outcomes.close(attempt, self._call(agent, attempt), reply, self._storage, self._job.max_result_bytes)
        if attempt.error and attempt.error["code"] in _TRIED_AGAIN and attempt.tries <= self._job.retries:
            attempt.call_id = hashlib.sha256(attempt.call_id.encode()).hexdigest()[:32]
            attempt.state, attempt.deadline, attempt.finished_at = "running", None, None
            attempt.send_at = time.time() + self._job.delay

    def _fail(self, attempt: Attempt, error: PackError) -> None:
        self._changed = True
        outcomes.fail(attempt, error)

    def _call(self, agent: str, attempt: Attempt) -> CallRecord:
        return call_of(agent, attempt, self._timeout, self._probes)

    def _address(self, agent: str) -> Address:
        return address_of(self._project_id, agent)


def call_of(agent: str, attempt: Attempt, timeout: float = 0, probe: bool = False) -> CallRecord:
    deadline = attempt.deadline or 0
    return CallRecord(
        call_id=attempt.call_id,
        agent=agent,
        started_at=deadline - timeout,
        deadline=deadline,
        probe=probe,
        agent_seen=attempt.agent_seen,
        message="",
    )


def _sent(attempts: Mapping[str, Attempt]) -> dict[str, Attempt]:
    return {agent: each for agent, each in attempts.items() if each.state == "running" and each.deadline}
