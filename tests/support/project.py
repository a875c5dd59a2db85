"""Runs the pack's actions in the test's own process, between the real input and error boundaries."""

import copy
import io
import json
import tarfile
import uuid
from datetime import datetime, timedelta, timezone
from functools import cache
from types import SimpleNamespace

import requests

from overcloud_pack import swift_references
from overcloud_pack.auth.credentials import Credentials
from overcloud_pack.framework.action import Call
from overcloud_pack.services.cloud import Cloud
from tests.support.files import example, tarball
from tests.support.mistral import Executions
from tests.support.swift import MemorySwift
from tools import interface

SOURCES = "test.sources"


@cache
def _actions():
    return interface.entry_points("mistral.actions")


class NoStacks:
    """Stands in for a Heat that has no stack, and is asked nothing else."""

    stacks = SimpleNamespace(list=lambda **filters: [])


class Project:
    """One project, as one of its users in one execution sees it."""

    def __init__(self, cloud):
        self.cloud, self.execution, self.task = cloud, str(uuid.uuid4()), None

    @classmethod
    def in_memory(cls, heat=None):
        return cls(
            SimpleNamespace(
                project_id=uuid.uuid4().hex,
                user_id="demo",
                user_name="demo",
                by_application_credential=False,
                by_trust=False,
                heat_region="RegionOne",
                token_issued_at=datetime.now(timezone.utc),
                token_expires_at=datetime.now(timezone.utc) + timedelta(days=365),
                swift=MemorySwift(),
                heat=heat or NoStacks(),
                mistral=Executions(),
            )
        )

    @classmethod
    def on_services(cls, session):
        """The real Swift and Heat of a login, such as `sandbox.client().session`, without Mistral."""
        cloud = Cloud(session.auth.get_access(session))
        cloud.mistral = Executions()
        return cls(cloud)

    @property
    def swift(self):
        return self.cloud.swift

    def using(self, *, execution=None, task=None, **parts):
        """The same project with parts of the cloud replaced, such as `swift` or `user_name`.

        With `task`, every action runs as that one task, as when Mistral repeats it.
        """
        other = copy.copy(self)
        other.cloud = copy.copy(self.cloud)
        vars(other.cloud).update(parts)
        other.execution, other.task = execution or self.execution, task or self.task
        return other

    def call(self):
        call = Call(None, None, self.task or uuid.uuid4().hex)
        expiry = datetime.now(timezone.utc) + timedelta(days=3)
        call.credentials = Credentials(token="token", expires_at=expiry, execution_id=self.execution)
        call.cloud = self.cloud
        return call

    def attempt(self, action, /, **inputs):
        """The result and the error of an action, by its registered name. One of them is None."""
        kind = _actions()[action] if isinstance(action, str) else action
        unknown = inputs.keys() - {item.name for item in kind._inputs.all}
        assert not unknown, f"Mistral would refuse the inputs {unknown} of {action}"
        outcome = kind(**json.loads(json.dumps(inputs))).perform(self.call())
        return json.loads(json.dumps([outcome.data, outcome.error]))

    def run(self, action, /, **inputs):
        """Run an action that must succeed, and return its result."""
        result, error = self.attempt(action, **inputs)
        assert error is None, f"{action} failed: {error}"
        return result

    def fail(self, action, /, **inputs):
        """Run an action that must fail, and return its error."""
        result, error = self.attempt(action, **inputs)
        assert error is not None, f"{action} succeeded: {result}"
        return error

    def source(self, files):
        """A source_url for these files, or for this archive."""
        name = f"{uuid.uuid4().hex}.tar.gz"
        self.swift.put_container(SOURCES)
        self.swift.put(SOURCES, name, files if isinstance(files, bytes) else tarball(files))
        return f"swift://{SOURCES}/{name}"

    def create(self, name, files=None, **inputs):
        """Create a plan, by default from the two-tier example, without asking Heat."""
        inputs = {"source_url": self.source(files or example()), "validate_stack": False, **inputs}
        return self.run("tripleo.plan.create", container=name, **inputs)

    def set(self, name, /, **parameters):
        return self.run("tripleo.parameters.update", container=name, parameters=parameters, validate=False)

    def download(self, url):
        """What a temporary URL or a reference gives."""
        if place := swift_references.parse(url):
            return self.swift.get(*place).content
        if url.startswith("memory://"):
            return self.swift.get(*url.removeprefix(f"{self.swift.public_url}/").split("/", 1)).content
        reply = requests.get(url, timeout=60)
        reply.raise_for_status()
        return reply.content

    def export(self, name, **inputs):
        """A plan's files."""
        url = self.run("tripleo.plan.export", plan=name, **inputs)["tempurl"]
        with tarfile.open(fileobj=io.BytesIO(self.download(url))) as tar:
            return {
                item.name.removeprefix("./"): tar.extractfile(item).read() for item in tar if item.isfile()
            }

    def objects(self, container):
        """Every object's content by its name."""
        listed = self.swift.listing(container) or []
        return {entry.name: self.swift.get(container, entry.name).content for entry in listed}
