"""The pack beside tripleo-common 11.7.0, on the sandbox's Swift with the 11.6.0 tree."""

import json
import os
import statistics
import subprocess
import sys
import uuid
from collections import defaultdict
from pathlib import Path

import click
from rich.console import Console
from rich.table import Table

from overcloud_pack.sandbox import Sandbox
from tests import trees
from tests.bench.agent_calls import run, seconds
from tests.system.support.clients import installed_tripleoclient
from tests.system.support.cloud import Cloud
from tests.system.support.plans import PARAMETERS, PLANS, source, tarball
from tripleo_actions.plan.archives import archive

RELEASE = "11.6.0"
# Each step's most requests, and its least speed-up as an action and through Mistral.
TARGETS = {
    "update": (15, 20, 15),
    "process": (7, 40, None),
    "add_role": (20, 6, None),
    "prepare": (25, 20, None),
    "export": (12, 25, 20),
    "create": (30, 1.7, None),
    "create_compact": (25, 20, None),
    "delete_compact": (25, 20, None),
}
MOST_OVER_BARE_UPLOAD = 1.25
EDITS = ["update", "process", "add_role", "prepare", "export", "drop_role"]
COMPACT = ["create_compact", "delete_compact"]


def new_name():
    return f"bench-{uuid.uuid4().hex[:8]}"


def drive(samples, *command, **variables):
    printed = subprocess.run(command, env=os.environ | variables, check=True, stdout=subprocess.PIPE).stdout
    for line in printed.splitlines():
        sample = json.loads(line)
        samples[sample["step"]].append(sample)


def median(samples, key="seconds"):
    return statistics.median(sample[key] for sample in samples)


def of_peer(cloud, rounds):
    samples, driver = defaultdict(list), Path(__file__).with_name("peer_driver.py")
    python, url = installed_tripleoclient() / "python", cloud.client.endpoint("object-store")
    for _ in range(rounds):
        drive(
            samples,
            python,
            driver,
            trees.tree(RELEASE),
            url,
            cloud.client.endpoint("orchestration"),
            new_name(),
            OS_AUTH_TOKEN=cloud.session.get_token(),
        )
    return samples


def of_pack(cloud, rounds):
    """Samples from cold executors, from a warm one, and through Mistral."""
    url, name = source(cloud, trees.archive(RELEASE).read_bytes()), new_name()
    cold, warm, driver = (
        defaultdict(list),
        defaultdict(list),
        (sys.executable, "-Wignore", "-m", "tests.bench.pack_driver", url),
    )
    drive(warm, *driver, new_name(), *COMPACT * (rounds + 1))
    drive(warm, *driver, name, *COMPACT, "create", *EDITS * (rounds + 1))
    warm = {step: entry if step == "create" else entry[1:] for step, entry in warm.items()}
    for step in EDITS * min(rounds, 3):
        drive(cold, *driver, name, step)
    for step in COMPACT * min(rounds, 3):
        drive(cold, *driver, f"{name}-compact", step)

    def update(**inputs):
        values = {"CloudName": f"{uuid.uuid4().hex}.example.org"}
        run(cloud, f"{PARAMETERS}.update", container=name, parameters=values, **inputs)

    workflows = {
        # Without Heat's check, as on the peer's side.
        "update": lambda: update(validate=False),
        "checked_update": update,
        "export": lambda: run(cloud, f"{PLANS}.export_deployment_plan", plan=name, link=True),
    }
    through = {
        step: [{"seconds": seconds(work)} for _ in range(rounds + 1)][1:] for step, work in workflows.items()
    }
    cloud.run(f"{PLANS}.delete_deployment_plan", container=name)
    return cold, warm, through


def bare_upload(cloud):
    container, packed = f"{new_name()}.bare", tarball(archive.read_folder(trees.tree(RELEASE)))
    return seconds(
        lambda: cloud.swift.put_object(container, None, packed, query_string="extract-archive=tar.gz")
    )


def report(peer, cold, warm, through):
    """Print the table, and return what missed its target."""
    table = Table("Step", "Peer", "Requests", "Warm", "Cold", "Through Mistral", box=None)
    missed = []
    for step, (most_requests, least, least_through) in TARGETS.items():
        theirs = peer[step.removesuffix("_compact")]
        requests = median(warm[step], "requests")
        cells = [f"{median(theirs):.1f} s, {median(theirs, 'requests'):.0f} requests", f"{requests:.0f}"]
        missed += [f"{step}: requests"] * (requests > most_requests)
        for kind, samples, wanted in (
            ("warm", warm, least),
            ("cold", cold, least / 2),
            ("Mistral", through, least_through),
        ):
            speed_up = samples.get(step) and median(theirs) / median(samples[step])
            cells.append(f"{median(samples[step]):.2f} s, {speed_up:.1f}x" if speed_up else "")
            missed += [f"{step}: {kind}"] * bool(speed_up and speed_up < wanted)
        table.add_row(step, *cells)
    Console(width=140).print(table)
    return missed


@click.command()
@click.option(
    "--rounds", default=5, show_default=True, help="Samples of each of our steps but a plain create."
)
@click.option("--peer-rounds", default=3, show_default=True, help="Each takes some minutes.")
def main(rounds, peer_rounds):
    """Print medians. Exits with 1 if a target is missed."""
    sandbox = Sandbox()
    sandbox.up()
    cloud = Cloud(sandbox.client("demo"))
    peer = of_peer(cloud, peer_rounds)
    cold, warm, through = of_pack(cloud, rounds)
    bare = bare_upload(cloud)
    missed = report(peer, cold, warm, through)
    ours, theirs = median(through["checked_update"]), median(peer["checked_update"])
    print(
        f"A default edit, on real Heat: {ours:.2f} s through Mistral; the peer's action takes {theirs:.1f} s."
    )
    ratio = median(warm["create"]) / bare
    print(f"A bare upload takes {bare:.1f} s, and create {ratio:.2f} times that.")
    missed += ["create: bare upload"] * (ratio > MOST_OVER_BARE_UPLOAD)
    if missed:
        raise click.ClickException(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
