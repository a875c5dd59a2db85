"""How the cost of composing grows from 50 instances to 500.

python -m tests.bench.composition [--workflows]
"""

import gc
import statistics
import time
import uuid
from functools import partial
from itertools import count

import click

from overcloud_pack.sandbox import Sandbox
from tests.system.support.cloud import Cloud
from tests.unit.tripleo_actions.compose.building import NUMBER, STRING, role
from tripleo_actions import compose
from tripleo_actions.compose import bindings, layout, membership, parameters, sharing
from tripleo_actions.compose.composition import Composition

SMALL, LARGE = 50, 500
MOST_GROWTH = 12
ROUNDS = 7
ROLE = role(
    key_name=STRING, image_id=STRING, flavor={**STRING, "default": "small"}, port={**NUMBER, "default": 80}
)

# Parsed files are cached by content, so no two rounds may write the same.
_serial = count()


def compose_plan(size):
    """Add the instances, share, bind and set their values, then write and check the plan."""
    serial = next(_serial)
    composition = Composition.of(layout.make_empty_plan("bench", f"Round {serial}"))
    names = [f"node-{index}" for index in range(size)]
    for name in names:
        membership.add(composition, name, ROLE)
    sharing.share(composition, "key_name", value=f"key-{serial}")
    bindings.bind(composition, "node-1::flavor", "node-0::address")
    parameters.assign(composition, {f"{name}::image_id": name for name in names})
    return _written(composition)


def add_one(plan):
    """What add_role does to a stored plan, with nothing cached."""
    layout._parse_file.cache_clear()
    composition = Composition.of(plan)
    membership.add(composition, f"extra-{next(_serial)}", ROLE)
    return _written(composition)


def _written(composition):
    plan = composition.to_plan()
    compose.check(plan)
    return plan


def seconds(work):
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def time_both(small, large):
    """Medians of several rounds, taken in turn so that both sizes meet the same load."""
    rounds = [(seconds(small), seconds(large)) for _ in range(ROUNDS)]
    return map(statistics.median, zip(*rounds, strict=True))


def report(title, few, many):
    print(f"{title}: {SMALL} instances {few:.3f} s, {LARGE} instances {many:.3f} s, {many / few:.1f} times")
    return many / few <= MOST_GROWTH


def through_workflows(cloud, size):
    """Seconds from no plan to a stored one of that size, as a client sees them."""
    name, v1 = f"bench-{uuid.uuid4().hex[:8]}", "tripleo.composition.v1"
    cloud.run(f"{v1}.register_role", name="bench", template=ROLE.files[ROLE.template].decode())
    nodes = [f"node-{index}" for index in range(size)]
    start = time.perf_counter()
    cloud.run(f"{v1}.create_plan", container=name, description=name)
    cloud.run(
        f"{v1}.add_roles", container=name, instances=[{"role": "bench", "name": node} for node in nodes]
    )
    cloud.run(f"{v1}.share_parameter", container=name, name="key_name", value=name)
    cloud.run(
        f"{v1}.set_parameters", container=name, parameters={f"{node}::image_id": node for node in nodes}
    )
    taken = time.perf_counter() - start
    assert cloud.run(f"{v1}.describe", container=name)["missing"] == []
    cloud.run("tripleo.plan_management.v1.delete_deployment_plan", container=name)
    return taken


@click.command()
@click.option("--workflows", is_flag=True, help="Also compose through Mistral, on the running sandbox.")
def main(workflows):
    plans = [compose_plan(size) for size in (SMALL, LARGE)]
    print(f"plan.yaml of {LARGE} instances: {len(plans[1][layout.MASTER]) // 1024} KiB")
    within_target = [
        report("Compose a whole plan", *time_both(*(partial(compose_plan, size) for size in (SMALL, LARGE)))),
        report("Add one more instance", *time_both(*(partial(add_one, plan) for plan in plans))),
    ]
    if workflows:
        cloud = Cloud(Sandbox().client("demo"))
        times = [through_workflows(cloud, size) for size in (SMALL, LARGE)]
        within_target.append(report("Through workflows", *times))
    if not all(within_target):
        raise click.ClickException(f"The growth is over {MOST_GROWTH} times.")


if __name__ == "__main__":
    main()
