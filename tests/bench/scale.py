"""The usual size beside ten times that: files, roles, revisions, plans and agents."""

import contextlib
import json
import multiprocessing
import statistics
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import amqp
import click

from overcloud_pack import yaml_io
from overcloud_pack.sandbox import Sandbox, Shape
from tests import trees
from tests.bench.against_peer import RELEASE, new_name
from tests.bench.agent_calls import run, seconds
from tests.bench.pack_driver import Executor
from tests.system.support.agents import Broker, Server, python_plan
from tests.system.support.cloud import Cloud
from tests.system.support.plans import PARAMETERS, PlanUnderTest, single_template, source
from tripleo_actions.actions import parameters, plans, roles
from tripleo_actions.plan.archives import archive

MOST_GROWTH = 10
MOST_GROWTH_WITH_HISTORY = 1.5
MOST_MEGABYTES = 500
REAL_AGENTS = 4


def demo():
    return Cloud(Sandbox().client("demo"))


def edit_time(act, name, rounds=5):
    def edit():
        act(
            parameters.update_parameters,
            container=name,
            parameters={"A": time.time()},
            brief=True,
            validate=False,
        )

    return statistics.median(seconds(edit) for _ in range(rounds))


def life_of_a_plan(source_url, layout):
    """Runs in a new process, whose peak memory is then that of an executor's actions."""
    act, name = Executor().run, new_name()
    create = {"source_url": source_url, "layout": layout, "validate_stack": False}
    times = {"create": seconds(lambda: act(plans.create_plan, container=name, **create))}
    times["edit"] = edit_time(act, name)
    times["add a role"] = seconds(lambda: act(roles.update_roles, container=name, roles=[{"name": "Added"}]))
    times["export"] = seconds(lambda: act(plans.export_plan, plan=name))
    act(plans.delete_plan, container=name)
    # ru_maxrss would start from the parent's size.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return {**times, "MB": peak / 1024}


def in_new_process(files, layout):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(life_of_a_plan, source(demo(), archive.pack(files)), layout).result()


def files(factor, layout):
    shipped = archive.read_folder(trees.tree(RELEASE))
    plain = [(path, content) for path, content in shipped.items() if ".j2" not in path]
    wanted = 1800 * factor - len(shipped) - 145
    extra = (plain[index % len(plain)] for index in range(wanted))
    copies = {
        f"copies/{n}/{path}": content + f"\n# {n}\n".encode() for n, (path, content) in enumerate(extra)
    }
    return in_new_process(shipped | copies, layout)


def roles_and_networks(factor, layout):
    """Each role is on six networks."""
    shipped = archive.read_folder(trees.tree(RELEASE))
    networks = [{"name": f"Net{n}x", "ip_subnet": f"10.{n}.0.0/24", "vip": True} for n in range(6 * factor)]
    listed = [
        {
            "name": f"Role{n}x",
            "networks": [entry["name"] for entry in (networks * 2)[n % len(networks) :][:6]],
        }
        for n in range(10 * factor)
    ]
    listed[0]["tags"] = ["primary", "controller"]
    meta = {"roles_data.yaml": listed, "network_data.yaml": networks}
    return in_new_process(shipped | {path: yaml_io.dump(data) for path, data in meta.items()}, layout)


def revisions(act):
    name = PlanUnderTest(demo()).create().name
    edit_time(act, name, 4)
    early = edit_time(act, name, 11)
    edit_time(act, name, 979)
    late = edit_time(act, name, 11)
    return {"edit": early}, {"edit": late}


def many_plans(act):
    url, names, found = source(demo(), single_template()), [], []
    for wanted in (20, 200):
        while len(names) < wanted:
            names.append(new_name())
            act(plans.create_plan, container=names[-1], source_url=url, generate_passwords=False)
        assert {*names} <= {*act(plans.list_plans)}
        found.append({"list": seconds(lambda: act(plans.list_plans)), "edit": edit_time(act, names[0])})
    for name in names:
        act(plans.delete_plan, container=name)
    return found


@contextlib.contextmanager
def answering(broker, servers):
    """Stands in for these agents: it answers every plan at once, and runs none."""
    stop = threading.Event()

    def serve():
        with broker.channel() as channel:
            for server in servers:

                def answer(message, server=server):
                    reply = {
                        "FormatVersion": "2.0.0",
                        "SourceID": message.message_id,
                        "ErrorCode": 0,
                        "Body": None,
                    }
                    sent = amqp.Message(json.dumps(reply), message_id=message.message_id)
                    channel.basic_publish(sent, routing_key=server.results)

                channel.basic_consume(server.plans, no_ack=True, callback=answer)
            while not stop.is_set():
                with contextlib.suppress(TimeoutError):
                    channel.connection.drain_events(timeout=0.5)

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def agents():
    sandbox, cloud = Sandbox(), demo()
    with ThreadPoolExecutor(4) as pool:
        servers = list(pool.map(lambda _: Server(sandbox), range(200)))
        list(pool.map(Server.boot, servers[:REAL_AGENTS]))

        def call(count):
            names = [server.name for server in servers[:count]]
            output = cloud.wait(
                cloud.start("murano.agent.v1.call_many", agents=names, template=python_plan("return")), 900
            ).output
            assert (output["status"], len(output["outcomes"])) == ("SUCCESS", count)

        try:
            with answering(Broker(sandbox), servers[REAL_AGENTS:]):
                return [{"call_many": seconds(lambda count=count: call(count))} for count in (20, 200)]
        finally:
            list(pool.map(Server.remove, servers))


def throughput():
    """Edits a second to eight plans at once."""
    sandbox, former = Sandbox(), Sandbox().shape
    names = [PlanUnderTest(demo()).create().name for _ in range(8)]

    def edit_often(name):
        cloud = demo()
        for step in range(8):
            run(
                cloud,
                f"{PARAMETERS}.update",
                container=name,
                parameters={"A": f"{time.time()}{step}"},
                validate=False,
            )

    try:
        for nodes in ({1}, {1, 2}):
            sandbox.up(Shape(nodes=frozenset(nodes)))
            with ThreadPoolExecutor(len(names)) as pool:
                taken = seconds(lambda pool=pool: list(pool.map(edit_often, names)))
            print(
                f"throughput: {8 * len(names) / taken:.1f} edits a second on {len(nodes)} executors",
                flush=True,
            )
    finally:
        sandbox.up(former)


def compare(title, usual, large, most=MOST_GROWTH):
    met = True
    for key in usual:
        growth = large[key] / usual[key]
        within = growth <= most and (key != "MB" or large[key] < MOST_MEGABYTES)
        print(
            f"{title}, {key}: {usual[key]:.2f} to {large[key]:.2f}, {growth:.1f}x",
            "" if within else "MISSED",
            flush=True,
        )
        met &= within
    return met


PARTS = ("files", "roles", "revisions", "plans", "agents", "throughput")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--layout", type=click.Choice(["compact", "plain"]), default="compact", show_default=True)
def main(parts, layout):
    """Print seconds and megabytes at both sizes. Exits with 1 if one grows faster than the job."""
    Sandbox().up()
    act = Executor().run
    checks = {
        "files": lambda: compare("1,800 to 18,000 files", files(1, layout), files(10, layout)),
        "roles": lambda: compare(
            "10 to 100 roles", roles_and_networks(1, layout), roles_and_networks(10, layout)
        ),
        "revisions": lambda: compare("revision 10 to 1,000", *revisions(act), most=MOST_GROWTH_WITH_HISTORY),
        "plans": lambda: compare("20 to 200 plans", *many_plans(act)),
        "agents": lambda: compare(f"20 to 200 agents, {REAL_AGENTS} of them real", *agents()),
        "throughput": lambda: throughput() or True,
    }
    if missed := [part for part in parts or PARTS if not checks[part]()]:
        raise click.ClickException(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
