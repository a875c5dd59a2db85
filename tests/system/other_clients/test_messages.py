"""What arrives in a real Zaqar."""

import http.server
import json
import os
import signal
import threading
import uuid

import pytest
import yaml

from tests.system.support.agents import wait_until
from tests.system.support.clients import (
    Tenant,
    full_sandbox,  # noqa: F401
)
from tests.system.support.cloud import Cloud
from tests.system.support.marked_plans import WORKFLOWS, MarkedPlans
from tests.system.support.plans import DEPLOYMENT, PLANS, PlanUnderTest, example, single_template, tarball

pytestmark = pytest.mark.clients


class Queue:
    def __init__(self, cloud, name=None):
        self.name, self._cloud = name or uuid.uuid4().hex, cloud

    def bodies(self):
        zaqar, found = self._cloud.client.endpoint("messaging"), []
        pages = [f"/v2/queues/{self.name}/messages?limit=20"]
        while pages:
            page = self._cloud.session.get(zaqar + pages[0], headers={"Client-ID": str(uuid.uuid4())}).json()
            found += [message["body"] for message in page["messages"]]
            pages = [link["href"] for link in page["links"] if page["messages"]]
        return found

    def payloads(self, outcomes=1):
        """All payloads, once this many workflows have told their outcome."""

        def told():
            payloads = [body["payload"] for body in self.bodies()]
            return sum(payload["status"] != "RUNNING" for payload in payloads) >= outcomes and payloads

        return wait_until(told, 40)


@pytest.fixture(scope="module")
def tenant(full_sandbox):  # noqa: F811
    with Tenant(full_sandbox) as tenant:
        yield tenant


@pytest.fixture
def queue(tenant):
    return Queue(tenant)


def test_an_outcome_has_tripleos_shape_also_from_horizons_form(tenant, queue):
    execution = tenant.start(
        f"{PLANS}.delete_deployment_plan", container='"absent"', queue_name=f'"{queue.name}"'
    )
    output = tenant.wait(execution).output
    queue.payloads()
    payload = {
        "status": "FAILED",
        "message": output["message"],
        "execution_id": execution.id,
        "root_execution_id": None,
        "plan_name": "absent",
        "deployment_status": None,
        "error": output["error"],
    }
    assert queue.bodies() == [{"type": f"{PLANS}.delete_deployment_plan", "payload": payload}]


def test_no_password_is_posted(tenant, queue):
    plan = PlanUnderTest(tenant).create(layout="compact", queue_name=queue.name)
    before = plan.run(f"{PLANS}.get_passwords", queue_name=queue.name)["passwords"]["AdminPassword"]
    plan.run(f"{PLANS}.rotate_passwords", queue_name=queue.name)
    plan.run("tripleo.parameters.v1.get", queue_name=queue.name)
    posted = json.dumps(queue.payloads(outcomes=4))
    assert before not in posted
    assert plan.data()["passwords"]["AdminPassword"] not in posted


def test_no_workflow_posts_a_marker_secret(full_sandbox):  # noqa: F811
    marked = MarkedPlans(full_sandbox, "auditor")
    try:
        marked.edit()
        marked.compose()
        marked.deploy_and_read()
        marked.run_system()
        marked.fail()
    finally:
        marked.remove()
    bodies = Queue(marked.cloud, "tripleo").bodies()
    assert len({body["type"] for body in bodies}) > len(WORKFLOWS) * 3 // 4
    assert {body["payload"]["status"] for body in bodies} == {"RUNNING", "SUCCESS", "FAILED"}
    secrets = (marked.password, marked.hidden, marked.typed, marked.server.broker["password"], "gAAAAA")
    assert [body["type"] for body in bodies if any(secret in json.dumps(body) for secret in secrets)] == []


def test_a_deployment_tells_its_progress_and_sub_workflows_are_silent(tenant, queue):
    plan = PlanUnderTest(tenant).create(single_template(outputs={"key": {"value": "private"}}))
    default_queue = Queue(tenant, "tripleo")
    plan.run(f"{DEPLOYMENT}.deploy_and_configure", queue_name=queue.name)
    plan.run(f"{DEPLOYMENT}.undeploy_plan", queue_name=queue.name)
    payloads = queue.payloads(outcomes=2)
    states = [(payload["status"], payload["deployment_status"]) for payload in payloads]
    assert list(dict.fromkeys(states)) == [
        ("RUNNING", "DEPLOYING"),
        ("SUCCESS", "DEPLOY_SUCCESS"),
        ("RUNNING", "UNDEPLOYING"),
        ("SUCCESS", "UNDEPLOYED"),
    ]
    assert "private" not in json.dumps(payloads)
    assert {body["type"] for body in default_queue.bodies()} == {f"{PLANS}.create_deployment_plan"}


def test_your_own_workflow_is_silent_but_the_packs_inside_it_tells(tenant, queue):
    own = {
        "input": ["queue_name"],
        "vars": {"credentials": "<% pack_credentials() %>"},
        "tasks": {"list": {"workflow": f"{PLANS}.list_plans", "input": {"queue_name": queue.name}}},
    }
    tenant.mistral.workflows.create(yaml.safe_dump({"version": "2.0", "own": own}))
    execution = tenant.wait(tenant.start("own", queue_name=queue.name))
    tenant.run(f"{PLANS}.list_plans", queue_name=queue.name)
    assert {payload["root_execution_id"] for payload in queue.payloads(outcomes=2)} == {execution.id, None}
    assert [body["type"] for body in queue.bodies()] == [f"{PLANS}.list_plans"] * 2


def test_an_output_too_large_for_zaqar_is_cut_down(tenant, queue):
    roles = yaml.safe_dump([{"name": "Wordy", "description": "x" * 300_000}]).encode()
    plan = PlanUnderTest(tenant).create({**single_template(), "roles/Wordy.yaml": roles})
    plan.run(f"{PLANS}.list_available_roles", queue_name=queue.name)
    [payload] = queue.payloads()
    assert (payload["status"], payload["omitted"]) == ("SUCCESS", ["available_roles"])


def test_a_colleagues_cancellation_is_told(full_sandbox):  # noqa: F811
    cloud, colleague = (Cloud(full_sandbox.client(user)) for user in ("demo", "colleague"))
    queue, plan = Queue(cloud), PlanUnderTest(cloud).create(single_template())
    execution = plan.start(f"{DEPLOYMENT}.deploy_plan", approval=True, queue_name=queue.name)
    wait_until(lambda: "Waiting for approval" in json.dumps(queue.bodies()), 40)
    colleague.mistral.executions.update(execution.id, "CANCELLED")
    last = queue.payloads()[-1]
    assert (last["status"], last["message"]) == ("FAILED", "The execution was stopped.")
    plan.run(f"{PLANS}.delete_deployment_plan")


def test_work_succeeds_while_zaqar_is_down_and_the_message_follows(full_sandbox, tenant, queue):  # noqa: F811
    tenant.run(f"{PLANS}.list_plans", queue_name="no/queue name")
    full_sandbox.stop("zaqar-wsgi")
    try:
        output = tenant.run(f"{PLANS}.list_plans", queue_name=queue.name)
    finally:
        full_sandbox.restart("zaqar-wsgi")
    assert queue.payloads()[0]["plans"] == output["plans"]


def test_the_outcome_is_posted_after_an_executors_death(full_sandbox, tenant, queue):  # noqa: F811
    full_sandbox.restart("mistral-executor")
    doomed = [full_sandbox.pid("mistral-executor")]

    class Source(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if doomed:
                os.kill(doomed.pop(), signal.SIGKILL)
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(tarball(example()))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Source) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://localhost:{server.server_port}/plan.tar.gz"
        execution = PlanUnderTest(tenant).start(
            f"{PLANS}.create_deployment_plan", source_url=url, queue_name=queue.name
        )
        wait_until(lambda: not doomed)
        full_sandbox.restart("mistral-executor")
        tenant.wait(execution)
        server.shutdown()
    assert [(payload["status"], payload["message"]) for payload in queue.payloads()] == [
        ("SUCCESS", "Plan created.")
    ]
