"""An object store on loopback, with the quirks of real ones as switches. A token is its project's id."""

import hashlib
import hmac
import io
import json
import tarfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from overcloud_pack.services.object_store.features import find_features
from overcloud_pack.services.swift import Swift

XATTR = "SCHILY.xattr.user.meta."


@dataclass
class Container:
    owner: str
    headers: dict = field(default_factory=dict)
    objects: dict = field(default_factory=dict)


@dataclass
class HttpStore:
    """All projects share its container names, and may write to any container, as under an open ACL."""

    ceph: bool = False
    info: bool = True
    bulk: bool = True
    garbles: bool = False
    tempurl: bool = True
    listings_lag: bool = False
    url: str = ""
    containers: dict = field(default_factory=dict)
    accounts: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)

    def account(self, project="shop"):
        url = f"{self.url}/v1/account"
        return Swift(url, url, project, project)

    def answer(self, method, path, query, headers, body):
        """The status, the headers and the body."""
        if path == "/info":
            told = {"swift": {} if self.ceph else {"account_autocreate": True}}
            return (
                (200, {}, told | ({"bulk_delete": {}} if self.bulk else {})) if self.info else (403, {}, b"")
            )
        container, _, name = path.removeprefix("/v1/account").lstrip("/").partition("/")
        project = headers.get("x-auth-token")
        metadata = {key: value for key, value in headers.items() if "-meta-" in key}
        if not project and not self._is_signed(path, query, self.containers.get(container)):
            return 401, {}, b""
        if not container:
            return self._account(method, query, project, metadata, body)
        if not name:
            return self._container(method, query, container, project, metadata, body)
        if container not in self.containers:
            return 404, {}, b""
        objects = self.containers[container].objects
        if method == "PUT":
            objects[name] = metadata, body
        found = objects.pop(name, None) if method == "DELETE" else objects.get(name)
        return (200, *found) if found else (404, {}, b"")

    def _is_signed(self, path, query, container):
        if container is None:
            return False
        holder = self.accounts.get(container.owner, {}) if self.ceph else container.headers
        text = f"GET\n{query.get('temp_url_expires')}\n{path}".encode()
        digest = "sha1" if self.ceph else "sha256"
        valid = [hmac.new(key.encode(), text, digest).hexdigest() for key in holder.values()]
        return self.tempurl and query.get("temp_url_sig") in valid

    def _account(self, method, query, project, metadata, body):
        if "bulk-delete" in query and self.bulk:
            paths = [unquote(line).split("/", 2)[1:] for line in body.decode().splitlines()]
            for container, name in paths:
                self.containers[container].objects.pop(name, None)
            return 200, {}, {"Response Status": "200 OK", "Errors": [], "Number Deleted": len(paths)}
        own = self.accounts.setdefault(project, {})
        own.update(metadata)
        if method == "POST":
            return 204, {}, b""
        names = [name for name, container in self.containers.items() if container.owner == project]
        return 200, own | ({"x-account-bytes-used-actual": 0} if self.ceph else {}), _page(names, query)

    def _container(self, method, query, name, project, metadata, body):
        if method == "PUT" and self.containers.setdefault(name, Container(project)).owner != project:
            return 409, {}, b"BucketAlreadyExists"
        if not (
            container := self.containers.pop(name, None) if method == "DELETE" else self.containers.get(name)
        ):
            return 404, {}, b""
        container.headers.update(metadata)
        if "extract-archive" in query and self.bulk:
            with tarfile.open(fileobj=io.BytesIO(body)) as tar:
                for member in tar:
                    cut = member.name.encode("ascii", "replace")[:100].decode()
                    tags = member.pax_headers
                    own = {key.replace(XATTR, "x-object-meta-"): tags[key] for key in tags if XATTR in key}
                    container.objects[cut if self.garbles else member.name] = (
                        own,
                        tar.extractfile(member).read(),
                    )
            return 200, {}, {"Response Status": "201 Created", "Errors": []}
        if method == "PUT":
            return 201, {}, b""
        page = _page([] if self.listings_lag else container.objects, query)
        for entry in page:
            content = container.objects[entry["name"]][1]
            entry.update(hash=hashlib.md5(content).hexdigest(), bytes=len(content))
        return 200, container.headers | {"x-container-object-count": len(container.objects)}, page


def _page(names, query):
    wanted = (name for name in names if name.startswith(query.get("prefix", "")))
    return [{"name": name} for name in sorted(wanted) if name > query.get("marker", "")]


@contextmanager
def serving(**switches):
    store = HttpStore(**switches)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            store.requests.append(f"{self.command} {self.path}")
            query = dict(parse_qsl(url.query, keep_blank_values=True))
            given = {key.lower(): value for key, value in self.headers.items()}
            status, headers, body = store.answer(self.command, unquote(url.path), query, given, body)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_HEAD = do_PUT = do_POST = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        store.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield store
        finally:
            server.shutdown()
            find_features.cache_clear()  # Another store may get this port.
