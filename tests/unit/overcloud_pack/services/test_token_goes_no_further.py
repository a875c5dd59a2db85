"""A catalog endpoint that redirects does not get the caller's token sent elsewhere."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from keystoneauth1 import access

from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.service_errors import translate_errors

USES = {
    "swift": lambda cloud: cloud.swift.get("plan", "file"),
    "swift in bulk": lambda cloud: cloud.swift.put_many("plan", [Upload(name, b"", {}) for name in "abc"]),
    "heat": lambda cloud: list(cloud.heat.stacks.list()),
    "mistral": lambda cloud: cloud.mistral.environment("plan"),
}


@contextmanager
def serving(redirect_to=None):
    tokens = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path == "/info":
                self.send_response(200)
                self.end_headers()
                self.wfile.write(b'{"swift": {"account_autocreate": true}, "bulk_delete": {}}')
                return
            tokens.append(self.headers["X-Auth-Token"])
            self.send_response(307 if redirect_to else 404)
            self.send_header("Location", redirect_to)
            self.end_headers()

        do_PUT = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/shop", tokens
        server.shutdown()


@pytest.mark.parametrize("service", USES)
def test_a_redirect_is_not_followed(service):
    with serving() as (elsewhere, leaked), serving(redirect_to=elsewhere) as (url, received):
        endpoints = [{"interface": "public", "url": url}]
        kinds = ("object-store", "orchestration", "workflowv2")
        token = {
            "expires_at": "2999-01-01T00:00:00Z",
            "project": {"id": "shop"},
            "user": {"name": "ann"},
            "catalog": [{"type": kind, "endpoints": endpoints} for kind in kinds],
        }
        with suppress(Exception), translate_errors():
            USES[service](Cloud(access.create(body={"token": token}, auth_token="the-token")))
    assert (received, leaked) == (["the-token"], [])
