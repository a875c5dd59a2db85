"""What an agent call costs, and what waiting calls cost others. Run: python -m tests.bench.agent_calls"""

import contextlib
import json
import statistics
import sys
import time
import uuid

import amqp
import click
import kombu

from murano_actions.plan.sending import PROBE
from overcloud_pack.sandbox import Sandbox
from tests.system.support.agents import Broker, Server, channel_as, python_plan, wait_until, workflow
from tests.system.support.cloud import Cloud

CALL_TARGET = 3
WAITING_TARGET = 1.5
REPLY_TARGET_SECONDS = 5
POLL_SECONDS = 0.04
WAITING_AGENTS = 10
ANSWERED_CALLS = 10


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run(cloud, name, **inputs):
    return finish(cloud, cloud.start(name, **inputs))


def finish(cloud, execution):
    """Polls at a fixed rate, where the client's own wait slows down."""
    while execution.state in ("IDLE", "RUNNING"):
        time.sleep(POLL_SECONDS)
        execution = cloud.client.get(execution.id)
    assert execution.succeeded, execution.output
    return execution


@contextlib.contextmanager
def one_task_workflow(cloud):
    name = f"one_task_{uuid.uuid4().hex[:8]}"
    cloud.mistral.workflows.create(f"version: '2.0'\n{name}:\n  tasks:\n    only: {{action: std.noop}}\n")
    try:
        yield lambda: run(cloud, name)
    finally:
        cloud.mistral.workflows.delete(name)


@contextlib.contextmanager
def bare_round_trip(sandbox, server):
    """An empty plan and its reply, on a connection that is already open."""
    login = Broker(sandbox).login
    address = (login["host"], login["login"], login["password"], login["virtual_host"], int(login["port"]))
    with kombu.Connection(*address) as connection:
        producer, results = connection.Producer(), kombu.Queue(server.results, no_declare=True)

        def round_trip():
            with connection.Consumer(results, on_message=lambda message: message.ack()):
                producer.publish(json.dumps(PROBE), server.plans, message_id=uuid.uuid4().hex)
                connection.drain_events(timeout=30)

        yield round_trip


def empty_call(sandbox, cloud, one_task, server, rounds):
    with bare_round_trip(sandbox, server) as round_trip:
        steps = {
            "One-task workflow": one_task,
            "Bare kombu round trip": round_trip,
            "Empty call": lambda: run(cloud, workflow("call"), agent=server.name, template=PROBE),
        }
        samples = [[seconds(step) for step in steps.values()] for _ in range(rounds + 2)][2:]
    floor, bare, call = medians = [statistics.median(column) for column in zip(*samples, strict=True)]
    for name, median in zip(steps, medians, strict=True):
        print(f"{name}: {median * 1000:.0f} ms")
    # The stricter reading of "3 times a workflow plus a round trip".
    return verdict("(Call - round trip) / workflow", (call - bare) / floor, CALL_TARGET)


def beside_waiting_calls(cloud, one_task, unbooted, count, watch, answerable):
    """The calls on `answerable` are answered by the benchmark, as their agents would, so it knows when."""

    def sample(duration):
        end, times = time.monotonic() + duration, []
        while time.monotonic() < end:
            times.append(seconds(one_task))
            time.sleep(0.5)
        return times

    idle = statistics.median(sample(15))
    inputs = {"template": python_plan("return"), "agent_timeout": 3600}
    servers = [*answerable, *(unbooted[n % len(unbooted)] for n in range(count))]
    waiting = [cloud.start(workflow("call"), agent=server.name, **inputs) for server in servers]
    for execution in waiting:
        wait_until(lambda id=execution.id: len(cloud.mistral.tasks.list(id, fields=["id"])) == 2, 600)
    loaded = sample(watch)
    delays = [
        answer(cloud, server, execution) for server, execution in zip(answerable, waiting, strict=False)
    ]
    # They end at their next look, once their agents are removed.
    assert all(cloud.client.get(execution.id).state == "RUNNING" for execution in waiting[len(answerable) :])
    median, slow = statistics.median(loaded), statistics.quantiles(loaded, n=10)[-1]
    print(f"One-task workflow, idle: {idle * 1000:.0f} ms")
    print(f"With {count} calls waiting: {median * 1000:.0f} ms (90th percentile {slow * 1000:.0f} ms)")
    print(f"From a reply to its workflow's end: median {statistics.median(delays):.2f} s of {len(delays)}")
    return [
        verdict("Waiting / idle", median / idle, WAITING_TARGET),
        verdict("Slowest reply, in seconds", max(delays), REPLY_TARGET_SECONDS),
    ]


def answer(cloud, server, execution):
    """Seconds from the reply to the end of the call's workflow."""
    with channel_as(server.broker) as channel:
        call_id = channel.basic_get(server.plans, no_ack=True).message_id
        reply = json.dumps({"FormatVersion": "2.0.0", "SourceID": call_id, "ErrorCode": 0, "Body": None})
        began = time.perf_counter()
        channel.basic_publish_confirm(amqp.Message(reply, message_id=call_id), exchange=server.results)
    finish(cloud, execution)
    return time.perf_counter() - began


def verdict(name, value, target):
    print(f"{name}: {value:.2f}, target {target}: {'met' if value <= target else 'MISSED'}", flush=True)
    return value <= target


@click.command()
@click.option("--rounds", default=21, show_default=True, help="Empty calls to time.")
@click.option("--waiting", default=200, show_default=True, help="Calls to leave waiting; 0 skips that part.")
@click.option("--watch", default=90, show_default=True, help="Seconds to measure for, once all are waiting.")
def main(rounds, waiting, watch):
    """Print medians from the sandbox. Exits with 1 if a target is missed."""
    sandbox = Sandbox()
    with contextlib.ExitStack() as stack:
        if not sandbox.running:
            stack.callback(sandbox.down)
        sandbox.up()
        cloud = Cloud(sandbox.client("demo"))
        one_task = stack.enter_context(one_task_workflow(cloud))
        live, *idle = servers = [
            Server(sandbox) for _ in range(1 + (WAITING_AGENTS + ANSWERED_CALLS) * bool(waiting))
        ]
        for server in servers:
            stack.callback(server.remove)
        met = [empty_call(sandbox, cloud, one_task, live.boot(), rounds)]
        if waiting:
            met += beside_waiting_calls(
                cloud, one_task, idle[:WAITING_AGENTS], waiting, watch, idle[WAITING_AGENTS:]
            )
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
