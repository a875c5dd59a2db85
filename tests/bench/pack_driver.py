"""Our actions, as an executor runs them. A new process is a cold executor: SOURCE_URL PLAN STEP..."""

import sys
import uuid

from mistral_lib.actions.context import ActionContext, ExecutionContext, SecurityContext
from oslo_config import cfg
from swiftclient.client import Connection

from overcloud_pack.sandbox import Sandbox
from overcloud_pack.services.cloud import Cloud
from tests.bench import wire
from tripleo_actions.actions import deployment, parameters, plans, roles, templates
from tripleo_actions.store import names

SHIPPED_ROLES = ["Controller", "Compute", "BlockStorage", "ObjectStorage", "CephStorage"]


class Executor:
    """Runs actions with the sandbox's config and its demo user, and with no Heat."""

    def __init__(self):
        sandbox = Sandbox()
        cfg.CONF([], default_config_files=[str(sandbox.mistral_config)])
        Cloud.heat = wire.absent_heat()
        self._security = SecurityContext(auth_token=sandbox.session("demo").get_token())

    def run(self, action, **inputs):
        result = action(**inputs).run(ActionContext(self._security, ExecutionContext()))
        assert result.error is None, result.error
        return result.data


def steps(run, source_url, name):
    def create(layout):
        return lambda: run(plans.create_plan, container=name, source_url=source_url, layout=layout)

    def add_role():
        # A new name each time, so that no cache has its output.
        added = f"Networker:Networker{uuid.uuid4().hex[:6]}"
        made = run(roles.select_roles, container=name, role_names=[added], replace_all=False)
        assert made["diff"]["generated_files"]["added"]

    def update():
        values = {"CloudName": f"{uuid.uuid4().hex}.example.org"}
        assert run(parameters.update_parameters, container=name, parameters=values)["changed"]

    def drop_role():
        run(roles.select_roles, container=name, role_names=SHIPPED_ROLES)
        # A deployment reads the records back to one that reached Heat, and none does here.
        swift, history = Connection(session=Sandbox().session("demo")), names.name_history_container(name)
        for record in swift.get_container(history, prefix=names.DEPLOYMENTS_PREFIX)[1][1:]:
            swift.delete_object(history, record["name"])

    return {
        "create": create("plain"),
        "create_compact": create("compact"),
        "update": update,
        "process": lambda: run(templates.process_templates, container=name),
        "add_role": add_role,
        "prepare": lambda: run(deployment.deploy, container=name),
        "export": lambda: run(plans.export_plan, plan=name, link=True),
        "delete": lambda: run(plans.delete_plan, container=name),
        "delete_compact": lambda: run(plans.delete_plan, container=name),
        "drop_role": drop_role,
    }


if __name__ == "__main__":
    known = steps(Executor().run, *sys.argv[1:3])
    for step in sys.argv[3:]:
        wire.measure(step, known[step])
