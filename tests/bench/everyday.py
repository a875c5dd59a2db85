"""Everyday workflows and commands, each beside a simpler one: 11.6.0, warm, through Mistral, with Heat."""

import itertools
import os
import statistics
import subprocess
import sys
import uuid
from pathlib import Path

import click

from overcloud_pack.sandbox import Sandbox
from tests import trees
from tests.bench.agent_calls import run, seconds
from tests.system.support.cloud import Cloud
from tests.system.support.plans import PARAMETERS, PLANS, REVISIONS, PlanUnderTest

# Each step, the step that it is compared with, and the most times as long that it may take.
TARGETS = {
    "edit a name": ("edit without validation", 2),
    "edit a count": ("edit without validation", 2),
    "edit a value that Heat evaluates": ("edit without validation", None),
    "read one parameter": ("history", 2),
    "the history command": ("its workflow", 3),
    "the show command": ("the history command", 1.5),
    "the push command, unchanged": ("the history command", 1.5),
}


def commands(sandbox, name):
    program, variables = Path(sys.executable).with_name("overcloud-pack"), os.environ | sandbox.environment()

    def command(verb, *more):
        return lambda: subprocess.run(
            [program, verb, name, *more], env=variables, check=True, capture_output=True
        )

    return {
        "the push command, unchanged": command("push", trees.tree("11.6.0")),
        "the history command": command("history"),
        "the show command": command("show"),
    }


def steps(cloud, name):
    numbers = itertools.count(2)

    def edit(parameter, value, **inputs):
        return lambda: run(
            cloud, f"{PARAMETERS}.update", container=name, parameters={parameter: value()}, **inputs
        )

    def host():
        return f"{uuid.uuid4().hex}.example.org"

    return {
        "edit without validation": edit("CloudName", host, validate=False),
        "edit a value that Heat evaluates": edit("DnsServers", lambda: [f"192.0.2.{next(numbers)}"]),
        "edit a name": edit("CloudName", host),
        "edit a count": edit("ComputeCount", lambda: next(numbers)),
        "history": lambda: run(cloud, f"{REVISIONS}.history", container=name),
        "read one parameter": lambda: run(cloud, f"{PARAMETERS}.get", container=name, names=["NtpServer"]),
    }


@click.command()
@click.option("--rounds", default=5, show_default=True, help="Samples of each step.")
def main(rounds):
    """Print medians. Exits with 1 if a target is missed."""
    sandbox = Sandbox()
    sandbox.up()
    cloud = Cloud(sandbox.client("demo"))
    plan = PlanUnderTest(cloud).create(trees.archive("11.6.0").read_bytes(), layout="compact")
    pushed = PlanUnderTest(cloud)
    known = steps(cloud, plan.name) | commands(sandbox, pushed.name)
    known["its workflow"] = lambda: run(cloud, f"{REVISIONS}.history", container=pushed.name)
    # The steps take turns, so that a change in the machine's load touches all of them.
    # The first round warms the executor, and its push creates that plan.
    samples = [{step: seconds(work) for step, work in known.items()} for _ in range(rounds + 1)][1:]
    for item in (plan, pushed):
        item.run(f"{PLANS}.delete_deployment_plan")
    taken = {step: statistics.median(sample[step] for sample in samples) for step in known}
    missed = []
    for step, (other, most) in TARGETS.items():
        ratio = taken[step] / taken[other]
        print(f"{step}: {taken[step]:.2f} s, {ratio:.2f} times {other} ({taken[other]:.2f} s)")
        missed += [step] * bool(most and ratio > most)
    if missed:
        raise click.ClickException(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
