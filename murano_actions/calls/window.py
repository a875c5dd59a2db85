"""Runs one plan on many agents over one connection, a few at a time, for one slice of time."""

import hashlib
import math
import time
from collections.abc import Callable, Mapping
from itertools import islice

from murano_actions import provisioning
from murano_actions.broker import link as broker
from murano_actions.broker.addresses import Address, make_address
from murano_actions.broker.link import Delivery, Link, Listener
from murano_actions.calls import outcomes
from murano_actions.calls.single_call import RESEND_AFTER_SECONDS, Calls
from murano_actions.config import settings
from murano_actions.errors import BrokerUnavailable
from murano_actions.plan import checks, replies, sending
from murano_actions.plan.checks import Plan
from murano_actions.plan.on_agent_keeper import PULSE_ID, PULSE_SECONDS
from murano_actions.storage import CallRecord, Storage
from overcloud_pack.agent_interface.agent_work import SILENT_SECONDS, Attempt, Job
from overcloud_pack.agent_interface.fleet import START_SECONDS, Slice
from overcloud_pack.errors import PackError
from overcloud_pack.services.cloud import Cloud

_LOOK_AGAIN_SECONDS = 1
_RENEW_LEASE_SECONDS = 1
# A server stops a step at its deadline, and kills it 5 s later. Its reply has the step's output.
_LAST_REPLY_SECONDS = 10
# Each new `heard_at` costs its owner a write.
_HEARD_PRECISION_SECONDS = 10
_UNATTENDED_SECONDS = 20
_LISTEN_SECONDS = 0.25
# After a timeout the plan may still be running, or would only time out again.
_TRIED_AGAIN = ("ExecutionFailed", "AgentRestarted")


class Window:
    """With `recorded`, each call is also stored as a single one is, so that `collect` finds it.

    Anything else but a probe is a step. A step is sent only to an agent that listens, with a lease that its
    server checks, and is offered again until it has started.
    """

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
        self._probes, self._steps = probes, not (probes or recorded)
        self._known = frozenset(job.known_agents)
        self._allowed_at = 0.0
        self._save_now = self._save_later = False

    def advance(self, attempts: Mapping[str, Attempt], part: Slice) -> None:
        try:
            with broker.connect() as link:
                self._work(link, attempts, part)
        except BrokerUnavailable:
            # What was sent sits out an outage until its deadline. Nothing else would ever end.
            if not (sent := _list_sent(attempts)):
                raise
            for agent, attempt in sent.items():
                # Agents need a while to connect again.
                attempt.heard_at = attempt.heard_at and time.time() + _UNATTENDED_SECONDS
                self._close_if_overdue(agent, attempt, broker_answers=False)
            part.save()

    def _work(self, link: Link, attempts: Mapping[str, Attempt], part: Slice) -> None:
        listener = link.listener()
        for agent, attempt in _list_sent(attempts).items():
            self._resume(link, listener, agent, attempt)
        while True:
            handled = self._receive(listener, attempts, part) if _list_sent(attempts) else []
            for agent, attempt in _list_sent(attempts).items():
                self._close_if_overdue(agent, attempt)
            due = self._list_due(attempts)
            stopped = bool(due) and not self._may_send(part, _RENEW_LEASE_SECONDS)
            ready = (
                []
                if stopped
                else [agent for agent in due if self._prepare(link, listener, agent, due[agent])]
            )
            saved = self._save(part)
            for delivery in handled:
                listener.acknowledge(delivery)
            # A write can take any time, and a cancel may have come meanwhile.
            stopped = stopped or bool(ready and saved and not self._may_send(part, 0))
            for agent in ready:
                if stopped := stopped or not self._may_send(part, _RENEW_LEASE_SECONDS):
                    break
                self._send(link, agent, attempts[agent])
            if stopped or time.monotonic() >= part.until or not self._has_work(attempts):
                self._save_now |= self._save_later
                self._save(part)
                return
            if not (due or _list_sent(attempts)):
                time.sleep(_LISTEN_SECONDS)

    def _resume(self, link: Link, listener: Listener, agent: str, attempt: Attempt) -> None:
        address = self._address(agent)
        # Silence says nothing of an agent that is there, and that nobody has asked for a while.
        if time.time() > attempt.send_at + _UNATTENDED_SECONDS:
            queue = link.inspect(address.plans)
            if queue and queue.consumers:
                self._note_life(attempt)
        if link.inspect(address.results):
            listener.add(address)
        else:
            attempt.send_at = 0

    def _may_send(self, part: Slice, trusted_for: float) -> bool:
        now = time.time()
        if 0 <= now - self._allowed_at < trusted_for:
            return True
        if allowed := part.may_send():
            self._allowed_at = now
        return allowed

    def _save(self, part: Slice) -> bool:
        if saving := self._save_now:
            part.save()
            self._save_now = self._save_later = False
        return saving

    def _has_work(self, attempts: Mapping[str, Attempt]) -> bool:
        return any(attempt.state == "running" for attempt in attempts.values()) or bool(
            self._list_due(attempts)
        )

    def _list_due(self, attempts: Mapping[str, Attempt]) -> dict[str, Attempt]:
        running = {agent: attempt for agent, attempt in attempts.items() if attempt.state == "running"}
        now = time.time()
        again = {
            agent: attempt
            for agent, attempt in running.items()
            if attempt.send_at <= now < (attempt.deadline or math.inf)
        }
        failures = sum(attempt.state == "failed" for attempt in attempts.values())
        if self._job.max_failures is not None and failures > self._job.max_failures:
            return again
        waiting = ((agent, attempt) for agent, attempt in attempts.items() if attempt.state == "waiting")
        return again | dict(islice(waiting, max(self._job.concurrency - len(running), 0)))

    def _prepare(self, link: Link, listener: Listener, agent: str, attempt: Attempt) -> bool:
        """Returns whether to send. What it notes is stored first, so no step runs that the record denies."""
        now, is_copy = time.time(), attempt.deadline is not None
        if not is_copy:
            attempt.state, attempt.tries = "running", attempt.tries + 1
            attempt.started_at = attempt.started_at or now
            attempt.deadline, attempt.heard_at = now + self._timeout, now
            self._save_now = True
        try:
            queue, _ = provisioning.ensure_queues(link, self._project_id, self._address(agent))
        except PackError as error:
            if error.retryable:
                raise
            self._fail(attempt, error)
            return False
        listener.add(self._address(agent))
        if is_copy and attempt.agent_seen and self._close_if_stored(agent, attempt):
            return False
        # A plan that is no step waits in the queue, so one that has left it was taken.
        taken = is_copy and not self._steps and not queue.messages
        if not attempt.agent_seen and (queue.consumers or taken):
            attempt.agent_seen = self._save_now = True
            self._note_life(attempt)
        patience = max(RESEND_AFTER_SECONDS, (now - self._call(agent, attempt).started_at) / 10)
        away = self._steps and not queue.consumers
        attempt.send_at = now + (_LOOK_AGAIN_SECONDS if away and not attempt.agent_seen else patience)
        self._save_later |= not away
        # A copy covers a lost plan and a lost reply. One in the queue is enough.
        return not (away or (is_copy and queue.messages and not self._steps))

    def _send(self, link: Link, agent: str, attempt: Attempt) -> None:
        try:
            self._publish(link, self._call(agent, attempt), attempt.clock_offset)
        except PackError as error:
            if error.retryable:
                raise
            self._fail(attempt, error)

    def _publish(self, link: Link, call: CallRecord, offset: float) -> None:
        plan, left = self._plan_for(call.agent), call.deadline - time.time()
        address, job = self._address(call.agent), self._job
        if left <= 0:
            return
        if self._recorded or checks.is_format_1(plan):
            self._calls.record_and_publish(link, call, plan, job.on_restart)
            return
        given = self._allowed_at + offset
        lease = (given, given + START_SECONDS) if self._steps else None
        message = sending.make_guarded_message(
            plan, call.call_id, call.deadline + offset, job.on_restart, job.reboots, lease
        )
        link.offer(address, call.call_id, message, min(left, START_SECONDS) if self._steps else left)

    def _receive(self, listener: Listener, attempts: Mapping[str, Attempt], part: Slice) -> list[Delivery]:
        """The deliveries to acknowledge once the attempts are saved."""
        handled = []
        for address, delivery in listener.arrivals(_LISTEN_SECONDS):
            # A server answers only for itself. Those that Murano set up may share a queue.
            senders = (
                [address.agent]
                if address.user
                else [name for name in attempts if self._address(name).results == address.results]
            )
            sent = _list_sent({agent: attempts[agent] for agent in senders})
            if address.user and delivery.message_id == PULSE_ID:
                self._take_pulse(sent, delivery, part)
            elif not self._take_reply(sent, address, delivery):
                continue
            handled.append(delivery)
        return handled

    def _take_pulse(self, sent: Mapping[str, Attempt], delivery: Delivery, part: Slice) -> None:
        call_id, output = replies.read_pulse(delivery.body)
        for agent, attempt in sent.items():
            self._note_life(attempt)
            if attempt.call_id == call_id:
                attempt.send_at = max(attempt.send_at, time.time() + 2 * PULSE_SECONDS)
                for lines in output:
                    part.on_output(agent, attempt, lines)

    def _take_reply(self, sent: Mapping[str, Attempt], address: Address, delivery: Delivery) -> bool:
        source = replies.read_source(delivery.body, delivery.message_id)
        for agent, attempt in sent.items():
            self._note_life(attempt)
            if attempt.call_id != source:
                continue
            if (clock := replies.find_lapse(delivery.body)) is not None:
                # The reply took some time, so the next lease errs towards ending early.
                attempt.clock_offset, attempt.send_at, self._save_later = (
                    clock - time.time(),
                    time.time(),
                    True,
                )
                return True
            if self._recorded:
                self._storage.save_reply(self._call(agent, attempt), delivery.body)
            self._close(agent, attempt, delivery.body)
            return True
        return self._calls.keep_for_owner(source, delivery, address)

    def _note_life(self, attempt: Attempt) -> None:
        # What release 0.2 sent has no such time, and sends no pulses.
        if time.time() > (attempt.heard_at or math.inf) + _HEARD_PRECISION_SECONDS:
            attempt.heard_at, self._save_later = time.time(), True

    def _close_if_stored(self, agent: str, attempt: Attempt) -> bool:
        """Another call on the same agent may have taken the reply."""
        reply = self._calls.find_stored_reply(self._call(agent, attempt))
        if reply is not None:
            self._close(agent, attempt, reply)
        return reply is not None

    def _close_if_overdue(self, agent: str, attempt: Attempt, broker_answers: bool = True) -> None:
        last_reply = _LAST_REPLY_SECONDS if self._steps and attempt.agent_seen and broker_answers else 0
        late = time.time() >= (attempt.deadline or 0) + last_reply
        if not (late or self._is_dead(agent, attempt)) or self._close_if_stored(agent, attempt):
            return
        call = self._call(agent, attempt)
        if not self._probes:
            # The error tells how to collect a late result, which needs a record.
            self._storage.save_call(call)
        self._fail(
            attempt,
            outcomes.make_timeout_error(call, broker_answers) if late else outcomes.make_silence_error(call),
        )

    def _is_dead(self, agent: str, attempt: Attempt) -> bool:
        if agent not in self._known or time.time() < (attempt.heard_at or math.inf) + SILENT_SECONDS:
            return False
        if self._probes or not attempt.agent_seen:
            return True
        # These may be silent for as long as they take.
        restarts = self._job.reboots or self._job.on_restart == "rerun"
        return not (restarts or not self._address(agent).user or checks.is_format_1(self._plan_for(agent)))

    def _close(self, agent: str, attempt: Attempt, reply: bytes) -> None:
        self._save_now, job = True, self._job
        outcomes.close(
            attempt, self._call(agent, attempt), reply, self._storage, job.max_result_bytes, job.mask
        )
        if attempt.error and attempt.error["code"] in _TRIED_AGAIN and attempt.tries <= job.retries:
            attempt.call_id = hashlib.sha256(attempt.call_id.encode()).hexdigest()[:32]
            attempt.state, attempt.deadline, attempt.finished_at = "running", None, None
            attempt.send_at = time.time() + job.delay

    def _fail(self, attempt: Attempt, error: PackError) -> None:
        self._save_now = True
        outcomes.fail(attempt, error)

    def _call(self, agent: str, attempt: Attempt) -> CallRecord:
        return call_of(agent, attempt, self._timeout, self._probes)

    def _address(self, agent: str) -> Address:
        return make_address(self._project_id, agent)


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


def _list_sent(attempts: Mapping[str, Attempt]) -> dict[str, Attempt]:
    return {
        agent: attempt
        for agent, attempt in attempts.items()
        if attempt.state == "running" and attempt.deadline
    }
