"""The Plans panel's pages beside Mistral's Workflows page, in Chromium: 200 plans, one of them 11.6.0."""

import statistics
from concurrent.futures import ThreadPoolExecutor

import click

from overcloud_pack.sandbox import Sandbox
from tests import trees
from tests.bench.agent_calls import seconds
from tests.system.support.browser import Visitor, chromium
from tests.system.support.clients import Tenant
from tests.system.support.plans import PLANS, PlanUnderTest, single_template

YARDSTICK = "/mistral/workflows/"
MOST_TIMES, MOST_TIMES_FOR_LIST = 2, 1.5
TABS = (
    "",
    "roles/",
    "networks/",
    "environments/",
    "parameters/",
    "parameters/?search=ntp",
    "history/",
    "deploy/",
    "schedules/",
)
PAGES = ("/project/plans/", "/project/plans/?search=real", *(f"/project/plans/real/{tab}" for tab in TABS))


def fill(tenant, plans):
    PlanUnderTest(tenant, "real").create(trees.archive("11.6.0").read_bytes(), layout="compact")
    first = PlanUnderTest(tenant, "plan-000").create(single_template(), layout="compact")
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda number: first.run(f"{PLANS}.copy_deployment_plan", destination=f"plan-{number:03}"),
                range(1, plans - 1),
            )
        )


def measure(window, rounds):
    def load(path):
        reply = window.page.goto(path)
        assert reply.status == 200, f"{path}: {window.text()}"

    # The pages take turns, so that a change in the machine's load touches all of them.
    paths = (YARDSTICK, *PAGES)
    samples = [{path: seconds(lambda path=path: load(path)) for path in paths} for _ in range(rounds + 1)][1:]
    return {path: statistics.median(sample[path] for sample in samples) for path in paths}


def report(taken):
    """Print each page's time, and return whether all met the target."""
    for path, own in taken.items():
        click.echo(f"{path:48} {own:6.2f} s {own / taken[YARDSTICK]:5.1f} times")
    most = {path: MOST_TIMES_FOR_LIST if path == PAGES[0] else MOST_TIMES for path in taken}
    return all(own <= most[path] * taken[YARDSTICK] for path, own in taken.items())


@click.command()
@click.option("--plans", default=200, show_default=True)
@click.option("--rounds", default=5, show_default=True, help="Samples of each page.")
def main(plans, rounds):
    """Print medians until the browser's load event. Exits with 1 if a page misses its target."""
    sandbox = Sandbox()
    sandbox.up(sandbox.shape.changed(extras=sandbox.shape.extras | {"ui"}))
    with Tenant(sandbox) as tenant, chromium() as browser:
        fill(tenant, plans)
        met = report(measure(Visitor(browser, sandbox.url("horizon"), tenant), rounds))
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
