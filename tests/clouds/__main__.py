"""Gives the sandbox each cloud's shape in turn, and runs that cloud's tests on it."""

import subprocess
import sys
import time
from pathlib import Path

import click
from pytest import ExitCode

from overcloud_pack.sandbox import Sandbox
from tests.clouds.matrix import CLOUDS, ON_REQUEST

CHECKOUT = Path(__file__).parents[2]
KNOWN = CLOUDS | ON_REQUEST


def outcome_on(cloud, pytest_options):
    # ./run installs Ceph and MariaDB if the options need them.
    if subprocess.call([CHECKOUT / "run", "sandbox", "up", "--plain", *cloud.options.split()]):
        return "did not start"
    pytest = [sys.executable, "-m", "pytest", "-m", "", "--tb=short", *pytest_options]
    runs = [["-s", *cloud.alone], *[["-n", "3", *cloud.side_by_side]] * bool(cloud.side_by_side)]
    statuses = {subprocess.call([*pytest, *run], cwd=CHECKOUT) for run in runs}
    # With -k, one of the two may select nothing.
    return "passed" if statuses - {ExitCode.NO_TESTS_COLLECTED} == {ExitCode.OK} else "failed"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(KNOWN)))
@click.option("-k", "keywords", help="Run only the tests that match, as with pytest.")
def main(names, keywords):
    """Exits with 1 unless every cloud passes. The sandbox is left as it was found."""
    sandbox = Sandbox()
    former = sandbox.shape if sandbox.running else None
    results = {}
    try:
        for name in names or CLOUDS:
            began = time.monotonic()
            outcome = outcome_on(KNOWN[name], ["--durations=5", *(["-k", keywords] if keywords else [])])
            results[name] = outcome, time.monotonic() - began
    finally:
        sandbox.up(former) if former else sandbox.down()
    for name, (outcome, seconds) in results.items():
        click.echo(f"{name}: {outcome} in {seconds:.0f} s ({KNOWN[name].options})")
    sys.exit(any(outcome != "passed" for outcome, _ in results.values()))


if __name__ == "__main__":
    main()
