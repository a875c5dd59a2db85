"""What the tests of real clients share. A test module imports the fixtures that it uses."""

import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from keystoneauth1.adapter import Adapter
from keystoneauth1.identity.v3 import Password
from keystoneauth1.session import Session

from overcloud_pack.client import Client
from overcloud_pack.sandbox.launch.accounts import ensure
from overcloud_pack.sandbox.rows import direct_http
from overcloud_pack.sandbox.state import Shape
from tests.system.support.cloud import Cloud

TRIPLEOCLIENT = Path(__file__).parents[3] / ".cache" / "tripleoclient"


@pytest.fixture(scope="session")
def full_sandbox(sandbox):
    """The sandbox with Horizon and Zaqar."""
    former = sandbox.shape
    sandbox.up(Shape(nodes=former.nodes, extras=former.extras | {"ui", "zaqar"}))
    yield sandbox
    sandbox.up(former)


class Tenant(Cloud):
    """A new user in a new project, where the plan `overcloud` is free and every listing starts empty."""

    def __init__(self, sandbox):
        self.name, self.password = f"lab-{uuid.uuid4().hex[:6]}", uuid.uuid4().hex
        self.auth_url = sandbox.url("keystone", "/v3")
        self.keystone = Adapter(sandbox.session("admin"), endpoint_override=self.auth_url)
        identity = {"name": self.name, "domain_id": "default"}
        project = ensure(self.keystone, "project", identity)
        self.user_id = ensure(self.keystone, "user", identity, password=self.password)
        role = ensure(self.keystone, "role", {"name": "member"})
        self.keystone.put(f"/projects/{project}/users/{self.user_id}/roles/{role}")
        self.login = {
            "auth_url": self.auth_url,
            "username": self.name,
            "password": self.password,
            "user_domain_name": "Default",
            "project_name": self.name,
            "project_domain_name": "Default",
        }
        super().__init__(Client(Session(Password(**self.login), session=direct_http(), timeout=180)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for trigger in self.mistral.cron_triggers.list():
            self.mistral.cron_triggers.delete(trigger.name)
        # Through Heat, since a plan's policy may forbid undeploying.
        for stack in list(self.heat.stacks.list()):
            self.heat.stacks.delete(stack.identifier)
        while any(stack.stack_status != "DELETE_FAILED" for stack in self.heat.stacks.list()):
            time.sleep(1)
        self._delete_leftovers()
        self.keystone.delete(f"/users/{self.user_id}")
        self.keystone.delete(f"/projects/{self.project_id}")

    def _delete_leftovers(self):
        """What the stacks have retained."""

    def variables(self):
        login = {f"OS_{key.upper()}": value for key, value in self.login.items()}
        return {**login, "OS_AUTH_TYPE": "password", "OS_IDENTITY_API_VERSION": "3"}


@contextmanager
def reader_of(sandbox, project_id):
    """A new user, who has only the role `reader` in the project."""
    auth_url, name, password = (
        sandbox.url("keystone", "/v3"),
        f"reader-{uuid.uuid4().hex[:6]}",
        uuid.uuid4().hex,
    )
    keystone = Adapter(sandbox.session("admin"), endpoint_override=auth_url)
    user_id = ensure(keystone, "user", {"name": name, "domain_id": "default"}, password=password)
    keystone.put(
        f"/projects/{project_id}/users/{user_id}/roles/{ensure(keystone, 'role', {'name': 'reader'})}"
    )
    login = {"auth_url": auth_url, "user_id": user_id, "password": password, "project_id": project_id}
    cloud = Cloud(Client(Session(Password(**login), session=direct_http(), timeout=180)))
    variables = {"OS_AUTH_TYPE": "password", **{f"OS_{key.upper()}": value for key, value in login.items()}}
    try:
        yield SimpleNamespace(name=name, password=password, cloud=cloud, variables=variables)
    finally:
        keystone.delete(f"/users/{user_id}")


def shell(command, folder, variables, succeeds=True):
    """Run a client in `folder`, which is also its home, with no login but the one in `variables`."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", **variables}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=240)
    assert (done.returncode == 0) == succeeds, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout if succeeds else done.stdout + done.stderr


def installed_tripleoclient():
    """The folder of its programs. Its tripleo-common has the same entry point names as the pack."""
    wanted = Path(__file__).with_name("tripleoclient-requirements.txt")
    installed = TRIPLEOCLIENT / wanted.name
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        subprocess.run([sys.executable, "-m", "venv", "--clear", "--without-pip", TRIPLEOCLIENT], check=True)
        pip = [sys.executable, "-m", "pip", "--python", TRIPLEOCLIENT / "bin/python"]
        subprocess.run([*pip, "install", "--quiet", "--no-deps", "--requirement", wanted], check=True)
        installed.write_bytes(wanted.read_bytes())
    return TRIPLEOCLIENT / "bin"
