"""A plan with steps, deployed in memory: the real actions, with a stand-in for Heat and the broker."""

import uuid
from datetime import timedelta
from types import SimpleNamespace

import pytest
import yaml
from oslo_config import cfg

from murano_actions import batches
from murano_actions.config import GROUP
from tests.support.broker import MemoryBroker
from tests.support.files import example
from tests.support.project import Project
from tripleo_actions.actions import configuration
from tripleo_actions.operations import reading
from tripleo_actions.operations.deploying import agents, records
from tripleo_actions.operations.deploying.steps import rollout
from tripleo_actions.operations.deploying.steps.forecast import forecast
from tripleo_actions.store.deployments import Deployments, now

PLAN = "lab"
STEPS = "configuration-steps.yaml"
_GROUP = "OS::Heat::ResourceGroup"


class GroupsInHeat:
    """One stack of groups. Each member is a nested stack with a resource named Server."""

    def __init__(self):
        self.id, self.tag, self.groups, self.removed, self.outputs = None, None, {}, {}, {}
        self.stacks = SimpleNamespace(list=self._stacks, get=self._stack, environment=lambda _path: {})
        self.resources = SimpleNamespace(list=self._resources, get=self._group)
        self.events = SimpleNamespace(list=lambda *_, **__: [])

    def apply(self, deployment_id, keys, replacing):
        self.id, self.tag = self.id or uuid.uuid4().hex, deployment_id
        earlier, self.groups = self.groups, {role: {} for role in self.groups}
        for key in keys:
            role, _, index = key.rpartition("-")
            kept = None if key in replacing else earlier.get(role, {}).get(index)
            self.groups.setdefault(role, {})[index] = kept or uuid.uuid4().hex

    def server_id(self, key):
        role, _, index = key.rpartition("-")
        return self.groups[role][index]

    def _stacks(self, **_):
        stack = SimpleNamespace(
            id=self.id,
            stack_name=PLAN,
            stack_status="UPDATE_COMPLETE",
            stack_status_reason="",
            tags=[f"overcloud-pack-deployment={self.tag}"],
            updated_time="2026-01-01T00:00:00Z",
        )
        return [stack] if self.id else []

    def _stack(self, _path):
        outputs = [{"output_key": key, "output_value": value} for key, value in self.outputs.items()]
        return SimpleNamespace(to_dict=lambda: {"outputs": outputs})

    def _group(self, _path, name):
        return SimpleNamespace(attributes={"removed_rsrc_list": self.removed.get(name, [])})

    def _resources(self, path, nested_depth=0):
        def resource(name, kind, physical_id, parent):
            links = [{"rel": "stack", "href": f"/stacks/name/{parent}"}]
            links.append({"rel": "nested", "href": f"/stacks/nested/{physical_id}"})
            return SimpleNamespace(
                resource_name=name, resource_type=kind, physical_resource_id=physical_id, links=links
            )

        path = path.removeprefix("nested/")
        if path not in self.groups:
            return [resource(role, _GROUP, role, self.id) for role in self.groups]
        members = self.groups[path].items()
        found = [resource(index, "Cluster::Node", f"{path}-{index}", path) for index, _ in members]
        inner = [resource("Server", "OS::Heat::None", each, f"{path}-{index}") for index, each in members]
        return found + inner if nested_depth else found


class Lab:
    """The cluster example with other steps."""

    def __init__(self, folder, monkeypatch):
        self.heat, self.broker = GroupsInHeat(), MemoryBroker(folder, monkeypatch)
        self.project, self.folder = Project.in_memory(self.heat), folder
        self.log, self.id, self._created = folder / "log", None, False
        self.log.touch()

    def write(self, *steps, files=None, members=None, **top):
        content = {
            **example("cluster"),
            STEPS: yaml.safe_dump({"steps": list(steps), **top}).encode(),
            **(files or {}),
        }
        if self._created:
            source = self.project.source(content)
            self.project.run(
                "tripleo.plan.update",
                container=PLAN,
                source_url=source,
                validate_stack=False,
                keep_settings=True,
            )
        else:
            self._created = self.project.create(PLAN, content)
        if members is not None:
            self.project.set(PLAN, MemberCount=members)
        return self

    def noting(self, name, **more):
        """A step that logs its name and server, and fails while `fail(name, server)` holds."""
        command = (
            f'who=$(basename "${{PWD%/step-*}}"); echo "{name} ${{who#*.}}" >>{self.log}; '
            f'if [ -e "{self.folder}/{name}.${{who#*.}}" ]; then echo said; echo broke >&2; exit 3; fi'
        )
        return {"name": name, "command": command, **more}

    def fail(self, step, server, fails=True):
        path = self.folder / f"{step}.{server}"
        path.touch() if fails else path.unlink()

    def ran(self):
        """What has run since the last look."""
        lines = self.log.read_text().splitlines()
        self.log.write_text("")
        return lines

    def begin(self, operation="deploy", replacing=()):
        self.project = self.project.using(execution=str(uuid.uuid4()))
        self.project.cloud.mistral.running.add(self.project.execution)
        call, deployments = self.project.call(), Deployments(self.project.swift, PLAN)
        self.id, self._replacing = deployments.id_for(call.task_key), replacing
        record = records.new(call, self.id, operation, "provisioning", 60)
        lost = [self.heat.server_id(key) for key in replacing]
        revision = reading.stored(call, PLAN)[1]
        deployments.put(record.changed(revision=revision, lost_ids=lost, deadline=now() + timedelta(days=9)))

    def slice(self, action, **inputs):
        return self.project.attempt(
            f"tripleo.configuration.{action}", container=PLAN, deployment_id=self.id, **inputs
        )

    def poll(self, action, between=lambda: None, **inputs):
        """Repeat the action as its task would, and return its error."""
        for _ in range(500):
            result, error = self.slice(action, **inputs)
            if error or result["done"]:
                return error
            between()
        raise AssertionError(f"{action} never ended")

    def user_data(self):
        call = self.project.call()
        return agents.request_values(call, reading.rendered(call, PLAN)[0]).get("AgentUserData", {})

    def until_steps(self, replacing=(), between=lambda: None, **inputs):
        """A deployment up to its steps. Returns the error, if there is one."""
        self.begin(replacing=replacing)
        if error := self.poll("before_stack", between, **inputs):
            return error
        self.heat.apply(self.id, self.user_data(), replacing)
        return self.poll("after_stack")

    def deploy(self, between=lambda: None, **inputs):
        """Returns the error, if there is one. `results` then has what deploy_and_configure outputs."""
        error = self.until_steps(between=between, **inputs) or self.poll("advance", between)
        self.results = self.slice("finish", failure=error and error["message"])[0]["results"]
        return error

    def cancel(self):
        self.project.cloud.mistral.put(self.project.execution, "CANCELLED")

    def forecast(self, replacing=()):
        call, lost = self.project.call(), [self.heat.server_id(key) for key in replacing]
        found = forecast(call, reading.rendered(call, PLAN)[0], None, lost)
        return {each["step"]: [agent.partition(".")[2] for agent in each["servers"]] for each in found}

    def entries(self, **inputs):
        log = self.project.run("tripleo.deployment.get_deployment_log", container=PLAN, **inputs)
        return {(each["step"], each["server"].partition(".")[2]): each for each in log["steps"]}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    # With no time in a slice, every turn of the work is another action, as if on another executor.
    for module in (rollout, configuration, batches):
        monkeypatch.setattr(module, "SLICE_SECONDS", 0)
    cfg.CONF.set_override("host", "broker.example.org", GROUP)
    yield Lab(tmp_path, monkeypatch)
    for option in ("host", "guest_host"):
        cfg.CONF.clear_override(option, GROUP)
