"""A plan that is deployed by the real workbooks, in the test's own process."""

import yaml

from tests.support.files import single_template
from tests.support.workflows import Execution

PREFIX = "tripleo.deployment."
DEPLOY_PLAN = "tripleo.deployment.v1.deploy_plan"
UNDEPLOY_PLAN = "tripleo.deployment.v1.undeploy_plan"
CANCEL_DEPLOYMENT = "tripleo.deployment.v1.cancel_deployment"
DELETE_PLAN = "tripleo.plan_management.v1.delete_deployment_plan"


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

    def start(self, workflow, user="demo", **inputs):
        # The steps have tests of their own, with servers.
        inputs = {"run_steps": False, **inputs} if workflow == DEPLOY_PLAN else inputs
        return Execution(self.project, workflow, {"container": self.name, **inputs}, user)

    def deploy(self, user="demo", **inputs):
        return self.start(DEPLOY_PLAN, user, **inputs).run(pause=self._pause)

    def undeploy(self):
        return self.start(UNDEPLOY_PLAN).run(pause=self._pause)

    def cancel(self, **inputs):
        return self.start(CANCEL_DEPLOYMENT, **inputs).run(pause=self._pause)

    def decide(self, action, user="colleague", **inputs):
        return self.start(f"{PREFIX}v1.{action}_deployment", user, **inputs).run()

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
