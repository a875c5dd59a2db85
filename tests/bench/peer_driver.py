"""tripleo-common's actions, in the order of its workflows. In the peer's Python: TREE URL HEAT PLAN."""

import functools
import logging
import os
import sys
import types
from pathlib import Path
from unittest import mock

import heatclient.client
import swiftclient.client
import swiftclient.service
import wire
import yaml
from tripleo_common.actions import (
    base,
    container_images,
    deployment,
    parameters,
    plan,
    swifthelper,
    templates,
)

tree, url, heat_url, name = sys.argv[1:]
token = os.environ["OS_AUTH_TOKEN"]
# The peer would connect anew for each client; sharing one connection only helps it.
swift = swiftclient.client.Connection(preauthurl=url, preauthtoken=token, retries=0)


def run(*actions):
    for action in actions:
        result = action.run(mock.MagicMock())
        assert getattr(result, "error", None) is None, result.error
    return getattr(result, "data", result)


def add_role():
    current = yaml.safe_load(swift.get_object(name, "roles_data.yaml")[1])
    added = yaml.safe_load(Path(tree, "roles/Networker.yaml").read_text())
    merged = run(plan.UpdateRolesAction(added, current, container=name))["roles"]
    swift.put_object(name, "roles_data.yaml", yaml.safe_dump(merged))
    run(templates.ProcessTemplatesAction(name))


def checked_update():
    heat = heatclient.client.Client("1", heat_url, token=token)
    # As the pack does: the sandbox has no Neutron or Nova.
    heat.stacks.validate = functools.partial(heat.stacks.validate, ignore_errors="99001")
    with mock.patch.dict(clients, get_orchestration_client=heat):
        run(parameters.UpdateParametersAction({"CloudName": "checked.example.org"}, name))


STEPS = {
    "create": lambda: run(
        plan.CreateContainerAction(name),
        templates.UploadTemplatesAction(name, tree),
        parameters.GeneratePasswordsAction(name),
        parameters.UpdateParametersAction({"RootStackName": name}, name),
        container_images.PrepareContainerImageEnv(name),
        templates.ProcessTemplatesAction(name),
    ),
    "update": lambda: run(parameters.UpdateParametersAction({"ComputeCount": 2}, name)),
    "checked_update": checked_update,
    "process": lambda: run(templates.ProcessTemplatesAction(name)),
    "add_role": add_role,
    "prepare": lambda: run(deployment.DeployStackAction(240, name)),
    "export": lambda: run(
        plan.ExportPlanAction(name, 60, "peer.exports"),
        swifthelper.SwiftTempUrlAction("peer.exports", f"{name}.tar.gz"),
    ),
    "delete": lambda: run(plan.DeletePlanAction(name)),
}

logging.disable(logging.WARNING)
undercloud = types.SimpleNamespace(variables={"undercloud_ceilometer_snmpd_password": "unused"})
clients = {
    "get_object_client": swift,
    "get_object_service": swiftclient.service.SwiftService({"os_storage_url": url, "os_auth_token": token}),
    "get_orchestration_client": wire.absent_heat(),
    "get_workflow_client": types.SimpleNamespace(environments={"tripleo.undercloud-config": undercloud}),
}
for method in clients:
    setattr(base.TripleOAction, method, lambda *_, method=method: clients[method])
for step, work in STEPS.items():
    wire.measure(step, work)
