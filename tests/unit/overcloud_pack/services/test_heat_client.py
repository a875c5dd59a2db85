"""What Heat is told, and what of its answers reaches the user."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from keystoneauth1 import access
from oslo_config import cfg

from overcloud_pack.config import GROUP
from overcloud_pack.errors import Forbidden, ServiceRefused, ServiceUnavailable
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.service_errors import translate_errors
from tripleo_actions.heat.stacks.rejections import translate_rejections


class Heat(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path.split("/")[1], self.headers["X-Region-Name"]))
        status, body = self.server.answer
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


class Secrets:
    def redact(self, text):
        return text.replace("hunter2", "******")


@pytest.fixture
def heat():
    with HTTPServer(("127.0.0.1", 0), Heat) as server:
        server.asked, server.answer = [], (200, {"stacks": []})
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
    cfg.CONF.clear_override("region_name", GROUP)


def list_stacks(heat):
    endpoints = [
        {"interface": "public", "region_id": region, "url": f"http://127.0.0.1:{heat.server_port}/{region}"}
        for region in ("one", "two")
    ]
    token = {
        "expires_at": "2999-01-01T00:00:00Z",
        "project": {"id": "shop"},
        "user": {"name": "ann"},
        "catalog": [{"type": "orchestration", "endpoints": endpoints}],
    }
    list(Cloud(access.create(body={"token": token}, auth_token="token")).heat.stacks.list())


@pytest.mark.parametrize(("configured", "region"), [(None, "one"), ("two", "two")])
def test_heat_is_told_the_region_of_its_own_endpoint(heat, configured, region):
    cfg.CONF.set_override("region_name", configured, GROUP)
    list_stacks(heat)
    assert heat.asked == [(region, region)]


@pytest.mark.parametrize(("status", "kind"), [(403, Forbidden), (404, ServiceRefused)])
def test_heats_reason_is_passed_on_without_secrets(heat, status, kind):
    heat.answer = status, {"error": {"type": "Any", "message": "You may not use OS::Nova::Flavor."}}
    with pytest.raises(kind, match=rf"{status}: You may not use OS::Nova::Flavor\.$"), translate_errors():
        list_stacks(heat)
    heat.answer = status, {"error": {"type": "Any", "message": "No image is named hunter2."}}
    with pytest.raises(kind, match=r"is named \*+\.$"), translate_errors(), translate_rejections(Secrets()):
        list_stacks(heat)


def test_a_slow_engine_names_the_option_that_gives_it_time(heat):
    heat.answer = 500, {"error": {"type": "MessagingTimeout", "message": "Timed out"}}
    with pytest.raises(ServiceUnavailable, match="rpc_response_timeout"), translate_rejections(Secrets()):
        list_stacks(heat)
