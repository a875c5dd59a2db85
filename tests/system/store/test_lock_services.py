"""Plan locks in real Redis and etcd servers, held by processes of their own."""

import contextlib
import socket
import subprocess
import sys

import pytest
from oslo_config import cfg

from overcloud_pack.config import GROUP
from overcloud_pack.errors import Busy, ServiceUnavailable
from overcloud_pack.sandbox.rows import program
from overcloud_pack.services import locking
from overcloud_pack.services.service_errors import translate_errors
from tests.system.support.agents import wait_until

pytestmark = pytest.mark.slow

LEASE_SECONDS = 3
HOLDER = """
import sys
from oslo_config import cfg
from overcloud_pack.services.locking import hold_lock
cfg.CONF.set_override("lock_url", sys.argv[1], "overcloud_pack")
with hold_lock("shop", "plan web"):
    print("held", flush=True)
    sys.stdin.read()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def redis(port):
    command = [
        program("redis-server", "redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
    ]
    return command, f"redis://127.0.0.1:{port}?timeout={LEASE_SECONDS}"


def etcd(port):
    clients, peers = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{free_port()}"
    options = {
        "listen-client-urls": clients,
        "advertise-client-urls": clients,
        "listen-peer-urls": peers,
        "initial-advertise-peer-urls": peers,
        "initial-cluster": f"default={peers}",
    }
    command = [program("etcd", "etcd-server"), *(f"--{name}={value}" for name, value in options.items())]
    return command, f"etcd3+{clients}?api_version=v3&timeout={LEASE_SECONDS}&lock_timeout={LEASE_SECONDS}"


def attempt(subject="plan web"):
    try:
        with translate_errors(), locking.hold_lock("shop", subject, wait=False):
            return "taken"
    except (Busy, ServiceUnavailable) as error:
        return type(error).__name__


class Server:
    def __init__(self, kind, folder):
        (self._command, self.url), self._folder = kind(free_port()), folder

    def start(self):
        self._process = subprocess.Popen(self._command, cwd=self._folder)
        wait_until(lambda: attempt("a trial") == "taken", 30)

    def kill(self):
        self._process.kill()
        self._process.wait()

    @contextlib.contextmanager
    def holder(self):
        command = [sys.executable, "-c", HOLDER, self.url]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"held\n"
            yield process


@pytest.fixture(params=[redis, etcd])
def server(request, tmp_path):
    server = Server(request.param, tmp_path)
    cfg.CONF.set_override("lock_url", server.url, GROUP)
    cfg.CONF.set_override("lock_timeout", 2 * LEASE_SECONDS, GROUP)
    try:
        server.start()
        yield server
    finally:
        # A coordinator's heart would go on beating, and log warnings in later tests.
        if coordinator := locking._start_coordinator.cache.pop((server.url,), None):
            coordinator.heart.stop()
        server.kill()
        cfg.CONF.clear_override("lock_url", GROUP)
        cfg.CONF.clear_override("lock_timeout", GROUP)


def is_held_beyond_its_lease(server):
    with server.holder(), pytest.raises(Busy), locking.hold_lock("shop", "plan web"):
        pass
    return attempt() == "taken"


def test_a_lock_excludes_for_as_long_as_it_is_held(server):
    assert is_held_beyond_its_lease(server)


def test_a_dead_holders_lock_ends_with_its_lease(server):
    with server.holder() as holder:
        assert (attempt(), attempt("plan db")) == ("Busy", "taken")
        holder.kill()
    wait_until(lambda: attempt() == "taken", 30)


def test_an_outage_is_retryable_and_leases_are_renewed_after_it(server):
    with locking.hold_lock("shop", "plan lost"):
        server.kill()
        assert attempt() == "ServiceUnavailable"
    server.start()
    with locking.hold_lock("shop", "plan web"):
        rival = subprocess.run(
            [sys.executable, "-c", HOLDER, server.url], input=b"", capture_output=True, check=False
        )
    assert b"Busy" in rival.stderr
    wait_until(lambda: attempt("plan lost") == "taken", 30)
