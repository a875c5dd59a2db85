"""The optional parts of the sandbox start, work and go away, disturbing nothing else."""

import os
import re
import signal
import uuid

import pytest
import requests
import tooz.coordination

from overcloud_pack.sandbox import SandboxError, Shape
from tests.system.support.sandbox_checks import addresses, mistral_settings, pids

pytestmark = pytest.mark.slow


@pytest.fixture
def reshape(sandbox):
    former = sandbox.shape
    sandbox.up(Shape())
    yield sandbox.up
    sandbox.up(former)


def _restarted(before, after):
    return {name for name in before if after.get(name) != before[name]}


def test_high_availability(sandbox, reshape, cloud):
    plain = pids(sandbox)
    reshape(Shape(nodes={1, 2}))
    doubled = pids(sandbox)
    assert _restarted(plain, doubled) == {name for name in plain if name.startswith("mistral-")}
    assert addresses(sandbox) <= {"127.0.0.1", "::1"}

    locks = tooz.coordination.get_coordinator(
        mistral_settings(sandbox)["overcloud_pack"]["lock_url"], b"test"
    )
    locks.start()
    with locks.get_lock(b"plan"):
        assert "postgres" in type(locks).__name__.lower()
    locks.stop()

    os.kill(doubled["mistral-api-1"], signal.SIGKILL)
    assert [cloud.action("std.echo", output=number) for number in range(4)] == [0, 1, 2, 3]
    sandbox.restart("mistral-api-1")

    before = pids(sandbox)
    assert sandbox.pid(f"mistral-executor-{sandbox.add_node()}")
    sandbox.remove_node(1)
    assert _restarted(before, pids(sandbox)) == {"mistral-engine-1", "mistral-executor-1"}
    assert cloud.action("std.echo", output="still here") == "still here"
    with pytest.raises(SandboxError, match="no node 1"):
        sandbox.remove_node(1)


def _service_types(sandbox):
    session = sandbox.session()
    return {entry["type"] for entry in session.auth.get_access(session).service_catalog.catalog}


def test_zaqar_is_in_the_catalog_only_while_it_runs(sandbox, reshape, plan_name):
    plain = pids(sandbox)
    reshape(Shape(extras={"zaqar"}))
    assert {"messaging", "messaging-websocket"} <= _service_types(sandbox)
    assert addresses(sandbox) <= {"127.0.0.1", "::1"}
    session = sandbox.session()
    url = f"{session.get_endpoint(service_type='messaging')}/v2/queues/{plan_name}/messages"
    headers = {"Client-ID": str(uuid.uuid4())}
    session.post(url, json={"messages": [{"body": {"n": 1}, "ttl": 60}]}, headers=headers)
    [message] = session.get(url, params={"echo": "true"}, headers=headers).json()["messages"]
    assert message["body"] == {"n": 1}

    reshape(Shape())
    assert not {"messaging", "messaging-websocket"} & _service_types(sandbox)
    assert pids(sandbox) == plain


def test_horizon_logs_in_and_lists_workflows(sandbox, reshape):
    plain = pids(sandbox)
    reshape(Shape(extras={"ui"}))
    assert not _restarted(plain, pids(sandbox))
    assert addresses(sandbox) <= {"127.0.0.1", "::1"}

    browser = requests.Session()
    login = sandbox.url("horizon", "/auth/login/")
    form = browser.get(login, timeout=60).text
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))
    fields |= {"username": "demo", "password": sandbox.environment()["OS_PASSWORD"]}
    page = browser.post(login, data=fields, timeout=60)
    assert page.url.endswith("/project/plans/")
    page = browser.get(sandbox.url("horizon", "/mistral/workflows/"), timeout=60)
    assert "Execute" in page.text
    stylesheet = re.search(r'href="(/static/[^"]+\.css)"', page.text)[1]
    assert browser.get(sandbox.url("horizon", stylesheet), timeout=60).ok
