"""The executors' clients verify TLS. Each real service is put behind a TLS front for the test."""

import contextlib
import re
import select
import socket
import socketserver
import ssl
import subprocess
import threading

import pytest
from keystoneauth1 import access
from oslo_config import cfg

from overcloud_pack.config import GROUP
from overcloud_pack.errors import Misconfigured, PackError
from overcloud_pack.services import keystone
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.service_errors import translate_errors

SERVICES = {"identity": "keystone", "object-store": "swift", "orchestration": "heat", "workflowv2": "mistral"}
USES = {
    "keystone": lambda cloud: keystone.validate(cloud.session.get_token()).project_id,
    "swift": lambda cloud: cloud.swift.put_container("test.tls"),
    "swift in bulk": lambda cloud: cloud.swift.put_many("test.tls", [Upload("file", b"x", {})]),
    "heat": lambda cloud: list(cloud.heat.stacks.list(filters={"name": "none"})),
    "mistral": lambda cloud: cloud.mistral.environment("none"),
}


class Front(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            contextlib.suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as client,
            socket.create_connection(self.server.behind) as service,
        ):
            peers = {client: service, service: client}
            while data := (ready := select.select(peers, [], [])[0][0]).recv(2**16):
                peers[ready].sendall(data)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "localhost.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    return path


@pytest.fixture(scope="module")
def tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    return context


@pytest.fixture(scope="module")
def ports(sandbox, tls):
    with contextlib.ExitStack() as running:
        found = {}
        for service_type, name in SERVICES.items():
            front = running.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Front))
            front.daemon_threads, front.tls = True, tls
            front.behind = "127.0.0.1", int(sandbox.url(name).rpartition(":")[2])
            threading.Thread(target=front.serve_forever, args=[0.05], daemon=True).start()
            running.callback(front.shutdown)
            found[service_type] = front.server_address[1]
        yield found


@pytest.fixture
def use(cloud, ports):
    """Uses a service as an executor whose catalog and auth_url name the fronts."""

    def through_front(service, host, cafile):
        def endpoints(kind):
            url = re.sub("^http://[^/]+", f"https://{host}:{ports[kind]}", cloud.client.endpoint(kind))
            return [{"interface": "public", "url": url}]

        catalog = [{"type": kind, "endpoints": endpoints(kind)} for kind in SERVICES]
        body = {
            "token": {
                "expires_at": "2999-01-01T00:00:00Z",
                "project": {"id": cloud.project_id},
                "user": {"name": "demo"},
                "catalog": catalog,
            }
        }
        cfg.CONF.set_override("auth_url", endpoints("identity")[0]["url"], GROUP)
        cfg.CONF.set_override("cafile", cafile, GROUP)
        keystone.forget_validations()
        with translate_errors():
            USES[service](Cloud(access.create(body=body, auth_token=cloud.session.get_token())))

    yield through_front
    for option in ("auth_url", "cafile", "certfile", "keyfile"):
        cfg.CONF.clear_override(option, GROUP)


@pytest.mark.parametrize("service", USES)
def test_only_the_configured_ca_and_the_right_name_are_accepted(use, certificate, service):
    with pytest.raises(Misconfigured, match=r"cafile.*self.signed"):
        use(service, "localhost", None)
    with pytest.raises(Misconfigured, match=r"cafile.*match"):
        use(service, "127.0.0.1", str(certificate))
    use(service, "localhost", str(certificate))


@pytest.mark.parametrize("service", USES)
def test_a_service_that_demands_a_client_certificate_gets_it(use, tls, certificate, service, monkeypatch):
    monkeypatch.setattr(tls, "verify_mode", ssl.CERT_REQUIRED)
    with pytest.raises(PackError):
        use(service, "localhost", str(certificate))
    cfg.CONF.set_override("certfile", str(certificate), GROUP)
    cfg.CONF.set_override("keyfile", str(certificate.with_suffix(".key")), GROUP)
    use(service, "localhost", str(certificate))
