"""Sends plans and waits for replies. All that a call needs is in Swift, so any executor can go on with it."""

import re
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from murano_actions import provisioning
from murano_actions.broker import link as broker
from murano_actions.broker.addresses import Address, make_address
from murano_actions.broker.link import Delivery, Link, QueueState
from murano_actions.calls import outcomes, pacing
from murano_actions.errors import BrokerUnavailable
from murano_actions.plan import building, checks, replies, sending
from murano_actions.plan.checks import Plan
from murano_actions.storage import CallRecord, Storage
from overcloud_pack.errors import InvalidFile, NotFound, UnsupportedFormat
from overcloud_pack.services.cloud import Cloud

CALL_ID_PATTERN = r"[0-9a-f]{32}"

# A plan that has left its queue and has no reply by then is sent again, in case either was lost.
RESEND_AFTER_SECONDS = 10
_OUTAGE_PAUSE_SECONDS = 3

_crowd = pacing.WaitingCallCount()


@dataclass(frozen=True)
class Order:
    """What to run where, and by when."""

    call_id: str
    agent: str
    started_at: float
    deadline: float
    on_restart: sending.OnRestart = "fail"


class Calls:
    """The calls of one project."""

    def __init__(self, cloud: Cloud) -> None:
        self._project_id = cloud.project_id
        self._swift, self._storage = cloud.swift, Storage(cloud.swift)

    def send(self, order: Order, make_plan: Callable[[], Plan]) -> dict[str, Any]:
        call, _ = self._start(order, make_plan, listen=False)
        return {"call_id": call.call_id, "message": f"Sent the plan to agent {call.agent}."}

    def call(self, order: Order, make_plan: Callable[[], Plan], limit: int) -> dict[str, Any]:
        """Send, and listen for a moment: a quick plan then needs no second task."""
        try:
            call, reply = self._start(order, make_plan, listen=True)
        except BrokerUnavailable:
            # Once it is recorded, the call sits out an outage of any length as it waits.
            if (recorded := self._storage.call(order.call_id)) is None:
                raise
            return self._report_progress(recorded, None, limit, broker_answers=False)
        return self._report_progress(call, reply, limit)

    def collect(self, call_id: str, agent: str | None, limit: int, held: bool = False) -> dict[str, Any]:
        """Wait for one slice. A call that is `held` only looks, and names the exchange of its reply."""
        call = self._storage.call(call_id)
        if call is None or agent not in (None, call.agent):
            whose = f"Agent {agent}" if agent else "This project"
            raise NotFound(f"{whose} has no call {call_id}. A call is kept for a week after its deadline.")
        address = make_address(self._project_id, call.agent)
        # An agent that Murano set up has no exchange.
        held, broker_answers = held and bool(address.user), True
        reply = self._storage.reply(call)
        if reply is None:
            try:
                reply = self._wait(call, address, listen=not held)
            except BrokerUnavailable:
                broker_answers = False
            except NotFound:
                _crowd.leave(call_id)
                raise
        progress = self._report_progress(call, reply, limit, broker_answers)
        if held and not progress["done"]:
            pause = pacing.choose_held_pause_seconds(progress["pause"], call.deadline - time.time())
            progress |= {"exchange": address.results, "pause": pause}
        return progress

    def _start(
        self, order: Order, make_plan: Callable[[], Plan], listen: bool
    ) -> tuple[CallRecord, bytes | None]:
        call = self._storage.call(order.call_id)
        if call and (reply := self._storage.reply(call)) is not None:
            return call, reply
        plan = {} if call else make_plan()
        if not call and time.time() >= order.deadline:
            raise outcomes.make_unsent_error(order.agent)
        address = make_address(self._project_id, order.agent)
        self._storage.prove_right_to_write()
        with broker.connect() as link:
            queue, _ = provisioning.ensure_queues(link, self._project_id, address)
            if call:
                _publish(link, address, call)
            else:
                call = CallRecord(
                    call_id=order.call_id,
                    agent=order.agent,
                    started_at=order.started_at,
                    deadline=order.deadline,
                    probe=plan is sending.PROBE,
                    agent_seen=queue.consumers > 0,
                    message="",
                )
                self.record_and_publish(link, call, plan, order.on_restart)
            return call, self._receive(link, address, call, pacing.FIRST_SLICE_SECONDS) if listen else None

    def record_and_publish(
        self, link: Link, call: CallRecord, plan: Plan, on_restart: sending.OnRestart
    ) -> None:
        """Give the call its message, store it, and send it. A repeat sends the message that was stored."""
        is_stamped = checks.is_format_1(plan)
        # Stamped plans must reach the queue in the order of their stamps.
        with provisioning.lock_agent(self._swift, call.agent) if is_stamped else nullcontext():
            if stored := self._storage.call(call.call_id):
                call.message = stored.message
            elif is_stamped:
                call.message = sending.make_stamped_message(
                    plan, self._storage.take_next_stamp(call.agent, building.make_stamp())
                )
            else:
                call.message = sending.make_guarded_message(plan, call.call_id, call.deadline, on_restart)
            if not stored:
                self._storage.save_call(call)
            _publish(link, make_address(self._project_id, call.agent), call)

    def _wait(self, call: CallRecord, address: Address, listen: bool) -> bytes | None:
        self._storage.prove_right_to_write()
        with broker.connect() as link:
            queue, remade = provisioning.ensure_queues(link, self._project_id, address)
            if (reply := self._receive(link, address, call, 0)) is not None:
                return reply
            self._note_agent(call, queue, remade)
            # A copy waits in the queue while the agent is busy or away, so copies do not pile up.
            if remade or (not queue.messages and time.time() > call.started_at + RESEND_AFTER_SECONDS):
                _publish(link, address, call)
            seconds = pacing.choose_slice_seconds(len(_crowd), call.deadline - time.time()) if listen else 0
            if seconds or time.time() >= call.deadline:
                reply = self._receive(link, address, call, seconds)
                # Another call on the same agent may have stored it meanwhile.
                reply = self._storage.reply(call) if reply is None else reply
            if reply is None and (last := link.inspect(address.plans)):
                self._note_agent(call, last, remade)
            return reply

    def _note_agent(self, call: CallRecord, queue: QueueState, remade: bool) -> None:
        taken = not queue.messages and not remade and time.time() < call.deadline
        if not call.agent_seen and (queue.consumers or taken):
            call.agent_seen = True
            self._storage.save_call(call)

    def _receive(self, link: Link, address: Address, call: CallRecord, seconds: float) -> bytes | None:
        """Take replies until this call's comes. Each is stored for its own call before it is acknowledged."""
        # An agent answers in order, so the oldest call is the likeliest owner of the next reply.
        priority = -(int(call.started_at * 100) % 2**31)
        for delivery in link.replies(address, min(seconds, call.deadline - time.time()), priority):
            source = replies.read_source(delivery.body, delivery.message_id)
            if source == call.call_id:
                self._storage.save_reply(call, delivery.body)
                link.acknowledge(delivery)
                return delivery.body
            if self.keep_for_owner(source, delivery, address):
                link.acknowledge(delivery)
        return None

    def keep_for_owner(self, call_id: str, delivery: Delivery, address: Address) -> bool:
        """Store a reply that came to another call. Returns whether it may be taken off its queue."""
        if address.user and replies.find_lapse(delivery.body) is not None:
            return True
        is_call_id = re.fullmatch(CALL_ID_PATTERN, call_id)
        try:
            owner = self._storage.call(call_id) if is_call_id else None
        except (InvalidFile, UnsupportedFormat):
            # A reply whose record this release cannot read stays in the queue, and fails no other call.
            return False
        if owner and make_address(self._project_id, owner.agent).results == address.results:
            if self._storage.reply(owner) is None:
                self._storage.save_reply(owner, delivery.body)
            return True
        if is_call_id and address.user:
            self._storage.save_unclaimed_reply(address.agent, call_id, delivery.body)
        # In a queue that Murano made, a reply that is not ours is somebody else's.
        return bool(address.user)

    def find_stored_reply(self, call: CallRecord) -> bytes | None:
        """What `keep_for_owner` kept for a call, which need have no record of its own."""
        reply = self._storage.find_unclaimed_reply(call)
        return self._storage.reply(call) if reply is None else reply

    def _report_progress(
        self, call: CallRecord, reply: bytes | None, limit: int, broker_answers: bool = True
    ) -> dict[str, Any]:
        now = time.time()
        if reply is None and now < call.deadline:
            _crowd.join(call.call_id)
            pause = pacing.pause_seconds(len(_crowd), now - call.started_at, call.deadline - now)
            pause = pause if broker_answers else max(pause, _OUTAGE_PAUSE_SECONDS)
            message = f"Waiting for agent {call.agent}."
            return {"done": False, "call_id": call.call_id, "pause": pause, "message": message}
        _crowd.leave(call.call_id)
        if reply is None:
            raise outcomes.make_timeout_error(call, broker_answers)
        return {
            "done": True,
            "call_id": call.call_id,
            **outcomes.read_answer(call, reply, self._storage, limit),
        }


def _publish(link: Link, address: Address, call: CallRecord) -> None:
    if (left := call.deadline - time.time()) > 0:
        link.publish(address, call.call_id, call.message, left)
