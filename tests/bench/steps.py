"""Steps on many servers, beside ansible-core. Run: python -m tests.bench.steps"""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import amqp
import click
import psutil
import yaml

from overcloud_pack.sandbox import Sandbox
from tests.bench.agent_calls import one_task_workflow, run, seconds
from tests.system.support.agents import Broker, Server, python_plan, wait_until, workflow
from tests.system.support.ansible_core import installed_ansible
from tests.system.support.cloud import Cloud
from tests.system.support.plans import DEPLOYMENT, PLANS
from tests.system.support.stepping import CONFIGURE, ROOT, STEPS, plan_with_steps

# Heat gets the user data and makes one resource, so that its own work is not what is timed.
TRIVIAL = {**ROOT, "resources": {"nothing": {"type": "OS::Heat::None"}}}
ROLLED_STEPS, BATCH = 4, 10
TIMES = ("ansible", "serial", "first", "again", "rolled")


class StandIns(threading.Thread):
    """Answers each plan at once, on the real broker, for agents that would not fit on one machine."""

    def __init__(self, sandbox, project_id, agents):
        super().__init__(daemon=True)
        self._broker, self._ending = Broker(sandbox), threading.Event()
        self._absent = [f"agent.{project_id}.{agent}" for agent in agents]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._ending.set()
        self.join()

    def run(self):
        with self._broker.channel() as channel:
            while not self._ending.is_set():
                self._join_new_queues(channel)
                end = time.monotonic() + 0.2
                with contextlib.suppress(TimeoutError):
                    while time.monotonic() < end:
                        channel.connection.drain_events(timeout=0.2)

    def _join_new_queues(self, channel):
        if not self._absent:
            return
        looking = channel.connection.channel()
        with contextlib.suppress(amqp.NotFound):
            while self._absent:
                looking.queue_declare(f"{self._absent[0]}.plans", passive=True)
                channel.basic_consume(f"{self._absent.pop(0)}.plans", no_ack=True, callback=self._answer)
        looking.close()

    @staticmethod
    def _answer(message):
        reply = {"FormatVersion": "2.0.0", "SourceID": message.message_id, "ErrorCode": 0, "Body": None}
        message.channel.basic_publish(amqp.Message(json.dumps(reply), delivery_mode=2), message.reply_to)


def ansible_seconds(hosts, tasks=1, serial="100%"):
    play = {"hosts": "all", "gather_facts": False, "serial": serial, "tasks": [{"raw": "true"}] * tasks}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hosts").write_text("".join(f"h{n} ansible_connection=local\n" for n in range(hosts)))
        Path(folder, "play.yml").write_text(json.dumps([play]))
        command = [installed_ansible() / "ansible-playbook", "-i", "hosts", "--forks", "10", "play.yml"]
        options = {"cwd": folder, "check": True, "capture_output": True, "stdin": subprocess.DEVNULL}
        return seconds(lambda: subprocess.run(command, **options))


def no_ops(count):
    return [{"name": f"step{n}", "role": "App", "command": "true"} for n in range(count)]


def deployments(sandbox, cloud, count, real, repeat):
    """Seconds for a first deployment, for one with nothing to do, and for one that rolls a group."""
    plan = plan_with_steps(cloud, no_ops(1), root=TRIVIAL, boot_timeout=600)
    plan.set(AppCount=count)
    agents, found = [f"{plan.name}.App-{n}" for n in range(count)], {}
    with contextlib.ExitStack() as stack:
        stack.callback(plan.run, f"{PLANS}.delete_deployment_plan")
        stack.callback(lambda: cloud.wait(plan.start(f"{DEPLOYMENT}.undeploy_plan"), 1800))
        for agent in agents[:real]:
            stack.callback(Server(sandbox, agent).boot().remove)
        stack.enter_context(StandIns(sandbox, cloud.project_id, agents[real:]))

        def deploy():
            return seconds(lambda: found.update(last=run(cloud, CONFIGURE, container=plan.name)))

        found["first"] = deploy()
        found["executions"] = 1 + len(cloud.mistral.executions.list(root_execution_id=found["last"].id))
        if repeat:
            found["again"] = deploy()
            inner = [{"name": f"rolled{n}", "command": "true"} for n in range(ROLLED_STEPS)]
            group = {"name": "release", "role": "App", "batch": BATCH, "steps": inner}
            plan.write(STEPS, yaml.safe_dump({"steps": [*no_ops(1), group]}))
            found["rolled"] = deploy()
    return found


def reply_among_waiting_calls(sandbox, cloud, count):
    """`call_many` waits for agents that never boot, and for one real one that answers when told to."""
    with contextlib.ExitStack() as stack, tempfile.TemporaryDirectory() as folder:
        one_task = stack.enter_context(one_task_workflow(cloud))
        plan = plan_with_steps(cloud, no_ops(1), root=TRIVIAL)
        stack.callback(plan.run, f"{PLANS}.delete_deployment_plan")
        stack.callback(plan.run, f"{DEPLOYMENT}.undeploy_plan")
        plan.set(AppCount=count)
        plan.deploy()
        agents, gate = [f"{plan.name}.App-{n}" for n in range(count)], Path(folder, "gate")
        stack.callback(Server(sandbox, agents[-1]).boot().remove)
        idle = statistics.median(seconds(one_task) for _ in range(15))
        body = f"import os, time\nopen('{gate}.begun', 'w')\n"
        body += f"while not os.path.exists('{gate}'): time.sleep(0.02)"
        execution = cloud.start(
            workflow("call_many"), agents=agents, template=python_plan(body), concurrency=count
        )
        stack.callback(cloud.mistral.executions.update, execution.id, "CANCELLED")
        wait_until(gate.with_suffix(".begun").exists, 300)
        loaded = statistics.median(seconds(one_task) + (time.sleep(0.7) or 0) for _ in range(15))

        def replies():
            return len(cloud.swift.get_container("murano.agents", prefix="replies/", full_listing=True)[1])

        before = replies()
        gate.touch()
        return seconds(lambda: wait_until(lambda: replies() > before, 300)), loaded / idle


def executor_megabytes(sandbox):
    pids = (item.pid for name, item in sandbox.status().items() if name.startswith("mistral") and item.pid)
    processes = [item for pid in pids for item in (psutil.Process(pid), *psutil.Process(pid).children(True))]
    peaks = (
        Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
        for process in processes
    )
    return max(int(peak[0]) for peak in peaks if peak) / 1024


def verdict(name, value, target):
    print(f"{name}: {value:.2f}, target {target}: {'met' if value <= target else 'MISSED'}", flush=True)
    return value <= target


@click.command()
@click.option("--servers", default=100, show_default=True)
@click.option(
    "--real", default=4, show_default=True, help="How many agents are real. The rest answer at once."
)
@click.option("--large", default=1000, show_default=True, help="Servers of the large run; 0 skips it.")
@click.option("--waiting", default=200, show_default=True, help="Calls to leave waiting; 0 skips that part.")
@click.option("--runs", default=3, show_default=True, help="Each time is the median of so many.")
def main(servers, real, large, waiting, runs):
    """Print times and ratios from the sandbox. Exits with 1 if a target is missed."""
    sandbox = Sandbox()
    with contextlib.ExitStack() as stack:
        if not sandbox.running:
            stack.callback(sandbox.down)
        sandbox.up()
        cloud = Cloud(sandbox.client("demo"))
        measured = []
        for _ in range(runs):
            peers = {
                "ansible": ansible_seconds(servers),
                "serial": ansible_seconds(servers, ROLLED_STEPS, BATCH),
            }
            measured.append(peers | deployments(sandbox, cloud, servers, real, repeat=True))
            print(", ".join(f"{key}: {measured[-1][key]:.1f} s" for key in TIMES), flush=True)
        found = {key: statistics.median(run[key] for run in measured) for key in (*TIMES, "executions")}
        print(f"Medians of {runs} runs, with {servers} servers, {real} of them with real agents:")
        print(", ".join(f"{key}: {found[key]:.1f} s" for key in TIMES))
        alone = statistics.median(run["rolled"] - run["again"] for run in measured) / found["serial"]
        print(f"The group alone, without what a deployment with nothing to do takes / Ansible: {alone:.2f}")
        met = [
            verdict("First deployment / Ansible", found["first"] / found["ansible"], 2),
            verdict("Nothing to do / Ansible", found["again"] / found["ansible"], 1),
            verdict(
                "A deployment that rolls a group / Ansible with serial",
                found["rolled"] / found["serial"],
                0.5,
            ),
            verdict("Executions", found["executions"], 10),
        ]
        if large:
            first = deployments(sandbox, cloud, large, real, repeat=False)["first"]
            met.append(verdict(f"{large} servers ({first:.0f} s) / {servers}", first / found["first"], 11))
            met.append(verdict("Largest Mistral process, MB", executor_megabytes(sandbox), 500))
        if waiting:
            noticed, ratio = reply_among_waiting_calls(sandbox, cloud, waiting)
            met.append(verdict(f"Seconds to notice a reply among {waiting} calls", noticed, 5))
            met.append(verdict("Another workflow, waiting / idle", ratio, 2))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
