"""The demo, and the commands that it prints."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from overcloud_pack.sandbox.agent import Agent

PROGRAMS = Path(sys.executable).parent


def output_of(words, environment):
    done = subprocess.run([PROGRAMS / words[0], *words[1:]], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def printed(sandbox):
    return output_of(["overcloud-pack", "demo"], os.environ)


def commands(printed):
    return [shlex.split(line[2:]) for line in printed.splitlines() if line.startswith("$ ")]


def test_the_demo_forms_a_cluster_grows_it_and_leaves_nothing(printed, cloud):
    answers = [
        line.partition("answers: ")[2].split(", ") for line in printed.splitlines() if "answers: " in line
    ]
    assert [len(members) for members in answers] == [3, 4]
    assert [line.partition("serves: ")[2] for line in printed.splitlines() if "serves: " in line] == [
        "Member-0 1.1, Member-1 1.1, Member-2 1.1",
        "Member-0 drained, Member-1 1.1, Member-2 1.1",
        "Member-0 1.1, Member-1 1.1, Member-2 1.1",
    ]
    assert "MemberCount" in printed.partition("revisions.v1.diff")[2]
    assert not [name for name in cloud.action("tripleo.plan.list") if name.startswith("demo-cluster")]


def test_the_first_printed_command_works_as_printed(printed, cloud, sandbox):
    first = next(words for words in commands(printed) if "create_deployment_plan" in words[-2])
    started = json.loads(output_of([*first, "-f", "json"], os.environ | sandbox.environment()))
    assert cloud.wait(cloud.client.get(started["ID"])).output["message"] == "Plan created."
    cloud.run("tripleo.plan_management.v1.delete_deployment_plan", container="demo-cluster")


@pytest.mark.slow
def test_every_printed_command_works_as_printed(printed, cloud, sandbox):
    environment = os.environ | sandbox.environment()
    listed = commands(printed[printed.index("Create a plan") :])
    outputs = []
    for words in listed:
        if "import_deployment_plan" in words[-2]:
            # An export's name is new each time, so a reader takes it from the export before.
            words[-1] = json.dumps(json.loads(words[-1]) | {"source_url": outputs[-1]["source_url"]})
        if words[0] == "openstack":
            started = json.loads(output_of([*words, "-f", "json"], environment))
            outputs.append(cloud.wait(cloud.client.get(started["ID"])).output)
        else:
            output_of(words, environment)
    for words in listed:
        if "agent" in words:
            Agent(sandbox, words[-1]).stop()
    # Only the bad release fails.
    assert [output["error"]["details"]["step"] for output in outputs if output["status"] != "SUCCESS"] == [
        "check"
    ]
