"""The cluster example on two servers that boot from the pack's user data. The test plays Nova."""

import json
import socket
import time
from contextlib import contextmanager

import pytest
import yaml

from tests.system.conftest import cloud, sandbox  # noqa: F401
from tests.system.support.agents import Broker, wait_until
from tests.system.support.plans import DEPLOYMENT, PlanUnderTest, example
from tests.system.support.stepping import CONFIGURE, STEPS
from tests.vms import guest, image

# ruff: noqa: F811

ADDRESSES = {"Seed-0": "192.0.2.10", "Member-0": "192.0.2.11"}
MOVED = "10.0.2.16"
PATIENCE_SECONDS = 2400
BOOT_ID = "cat /proc/sys/kernel/random/boot_id"
MOVE = (
    f"ip address flush dev eth0; ip address add {MOVED}/24 dev eth0; ip link set eth0 up; sleep 5; "
    "ip -brief -4 address show eth0"
)


def replaceable_node(node):
    """Heat replaces its server when that one's entry in Images changes."""
    name = {"get_param": "Name"}
    node["parameters"] |= {"Images": {"type": "json", "default": dict.fromkeys(ADDRESSES, "one")}}
    node["parameters"] |= {"Addresses": {"type": "json", "default": ADDRESSES}}
    made_from = [{"get_param": ["Images", name]}, {"get_param": ["AgentUserData", name]}]
    node["resources"]["Server"] = {
        "type": "OS::Heat::TestResource",
        "properties": {
            "update_replace": True,
            "value": {"list_join": ["", made_from]},
            "action_wait_secs": {"create": 5},
        },
    }
    node["outputs"]["address"]["value"] = {"get_param": ["Addresses", name]}
    return yaml.safe_dump(node).encode()


def free_udp_ports():
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as other:
        for item in (one, other):
            item.bind(("127.0.0.1", 0))
        return one.getsockname()[1], other.getsockname()[1]


@pytest.fixture
def plan(sandbox, cloud):
    image.build()
    # The guests' address for the broker leads to this machine's loopback.
    sandbox.restart(
        "mistral-executor", settings={"murano_agent.guest_host": guest.BROKER, "murano_agent.ssl": "false"}
    )
    files = example("cluster")
    files["nodes/stand-in.yaml"] = replaceable_node(yaml.safe_load(files["nodes/stand-in.yaml"]))
    plan = PlanUnderTest(cloud).create(files)
    plan.set(MemberCount=1)
    yield plan
    sandbox.restart("mistral-executor")


@pytest.fixture
def boot(sandbox, plan, tmp_path):
    """Starts a server from the user data that Heat got. One of that name is powered off first."""
    running, ports = {}, dict(zip(ADDRESSES, free_udp_ports(), strict=True))

    def boot(name):
        if name in running:
            running[name].power_off()
        sent = plan.cloud.heat.stacks.export(plan.name)["environment"]["parameter_defaults"]["AgentUserData"]
        (peer,) = (port for other, port in ports.items() if other != name)
        folder = tmp_path / f"{name}-{time.monotonic_ns()}"
        broker_port = Broker(sandbox).login["port"]
        running[name] = guest.Guest(folder, name, ADDRESSES[name], sent[name], broker_port, ports[name], peer)

    yield boot
    for item in running.values():
        item.power_off()


@contextmanager
def deploying(plan, what, **inputs):
    """The block runs beside the deployment, whose results are in the yielded map afterwards."""
    began, execution, results = time.monotonic(), plan.start(CONFIGURE, **inputs), {}
    yield results
    output = plan.cloud.wait(execution, PATIENCE_SECONDS).output
    assert output["status"] == "SUCCESS", output["message"]
    results |= {step: next(iter(by_server.values())) for step, by_server in output["results"].items()}
    print(f"{what}: {time.monotonic() - began:.0f} s")


def on_server(plan, name, command):
    ran = plan.run("tripleo.configuration.v1.run_on_servers", servers=[name], command=command)
    return ran["results"][f"{plan.name}.{name}"]["stdout"].strip()


def serving(plan, url):
    fetch = f"import urllib.request as r; print(r.urlopen('{url}').read().decode())"
    return json.loads(on_server(plan, "Member-0", f'python3 -c "{fetch}"'))["serving"]


def test_real_servers_form_a_cluster_reboot_move_and_are_replaced(plan, boot):
    member = f"{plan.name}.Member-0"
    with deploying(plan, "Two first boots and the cluster's steps") as results:
        wait_until(lambda: plan.status()["stack_status"] == "CREATE_COMPLETE")
        for name in ADDRESSES:
            boot(name)
    url = results["start"]["url"]
    assert (url.startswith(f"http://{ADDRESSES['Seed-0']}:"), serving(plan, url)) == (True, {member: "1.0"})

    boots = {name: on_server(plan, name, BOOT_ID) for name in ADDRESSES}
    plain = plan.read(STEPS)
    steps = yaml.safe_load(plain)
    steps["steps"][-1]["steps"][2:2] = [
        {"name": "reboot", "command": "systemctl reboot", "reboots": True, "agent_timeout": 900},
        {"name": "move", "command": MOVE, "agent_timeout": 900},
    ]
    plan.write(STEPS, yaml.safe_dump(steps))
    plan.set(AppVersion="1.1")
    with deploying(plan, "A release with a reboot and a new address") as results:
        pass
    assert (MOVED in results["move"]["stdout"], serving(plan, url)) == (True, {member: "1.1"})
    assert [on_server(plan, name, BOOT_ID) == boots[name] for name in ADDRESSES] == [True, False]

    on_server(plan, "Member-0", "touch /old-server")
    plan.write(STEPS, plain)
    plan.set(Images={"Seed-0": "one", "Member-0": "two"})
    with deploying(plan, "Replacing a server", allow_destroy=True):
        wait_until(lambda: plan.status()["stack_status"] == "UPDATE_IN_PROGRESS")
        boot("Member-0")
    log = plan.run(f"{DEPLOYMENT}.get_deployment_log")["steps"]
    done = [entry["step"] for entry in log if entry["state"] == "done"]
    assert done == ["join", "drain", "install", "conf", "restart", "check", "restore"]
    assert on_server(plan, "Member-0", "[ -e /old-server ] || echo new") == "new"
    plan.run(f"{DEPLOYMENT}.undeploy_plan")
