"""The sandbox's services do real work for both projects."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import kombu
import pytest
import requests
import swiftclient
import tenacity

from tests.system.support.sandbox_checks import mistral_settings

ECHO = """
version: "2.0"
{name}:
  input: [text]
  output: {{text: <% task(echo).result %>}}
  tasks:
    echo:
      action: std.echo output=<% $.text %>
"""


def _settled(cloud, name):
    @tenacity.retry(wait=tenacity.wait_fixed(0.3), stop=tenacity.stop_after_delay(60), reraise=True)
    def settled():
        stack = cloud.heat.stacks.get(name)
        assert stack.status != "IN_PROGRESS"
        return stack

    return settled()


def test_mistral_runs_workflows_and_actions(cloud, plan_name):
    cloud.mistral.workflows.create(ECHO.format(name=plan_name))
    assert cloud.run(plan_name, text="hello") == {"text": "hello"}
    assert cloud.action("std.echo", output=[1]) == [1]
    assert "Fail action" in str(cloud.action_error("std.fail"))
    cloud.mistral.workflows.delete(plan_name)


def test_swift_keeps_the_projects_apart(cloud, other_cloud, plan_name):
    cloud.swift.put_container(plan_name)
    cloud.swift.put_object(plan_name, "file", b"mine")
    assert [entry["name"] for entry in cloud.swift.get_container(plan_name)[1]] == ["file"]
    assert {"bulk_delete", "bulk_upload", "tempurl"} <= set(cloud.swift.get_capabilities())

    with pytest.raises(swiftclient.ClientException) as refusal:
        swiftclient.get_object(cloud.swift.url, other_cloud.session.get_token(), plan_name, "file")
    assert refusal.value.http_status == 403
    cloud.swift.delete_object(plan_name, "file")
    cloud.swift.delete_container(plan_name)


def test_heat_has_the_yaql_that_tripleo_needs_and_a_domain_for_stack_users(cloud, plan_name):
    template = {
        "heat_template_version": "rocky",
        "resources": {"handle": {"type": "OS::Heat::WaitConditionHandle"}},
        "outputs": {"text": {"value": {"yaql": {"expression": "'{0}!'.format($.data)", "data": "hi"}}}},
    }
    cloud.heat.stacks.create(stack_name=plan_name, template=template)
    stack = _settled(cloud, plan_name)
    assert stack.stack_status == "CREATE_COMPLETE", stack.stack_status_reason
    assert stack.outputs[0]["output_value"] == "hi!"
    cloud.heat.stacks.delete(plan_name)


def test_the_agents_administrator_reaches_the_broker_and_its_management(sandbox):
    broker = mistral_settings(sandbox)["murano_agent"]
    login = (broker["login"], broker["password"])
    with kombu.Connection(broker["host"], *login, broker["virtual_host"], int(broker["port"])) as connection:
        connection.default_channel.queue_declare(uuid.uuid4().hex, exclusive=True)
    users = requests.get(f"{broker['management_url']}/api/users", auth=login, timeout=30).json()
    names = {user["name"] for user in users}
    assert broker["login"] in names
    assert "guest" not in names


def test_heat_reads_yaql_expressions_side_by_side(sandbox):
    def problem(number):
        long = {"expression": " + ".join([f"len('{'a' * number}')"] * 150), "data": {}}
        outputs = {f"o{item}": {"value": {"yaql": long}} for item in range(10)}
        body = {"template": {"heat_template_version": "rocky", "outputs": outputs}}
        body |= {"stack_name": f"never-made-{number}"}
        client = sandbox.client("demo")
        url = f"{client.endpoint('orchestration')}/stacks/preview"
        reply = client.session.post(url, json=body, raise_exc=False)
        return None if reply.ok else reply.text

    with ThreadPoolExecutor(4) as pool:
        assert not any(found := [*pool.map(problem, range(1, 9))]), found
