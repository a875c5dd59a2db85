"""What the system tests do with plans."""

import io
import tarfile
import uuid

import requests
import yaml

from tests.support.files import EXAMPLES, example, single_template, tarball  # noqa: F401
from tests.system.support.agents import wait_until

PLANS = "tripleo.plan_management.v1"
PARAMETERS = "tripleo.parameters.v1"
ENVIRONMENTS = "tripleo.heat_environments.v1"
REVISIONS = "tripleo.revisions.v1"
DEPLOYMENT = "tripleo.deployment.v1"


def source(cloud, content):
    """A source_url for these files, or for this archive."""
    name = f"{uuid.uuid4().hex}.tar.gz"
    cloud.swift.put_container("test.sources")
    cloud.swift.put_object("test.sources", name, content if isinstance(content, bytes) else tarball(content))
    return f"swift://test.sources/{name}"


def download(url):
    reply = requests.get(url, timeout=60)
    reply.raise_for_status()
    with tarfile.open(fileobj=io.BytesIO(reply.content)) as tar:
        return {item.name.removeprefix("./"): tar.extractfile(item).read() for item in tar if item.isfile()}


def containers(cloud, prefix):
    return [entry["name"] for entry in cloud.swift.get_account(prefix=prefix)[1]]


def settled(cloud, name):
    return wait_until(
        lambda: "IN_PROGRESS" not in (stack := cloud.heat.stacks.get(name)).stack_status and stack
    )


class PlanUnderTest:
    """Runs workflows on one plan, and looks at its container as any Swift client would."""

    def __init__(self, cloud, name=None):
        self.cloud, self.name = cloud, name or f"plan-{uuid.uuid4().hex[:10]}"

    def create(self, files=None, **inputs):
        url = source(self.cloud, example() if files is None else files)
        self.run(f"{PLANS}.create_deployment_plan", source_url=url, **{"validate_stack": False, **inputs})
        return self

    def run(self, workflow, /, **inputs):
        return self.cloud.run(workflow, container=self.name, **inputs)

    def start(self, workflow, /, **inputs):
        return self.cloud.start(workflow, container=self.name, **inputs)

    def fail(self, workflow, /, **inputs):
        return self.cloud.fail(workflow, container=self.name, **inputs)

    def refuse(self, workflow, /, **inputs):
        """Run a workflow that must fail and change nothing."""
        before = self.listing(), self.listing(".revisions", "log/")
        error = self.fail(workflow, **inputs)
        assert (self.listing(), self.listing(".revisions", "log/")) == before
        assert "Traceback" not in error["message"]
        return error

    def set(self, **parameters):
        return self.run(f"{PARAMETERS}.update", parameters=parameters, validate=False)

    def deploy(self, **inputs):
        return self.run(f"{DEPLOYMENT}.deploy_plan", **inputs)

    def propose(self, workflow=f"{DEPLOYMENT}.deploy_plan", **inputs):
        """Start a deployment, and return once it waits for approval."""
        execution = self.start(workflow, approval=True, **inputs)
        wait_until(lambda: self.cloud.client.get(execution.id).state != "RUNNING")
        return execution

    def make_stack_by_hand(self, template, **parameters):
        self.cloud.heat.stacks.create(stack_name=self.name, template=template, parameters=parameters)
        return settled(self.cloud, self.name)

    def status(self):
        return self.cloud.run(f"{DEPLOYMENT}.get_deployment_status", plan=self.name)

    def export(self, **inputs):
        return download(
            self.cloud.run(f"{PLANS}.export_deployment_plan", plan=self.name, link=True, **inputs)["tempurl"]
        )

    def history(self):
        return self.run(f"{REVISIONS}.history")["revisions"]

    def listing(self, suffix="", prefix=None):
        _, listed = self.cloud.swift.get_container(self.name + suffix, prefix=prefix, full_listing=True)
        return {entry["name"]: entry["hash"] for entry in listed}

    def read(self, path):
        return self.cloud.swift.get_object(self.name, path)[1]

    def write(self, path, content):
        self.cloud.swift.put_object(self.name, path, content)

    def data(self, path="plan-environment.yaml"):
        return yaml.safe_load(self.read(path))
