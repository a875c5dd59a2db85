"""A plan with steps, deployed in memory: the real actions, with a stand-in for Heat and the broker."""

import uuid
from datetime import timedelta
from itertools import count, islice
from types import SimpleNamespace

import pytest
import yaml
from oslo_config import cfg

from murano_actions import batches
from murano_actions.config import GROUP
from overcloud_pack.errors import PackError
from tests.support.broker import MemoryBroker
from tests.support.files import example
from tests.support.heat import Entry
from tests.support.project import Project
from tripleo_actions.actions import configuration
from tripleo_actions.heat.forecast import guards
from tripleo_actions.heat.request import stack_request
from tripleo_actions.operations import reading
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.steps import agents, dispatch
from tripleo_actions.operations.steps.forecast import forecast_steps
from tripleo_actions.operations.steps.phases import Phases
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.store.records.deployments import Deployments, now
from tripleo_actions.store.records.runs import Choices

PLAN = "lab"
STEPS = "configuration-steps.yaml"
_GROUP = "OS::Heat::ResourceGroup"


class GroupsInHeat:
    """One stack of groups. Each member is a nested stack with a resource named Server."""

    def __init__(self):
        self.id, self.tag, self.groups, self.removed, self.outputs = None, None, {}, {}, {}
        self.user_data = {}
        self.stacks = SimpleNamespace(list=self._stacks, get=self._stack, environment=self._environment)
        self.resources = SimpleNamespace(list=self._resources, get=self._member)
        self.events = SimpleNamespace(list=lambda *_, **__: [])

    def members_after(self, counts):
        """As the forecast gives them."""
        return {
            role: list(
                islice((name for name in map(str, count()) if name not in self.removed.get(role, ())), size)
            )
            for role, size in counts.items()
        }

    def apply(self, deployment_id, members, replacing=()):
        self.id, self.tag, earlier = self.id or uuid.uuid4().hex, deployment_id, self.groups
        self.groups = {
            role: {
                name: (f"{role}-{name}" not in replacing and earlier.get(role, {}).get(name))
                or uuid.uuid4().hex
                for name in names
            }
            for role, names in members.items()
        }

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

    def _environment(self, _path):
        return {"parameter_defaults": {"AgentUserData": self.user_data}}

    def _member(self, path, name):
        network = list(self.groups).index(path.removeprefix("nested/"))
        return SimpleNamespace(attributes={"address": f"192.0.2.{100 * network + int(name) + 1}"})

    def _resources(self, path, nested_depth=0):
        def resource(name, kind, physical_id, stack, nests=True):
            links = [{"rel": "stack", "href": f"/stacks/{stack}"}]
            links += [{"rel": "nested", "href": f"/stacks/nested/{physical_id}"}] * nests
            fields = {"resource_name": name, "resource_type": kind, "physical_resource_id": physical_id}
            return Entry(**fields, resource_status="CREATE_COMPLETE", resource_status_reason="", links=links)

        found = [resource(role, _GROUP, role, path) for role in self.groups]
        for role, members in self.groups.items():
            for index, server in members.items():
                found.append(resource(index, "Cluster::Node", f"{role}-{index}", f"nested/{role}"))
                found.append(resource("Server", "OS::Heat::None", server, f"nested/{role}-{index}", False))
        return found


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

    def inventory(self):
        call = self.project.call()
        plan = reading.read_rendered(call, PLAN)[0]
        return ServerInventory(call, plan, self.members(plan))

    def members(self, plan):
        return self.heat.members_after(guards.read_counts(plan, stack_request.build(plan, "")))

    def begin(self, operation="deploy", replacing=()):
        self.project = self.project.using(execution=str(uuid.uuid4()))
        self.project.cloud.mistral.running.add(self.project.execution)
        call, deployments = self.project.call(), Deployments(self.project.swift, PLAN)
        self.id = deployments.make_id_for(call.task_key)
        plan, revision = reading.read_rendered(call, PLAN)
        self._members = self.members(plan) if operation == "deploy" else {}
        record = records.make_record(call, self.id, operation, "provisioning", 60).changed(
            revision=revision,
            lost_ids=[self.heat.server_id(key) for key in replacing],
            members=self._members,
            configures=True,
            follows=self.heat.tag,
            deadline=now() + timedelta(days=9),
        )
        deployments.put(record)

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
        inventory = self.inventory()
        return agents.make_request_values(inventory.call, inventory.plan, inventory).get("AgentUserData", {})

    def until_steps(self, replacing=(), rebuilding=(), between=lambda: None, skip_leaving=None, **choices):
        """A deployment up to its steps. Returns the error, if there is one."""
        self.begin(replacing=[*replacing, *rebuilding])
        try:
            if choices:
                chosen = Choices(**{name: [value] for name, value in choices.items()})
                Phases(self.project.call(), PLAN, self.id).choose(chosen)
        except PackError as refusal:
            return refusal.to_dict()
        if error := self.poll("before_stack", between, skip_leaving=skip_leaving):
            return error
        self.heat.user_data = self.user_data()
        self.heat.apply(self.id, self._members, replacing)
        deployments = Deployments(self.project.swift, PLAN)
        sent = {"sent_at": now(), "stack_id": self.heat.id, "stack_changed_at": "2026-01-01T00:00:00Z"}
        deployments.put(deployments.require(self.id).changed(**sent))
        return self.poll("after_stack")

    def deploy(self, between=lambda: None, **inputs):
        """Returns the error, if there is one. `results` then has what deploy_and_configure outputs."""
        error = self.until_steps(between=between, **inputs) or self.poll("advance", between)
        finished = self.slice("finish", failure=error and error["message"])[0]
        self.results, self.message = finished["results"], finished["message"]
        return error

    def execute(self, **inputs):
        task = self.project.using(task=uuid.uuid4().hex)
        while not (result := task.run("tripleo.configuration.run_on_servers", container=PLAN, **inputs))[
            "done"
        ]:
            pass
        return result

    def back_up(self):
        self.project.run("tripleo.maintenance.backup", container=PLAN)

    def restore(self):
        """Lose both of the plan's containers, and take the newest backup."""
        for container in (PLAN, f"{PLAN}.revisions"):
            self.project.swift.remove_container(container)
        self.project.run("tripleo.maintenance.restore", container=PLAN)

    def cancel(self):
        self.project.cloud.mistral.put(self.project.execution, "CANCELLED")

    def forecast(self, replacing=()):
        found = forecast_steps(self.inventory(), None, [self.heat.server_id(key) for key in replacing])
        return {entry["step"]: [agent.partition(".")[2] for agent in entry["servers"]] for entry in found}

    def entries(self, **inputs):
        log = self.project.run("tripleo.deployment.get_deployment_log", container=PLAN, **inputs)
        return {(step["step"], step["server"].partition(".")[2]): step for step in log["steps"]}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    # With no time in a slice, every turn of the work is another action, as if on another executor.
    for module in (dispatch, configuration, batches):
        monkeypatch.setattr(module, "SLICE_SECONDS", 0)
    cfg.CONF.set_override("host", "broker.example.org", GROUP)
    cfg.CONF.set_override("management_url", "https://broker.example.org", GROUP)
    yield Lab(tmp_path, monkeypatch)
    for option in ("host", "guest_host", "management_url"):
        cfg.CONF.clear_override(option, GROUP)
