"""The agents' broker in memory. Its servers run plans with murano-agent's own runner, in this process."""

import json
import os
import time
from collections import defaultdict, deque
from contextlib import contextmanager, nullcontext
from pathlib import Path

import time_machine
from muranoagent import bunch
from muranoagent.execution_plan_runner import ExecutionPlanRunner
from muranoagent.execution_result import ExecutionResult
from muranoagent.executors import application  # noqa: F401
from oslo_config import cfg

from murano_actions.broker import link, tls, users
from murano_actions.broker.link import Delivery, QueueState
from murano_actions.errors import BrokerUnavailable
from murano_actions.plan.on_agent_keeper import PULSE_ID


class MemoryBroker:
    """Every server is up, but for those in `down`. Those in `busy` take a plan and hold it until `wake`.

    `clocks` has the seconds by which a server's clock is ahead.
    """

    def __init__(self, folder, monkeypatch):
        self.folder, self.users, self.queues = Path(folder), set(), {}
        self.down, self.busy, self.unreachable = set(), set(), False
        self.sent, self.clocks = [], {}
        self._held, self._addresses, self._unacknowledged = defaultdict(list), {}, {}
        monkeypatch.setattr(tls, "is_used", lambda: False)
        monkeypatch.setattr(link, "connect", self._connect)
        monkeypatch.setattr(users, "put", lambda user, *_: self.users.add(user))
        monkeypatch.setattr(users, "exists", self.users.__contains__)
        monkeypatch.setattr(users, "delete", self._delete_user)
        monkeypatch.setattr(
            users, "list_starting_with", lambda start: [u for u in self.users if u.startswith(start)]
        )

    def disk(self, agent):
        return self.folder / "servers" / agent

    def wake(self, agent):
        self.down.discard(agent)
        self.busy.discard(agent)
        address = self._addresses[agent]
        queue = self.queues[address.plans]
        plans = [*self._held.pop(agent, []), *(plan for plan, end in queue if time.time() < end)]
        queue.clear()
        for plan in plans:
            self._run(address, plan)

    def pulse(self, agent, call_id, **output):
        """As the keeper of a running plan does."""
        body = json.dumps({"Pulse": call_id, "Output": output}).encode()
        self.queues[self._addresses[agent].results].append(Delivery(body, PULSE_ID, id(body)))

    def _delete_user(self, user):
        existed = user in self.users
        self.users.discard(user)
        return existed

    @contextmanager
    def _connect(self):
        if self.unreachable:
            raise BrokerUnavailable("The agents' broker is unavailable.")
        self._listening = {}
        try:
            yield self
        finally:
            for queue, delivery in self._unacknowledged.values():
                self.queues[queue].append(delivery)
            self._unacknowledged.clear()

    def _run(self, address, message):
        plan, before = bunch.Bunch(json.loads(message)), Path.cwd()
        cfg.CONF.set_override("storage", str(self.disk(address.agent)))
        ahead = self.clocks.get(address.agent)
        clock = time_machine.travel(time.time() + ahead) if ahead else nullcontext()
        try:
            with clock, ExecutionPlanRunner(plan) as runner:
                reply = ExecutionResult.from_result(runner.run(), plan)
        except Exception as error:
            reply = ExecutionResult.from_error(error, plan)
        finally:
            os.chdir(before)
        self.queues[address.results].append(Delivery(json.dumps(reply).encode(), plan.ID, id(reply)))

    # The rest stands in for Link and Listener.

    def inspect(self, queue):
        if queue not in self.queues:
            return None
        if not queue.endswith(".plans"):
            return QueueState(len(self.queues[queue]), 0)
        absent = any(self._addresses[agent].plans == queue for agent in self.down & self._addresses.keys())
        return QueueState(sum(time.time() < end for _, end in self.queues[queue]), int(not absent))

    def declare(self, address):
        self._addresses[address.agent] = address
        for queue in (address.plans, address.results):
            self.queues.setdefault(queue, deque())

    def route_results(self, address):
        pass

    def delete(self, address):
        for queue in (address.plans, address.results):
            self.queues.pop(queue, None)

    def publish(self, address, call_id, plan, seconds):
        self.sent.append((address.agent, call_id))
        is_probe = "server-id" in plan
        if address.agent in self.down:
            self.queues[address.plans].append((plan, time.time() + seconds))
        elif address.agent in self.busy and (self._held[address.agent] or not is_probe):
            self._held[address.agent].append(plan)
        else:
            self._run(address, plan)

    offer = publish

    def replies(self, address, seconds, priority):
        while self.queues[address.results]:
            delivery = self.queues[address.results].popleft()
            self._unacknowledged[id(delivery)] = address.results, delivery
            yield delivery

    def acknowledge(self, delivery):
        del self._unacknowledged[id(delivery)]

    def listener(self):
        return self

    def add(self, address):
        self._listening[address.results] = address

    def arrivals(self, seconds):
        return [
            (item, delivery) for item in self._listening.values() for delivery in self.replies(item, 0, 0)
        ]
