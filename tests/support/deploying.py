"""The deployment workbook's tasks, run one by one in the test's own process."""

import time
import uuid

import yaml

from tests.support.files import single_template
from tripleo_actions.store.records.servers import ServerRecords

PREFIX = "tripleo.deployment."


class Failed(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.error = error


class Execution:
    """One workflow of one user. `step` runs its next task, so that a test can put others in between."""

    def __init__(self, project, tasks, container, user="demo", **inputs):
        self.id = str(uuid.uuid4())
        self.project = project.using(execution=self.id, user_name=user)
        self.container, self.mistral = container, project.cloud.mistral
        self.result = self.error = None
        self.mistral.running.add(self.id)
        self._tasks = tasks(self, **inputs)

    @property
    def state(self):
        return self.mistral.state(self.id)

    def task(self, action, **inputs):
        result, error = self.project.attempt(
            action if "." in action else PREFIX + action, container=self.container, **inputs
        )
        if error:
            raise Failed(error)
        return result

    def step(self):
        """Returns whether there was a task to run."""
        if self.state != "RUNNING":
            return False
        try:
            next(self._tasks)
        except StopIteration as end:
            self.result = end.value
            self.mistral.put(self.id, "SUCCESS")
        except Failed as failure:
            self.error, self.mistral.failures[self.id] = failure.error, failure.error["message"]
            self.mistral.put(self.id, "ERROR")
        return True

    def run(self, steps=10_000, pause=0):
        """Until it ends or pauses, or for so many tasks."""
        for _ in range(steps):
            if not self.step():
                break
            time.sleep(pause)
        return self

    def resume(self, user):
        self.project = self.project.using(user_name=user)
        self.mistral.resume(self.id)
        return self

    @property
    def code(self):
        return self.error and self.error["code"]


def deploy_plan(
    execution,
    approval=False,
    preview_id=None,
    wait=True,
    leave_open=False,
    preview_unread=False,
    replace=None,
    with_passwords=False,
    **target,
):
    choices = {"approval": approval, "preview_id": preview_id, "preview_unread": preview_unread}
    choices["with_passwords"] = with_passwords
    begun = execution.task("begin", run_steps=False, replace=replace, **choices, **target)
    own, target = {"deployment_id": begun["deployment_id"]}, {**target, "revision": begun["revision"]}
    yield
    execution.preview = execution.task("preview", **own, **target)
    yield from _approval(execution, begun, own)
    yield
    result = execution.task("deploy", leave_open=leave_open, **own, **target)
    return (yield from _waited(execution, "poll", own)) if wait else result


def _approval(execution, begun, own):
    approved = not begun["approval"]
    while not approved:
        execution.mistral.put(execution.id, "PAUSED")
        yield
        approved = execution.task("confirm_approval", **own)["approved"]


def undeploy_plan(execution):
    begun = execution.task("begin_undeploy", can_wait=True)
    own = {"deployment_id": begun["deployment_id"]}
    yield from _approval(execution, begun, own)
    yield
    execution.task("undeploy", **own)
    return (yield from _waited(execution, "poll", own))


def cancel_deployment(execution, **inputs):
    own = {"deployment_id": execution.task("cancel", **inputs)["deployment_id"]}
    return (yield from _waited(execution, "poll_cancel", own))


def delete_plan(execution, **inputs):
    checked = execution.task("tripleo.plan.check_deletable", **inputs)
    if agents := checked["retired_agents"]:
        yield
        ServerRecords(execution.project.swift, execution.container).forget(agents)
    yield
    execution.task("tripleo.plan.delete", **inputs)
    return checked


def one_task(action):
    def tasks(execution, **inputs):
        yield from ()
        return execution.task(action, **inputs)

    return tasks


def _waited(execution, action, own):
    while True:
        yield
        if (result := execution.task(action, **own))["done"]:
            return result


def group_files(**settings):
    """A plan of one plain template: a group of three, a key, and a value."""
    parameters = {
        "size": {"type": "number", "default": 3},
        "length": {"type": "number", "default": 8},
        "salt": {"type": "string", "default": "one"},
        "note": {"type": "string", "default": "none"},
        "removals": {"type": "json", "default": []},
        "db_password": {"type": "string", "hidden": True, "default": "changeme"},
    }
    member = {"type": "OS::Heat::RandomString", "properties": {"salt": {"get_param": "salt"}}}
    group = {
        "count": {"get_param": "size"},
        "removal_policies": {"get_param": "removals"},
        "resource_def": member,
    }
    resources = {
        "nodes": {"type": "OS::Heat::ResourceGroup", "properties": group},
        "key": {"type": "OS::Heat::RandomString", "properties": {"length": {"get_param": "length"}}},
        "label": {"type": "OS::Heat::Value", "properties": {"value": {"get_param": "note"}}},
        "login": {"type": "OS::Heat::Value", "properties": {"value": {"get_param": "db_password"}}},
    }
    files = single_template(resources, parameters=parameters)
    return {
        **files,
        "plan-environment.yaml": yaml.safe_dump({"template": "overcloud.yaml", **settings}).encode(),
    }


class Site:
    """One plan, and what people do with it."""

    def __init__(self, project, name="lab", pause=0):
        self.project, self.name, self._pause = project, name, pause

    def create(self, files=None):
        self.project.create(self.name, files or group_files(), generate_passwords=False)
        return self

    def push(self, files, **inputs):
        inputs = {"generate_passwords": False, "validate_stack": False, **inputs}
        return self.run("tripleo.plan.update", source_url=self.project.source(files), **inputs)

    def set(self, **values):
        return self.project.set(self.name, **values)

    def start(self, tasks, user="demo", **inputs):
        return Execution(self.project, tasks, self.name, user, **inputs)

    def deploy(self, user="demo", **inputs):
        return self.start(deploy_plan, user, **inputs).run(pause=self._pause)

    def undeploy(self):
        return self.start(undeploy_plan).run(pause=self._pause)

    def cancel(self, **inputs):
        return self.start(cancel_deployment, **inputs).run(pause=self._pause)

    def decide(self, action, user="colleague", **inputs):
        return self.start(one_task(action), user, **inputs).run()

    def run(self, action, **inputs):
        return self.project.run(action if "." in action else PREFIX + action, container=self.name, **inputs)

    def fail(self, action, **inputs):
        return self.project.fail(action if "." in action else PREFIX + action, container=self.name, **inputs)

    def preview(self, **inputs):
        return self.run("preview", **inputs)

    def status(self):
        return self.run("get_deployment_status")

    def record(self):
        return self.status()["deployments"][0]

    def stored(self):
        """All but the claim, which a deployment takes before its preview can refuse it."""
        files, history = (self.project.objects(self.name + suffix) for suffix in ("", ".revisions"))
        return [files, {name: content for name, content in history.items() if not name.startswith("holder/")}]
