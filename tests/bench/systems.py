"""A system beside its plans: 20 with nothing to do, and a deployment beside that of its longest chain."""

import statistics
import tempfile
import uuid
from pathlib import Path

import click

from overcloud_pack.sandbox import Sandbox
from tests.bench.agent_calls import seconds
from tests.support.systems import write_system
from tests.system.support.laptops import Laptop

CHAIN = {"base": {}, "db": {"Net": "output base.id"}, "app": {"Host": "output db.id"}}
BESIDE = {"cache": {"Net": "output base.id"}, "dns": {}, "logs": {}}
HEAT_SECONDS = 10


def time_idle_system(laptop, folder, rounds):
    name = f"bench{uuid.uuid4().hex[:6]}"
    plans = {f"p{n}": {"Net": f"output p{n // 5}.id"} if n > 4 else {} for n in range(20)}
    stage = ("test", "-f", write_system(folder / name, name, plans))
    laptop("system", "deploy", *stage)
    commands = [("preview", f"{name}-test-p5"), ("system", "preview", *stage), ("system", "deploy", *stage)]
    samples = [[seconds(lambda words=words: laptop(*words)) for words in commands] for _ in range(rounds)]
    laptop("system", "undeploy", *stage, "--yes")
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def time_deployments(laptop, folder, turn):
    """The system, and then its chain alone, by one `deploy` for each plan."""
    name = f"bench{uuid.uuid4().hex[:6]}"
    stage = ("test", "-f", write_system(folder / name, name, CHAIN | BESIDE, seconds=HEAT_SECONDS))
    whole = seconds(lambda: laptop("system", "deploy", *stage))
    laptop("system", "undeploy", *stage, "--yes")
    chain = sum(seconds(lambda short=short: laptop("deploy", f"{name}-test-{short}")) for short in CHAIN)
    laptop("system", "undeploy", *stage, "--yes")
    click.echo(f"round {turn}: the system {whole:.1f} s, its chain {chain:.1f} s")
    return whole, chain


@click.command()
@click.option("--rounds", default=3, show_default=True)
def main(rounds):
    """Print medians. Exits with 1 if a target is missed."""
    sandbox = Sandbox()
    sandbox.up()
    with tempfile.TemporaryDirectory() as folder:
        laptop = Laptop(sandbox, Path(folder), engine="cloud")
        one, previewed, deployed = time_idle_system(laptop, Path(folder), rounds + 2)
        samples = [time_deployments(laptop, Path(folder), turn) for turn in range(rounds)]
    whole, chain = (statistics.median(column) for column in zip(*samples, strict=True))
    figures = {
        "system preview of 20 idle plans": (previewed, one, 3),
        "system deploy of 20 idle plans": (deployed, one, 3),
        "system deploy of 6 new plans": (whole, chain, 1.2),
    }
    for what, (own, other, most) in figures.items():
        click.echo(f"{what}: {own:.2f} s, {own / other:.2f} times {other:.2f} s (at most {most})")
    raise SystemExit(any(own > most * other for own, other, most in figures.values()))


if __name__ == "__main__":
    main()
