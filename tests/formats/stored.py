"""A set of stored formats is Swift containers as JSON, with what they must give when they are opened."""

import base64
import contextlib
import hashlib
import secrets
from pathlib import Path

from keystoneauth1.identity import v3
from keystoneauth1.session import Session

from overcloud_pack.client import Client
from overcloud_pack.services.swift import Swift
from tests.system.support.cloud import Cloud

FOLDER = Path(__file__).parent
PLAN = "stored-plan"
COMPOSED = "stored-composed"
AGENT = f"{PLAN}.Seed-0"
COMPACT = "stored-compact"
PROPOSED = "stored-proposal"
RECORDED_AGENT = "stored-agent"


def digests(files):
    return {path: hashlib.sha256(content).hexdigest()[:16] for path, content in files.items()}


def _metadata(headers):
    return {name: value for name, value in headers.items() if "-meta-" in name and "temp-url" not in name}


def dump(cloud, container, prefix=""):
    headers, listed = cloud.swift.get_container(container, prefix=prefix, full_listing=True)
    objects = {}
    for entry in listed:
        own, content = cloud.swift.get_object(container, entry["name"])
        objects[entry["name"]] = {"metadata": _metadata(own), "base64": base64.b64encode(content).decode()}
    return {"metadata": _metadata(headers), "objects": objects}


def load(cloud, container, dumped):
    cloud.swift.put_container(container, headers=dumped["metadata"])
    for name, entry in dumped["objects"].items():
        cloud.swift.put_object(container, name, base64.b64decode(entry["base64"]), headers=entry["metadata"])


def account_of(cloud):
    url = cloud.client.endpoint("object-store")
    return Swift(url, url, cloud.session.get_token())


@contextlib.contextmanager
def empty_project(sandbox):
    """A project of its own, since the role catalogue and the backups have fixed names."""
    admin, member = sandbox.client("admin").session, sandbox.client().session
    keystone, name, password = (
        sandbox.url("keystone", "/v3"),
        f"formats-{secrets.token_hex(4)}",
        secrets.token_hex(),
    )

    def create(kind, **more):
        body = {kind: {"name": name, "domain_id": "default", **more}}
        return admin.post(f"{keystone}/{kind}s", json=body).json()[kind]["id"]

    project, user = create("project"), create("user", password=password)
    for role in member.auth.get_access(member).role_ids:
        admin.put(f"{keystone}/projects/{project}/users/{user}/roles/{role}")
    cloud = Cloud(Client(Session(v3.Password(keystone, password, user_id=user, project_id=project))))
    try:
        yield cloud
    finally:
        account = account_of(cloud)
        for container in account.containers():
            account.remove_container(container)
        admin.delete(f"{keystone}/users/{user}")
        admin.delete(f"{keystone}/projects/{project}")
