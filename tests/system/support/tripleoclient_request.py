"""Prints the request that `openstack overcloud deploy` leads to. Runs under python-tripleoclient's Python.

Arguments: TREE PLAN PASSWORDS_JSON, then that command's flags. The client's and tripleo-common's own code do
all the work, on a Swift in memory. TREE stands in for the templates at their install path.
"""

import contextlib
import json
import shutil
import sys
import tempfile
import urllib.request
from pathlib import Path
from unittest import mock

import yaml
from heatclient.exc import HTTPNotFound
from swiftclient.exceptions import ClientException
from tripleo_common.actions import base, templates
from tripleo_common.utils import plan as plans
from tripleoclient.v1 import overcloud_deploy

INSTALL_PATH = "/usr/share/openstack-tripleo-heat-templates"
tree, name, passwords, *flags = sys.argv[1:]
open_url = urllib.request.urlopen


class Swift:
    url, token, objects = "http://swift.example.org/v1/account", "token", {}

    def get_object(self, container, path):
        if path not in self.objects:
            raise ClientException("absent", http_status=404)
        return {}, self.objects[path]

    def put_object(self, container, path, content):
        self.objects[path] = content if isinstance(content, bytes) else content.encode()

    def get_container(self, container, **_):
        return {}, [{"name": path} for path in sorted(self.objects)]


def open_installed(url):
    assert url.startswith("file:"), url
    return open_url(url.replace(INSTALL_PATH, tree))


def process():
    result = templates.ProcessTemplatesAction(name).run(mock.MagicMock())
    assert isinstance(result, dict), result.error
    return result


def create_plan(clients, stack, folder, roles, generate_passwords, environment, networks, **_):
    files = {str(path.relative_to(folder)): path for path in Path(folder).rglob("*") if path.is_file()}
    for path, file in (files | {"roles_data.yaml": roles, "network_data.yaml": networks}).items():
        swift.put_object(name, path, Path(file).read_bytes())
    settings = {**plans.get_env(swift, name), "passwords": json.loads(passwords)}
    swift.put_object(name, "plan-environment.yaml", yaml.safe_dump(settings))
    update_parameters(None, name, {"RootStackName": name})
    process()


def update_parameters(client, container, parameters):
    plans.update_in_env(swift, plans.get_env(swift, name), "parameter_defaults", parameters)


swift = Swift()
base.TripleOAction.get_object_client = lambda *_: swift
base.TripleOAction.cache_delete = mock.Mock()
base.TripleOAction.get_orchestration_client = lambda *_: mock.Mock(
    resources=mock.Mock(get=mock.Mock(side_effect=HTTPNotFound))
)
plans.object_request = lambda method, url, token: swift.get_object(
    name, url.removeprefix(f"{swift.url}/{name}/")
)[1]
urllib.request.urlopen = open_installed
overcloud_deploy.plan_management = mock.Mock(
    list_deployment_plans=lambda _: [], create_plan_from_templates=create_plan
)
overcloud_deploy.workflow_params = mock.Mock(update_parameters=update_parameters)

command = overcloud_deploy.DeployOvercloud(mock.Mock(), mock.Mock())
# The client adds these by itself. The pack adds its own when it deploys.
command._update_parameters = lambda *_: {}
command.clients, command.workflow_client, command.object_client = mock.Mock(), mock.Mock(), swift
arguments = command.get_parser("").parse_args(["--templates", "--stack", name, "--update-plan-only", *flags])
with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
    copy = shutil.copytree(tree, f"{scratch}/templates")
    command._deploy_tripleo_heat_templates(None, arguments, copy, INSTALL_PATH)
    request = process()
print(json.dumps(request, default=bytes.decode))
