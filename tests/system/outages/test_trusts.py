"""Trusts and Heat's tokens on the real Keystone and Heat, called as a node calls them."""

# ruff: noqa: F401, F811

import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from keystoneauth1 import exceptions
from keystoneauth1.identity import v3
from keystoneauth1.session import Session

from overcloud_pack.auth import trust_release, trusts
from overcloud_pack.auth.credentials import Credentials
from overcloud_pack.client import Client
from overcloud_pack.framework.action import Call, action
from overcloud_pack.services import keystone
from tests.support.files import single_template
from tests.support.project import Project
from tests.system.support.agents import wait_until
from tests.system.support.cloud import Cloud
from tests.system.support.trusting import application_credential, as_a_node, revoke, tenant, trusts_of
from tripleo_actions.actions import deployment
from tripleo_actions.errors import DeploymentRefused, StackRejected
from tripleo_actions.heat.stacks import login

pytestmark = pytest.mark.usefixtures("as_a_node")


def template(value=1):
    resource = {"type": "OS::Heat::Value", "properties": {"value": value}}
    return {"heat_template_version": "rocky", "resources": {"value": resource}}


@action
def whoami(call):
    return {"message": f"You are {call.cloud.user_name}."}


class Workflow:
    """The lasting credentials of one execution."""

    def __init__(self, tenant, session=None, **differences):
        self.session, self.url = session or tenant.session("demo"), tenant.keystone
        self.began, self.id = datetime.now(timezone.utc), str(uuid.uuid4())
        own = {
            "token": self.session.get_token(),
            "expires_at": self.began + timedelta(days=3),
            "caller": (self.session.get_user_id(), self.session.get_project_id(), None),
        }
        self.credentials = Credentials(**{**own, "execution_id": self.id, "lasting": True, **differences})
        self._onlooker = tenant.session("demo")

    def call(self):
        call = Call(None, None, "task")
        call.credentials = self.credentials
        return call

    def message(self):
        result = whoami().perform(self.call())
        return (result.error or result.data)["message"]

    def trusts(self):
        return trusts_of(self._onlooker, self.url, self.id)

    def log_out(self):
        revoke(self.session, self.url)
        keystone.forget_validations()

    def end(self):
        trust_release._list_trusts.cache_clear()
        return trust_release.release(self.id, (self.began, datetime.now(timezone.utc)))


class Stack:
    def __init__(self, heat):
        self.name, self._heat = f"stack-{uuid.uuid4().hex[:8]}", heat

    def find(self):
        return next(self._heat.stacks.list(filters={"name": self.name}), None)

    @property
    def path(self):
        return f"{self.name}/{self.find().id}"

    def create(self, heat):
        heat.stacks.create(stack_name=self.name, template=template())
        wait_until(lambda: self.find().stack_status == "CREATE_COMPLETE")

    def delete(self):
        if self.find():
            self._heat.stacks.delete(self.path)
            wait_until(lambda: not self.find())


@pytest.fixture
def stack(tenant):
    stack = Stack(Cloud(Client(tenant.session())).heat)
    yield stack
    stack.delete()


@pytest.fixture
def ends_in_ten_minutes(monkeypatch):
    """Make the caller's own tokens seem that near their end."""
    real, soon = keystone.end_of, datetime.now(timezone.utc) + timedelta(minutes=10)
    monkeypatch.setattr(keystone, "end_of", lambda granted: real(granted) if granted.trust_scoped else soon)
    return trusts.format_minute(soon)


def test_actions_that_race_make_one_trust_which_serves_until_the_end(tenant):
    workflow, neighbour = Workflow(tenant), Workflow(tenant)
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(Workflow.message, [workflow] * 3 + [neighbour])) == {"You are demo."}
    assert len(workflow.trusts()) == 1
    workflow.log_out()
    trusts._known.clear()  # As on another executor.
    assert workflow.message() == "You are demo."
    assert workflow.end()
    assert (len(workflow.trusts()), len(neighbour.trusts())) == (0, 1)
    keystone.forget_validations()  # As after a service's refusal of the revoked token.
    assert "Log in and start it again" in workflow.message()
    assert neighbour.end()

    # A rerun brings a new token.
    later = {"later_token": tenant.session("demo").get_token()}
    workflow.credentials = workflow.credentials.model_copy(update=later)
    assert workflow.message() == "You are demo."
    assert len(workflow.trusts()) == 1 and workflow.end()


def test_a_trusts_id_is_useless_to_another_user(tenant, sandbox):
    workflow = Workflow(tenant)
    workflow.message()
    (trust,) = workflow.trusts()
    for user in ("colleague", "other"):
        theirs = v3.Token(workflow.url, sandbox.session(user).get_token(), trust_id=trust["id"])
        with pytest.raises(exceptions.Forbidden):
            Session(theirs).get_token()
    assert workflow.end()


def test_a_domains_role_of_the_same_name_does_not_confuse_the_trust(tenant, admin_cloud):
    roles = f"{tenant.keystone}/roles"
    twin = admin_cloud.session.post(roles, json={"role": {"name": "member", "domain_id": "default"}})
    try:
        workflow = Workflow(tenant)
        assert workflow.message() == "You are demo."
        assert len(workflow.trusts()) == 1 and workflow.end()
    finally:
        admin_cloud.session.delete(f"{roles}/{twin.json()['role']['id']}")


def test_a_failure_to_make_the_trust_is_retried_and_else_told(tenant, monkeypatch):
    delegate, failures = keystone.delegate, [exceptions.ServiceUnavailable()]

    def unsteady(*given):
        if failures:
            raise failures.pop()
        return delegate(*given)

    monkeypatch.setattr(keystone, "delegate", unsteady)
    monkeypatch.setattr(trusts._make_soon.retry, "sleep", lambda seconds: None)
    brief, long = Workflow(tenant), Workflow(tenant)
    assert brief.message() == "You are demo."
    failures += [exceptions.ServiceUnavailable()] * 4
    ends = trusts.format_minute(long.session.auth.get_access(long.session).expires)
    assert f"Warning: The workflow has no trust, so it can work only until your token ends at {ends}" in (
        long.message()
    )
    failures.clear()
    assert long.message() == "You are demo."
    assert [len(item.trusts()) for item in (brief, long)] == [1, 1]
    assert brief.end() and long.end()


def test_an_application_credential_is_told_what_it_cannot_do(tenant, stack):
    workflow = Workflow(tenant, application_credential(tenant))
    assert "Keystone gives none to an application credential" in workflow.message()
    call = workflow.call()
    with pytest.raises(StackRejected, match="password"), login.explain_trust_failures(call, stack.name):
        stack.create(call.cloud.heat)
    rules = [{"service": "workflowv2", "method": "POST", "path": "/v2/executions"}]
    assert (
        "has access rules" in Workflow(tenant, application_credential(tenant, access_rules=rules)).message()
    )


def test_a_trust_stays_while_heats_trust_depends_on_it(tenant, stack):
    workflow = Workflow(tenant)
    workflow.message()
    workflow.log_out()
    given = login.choose_login(workflow.call(), 240, heat_has_trust=False)
    assert ["such as autoscaling" in warning for warning in given.warnings] == [True]
    stack.create(given.cloud.heat)
    assert not workflow.end() and len(workflow.trusts()) == 1
    stack.delete()
    assert wait_until(workflow.end) and not workflow.trusts()


def test_heat_gets_a_fresh_token_where_it_can_take_one(tenant, stack, ends_in_ten_minutes):
    workflow = Workflow(tenant)
    assert login.choose_login(workflow.call(), 5, heat_has_trust=False).warnings == []
    first = login.choose_login(workflow.call(), 240, heat_has_trust=False)
    assert [f"ends at {ends_in_ten_minutes}" in warning for warning in first.warnings] == [True]
    assert not first.cloud.by_trust
    stack.create(first.cloud.heat)

    second = login.choose_login(workflow.call(), 240, heat_has_trust=True)
    assert second.cloud.by_trust and second.warnings == []
    waiting = {"resource_registry": {"resources": {"value": {"hooks": "pre-update"}}}}
    second.cloud.heat.stacks.update(stack.path, template=template(2), environment=waiting)
    # Deleting the trust now would revoke the token that Heat works with.
    assert not workflow.end()
    heat = second.cloud.heat
    wait_until(lambda: any("paused" in item.resource_status_reason for item in heat.events.list(stack.path)))
    heat.resources.signal(stack.path, "value", {"unset_hook": "pre-update"})
    wait_until(lambda: stack.find().stack_status == "UPDATE_COMPLETE")
    assert wait_until(workflow.end) and not workflow.trusts()


@pytest.mark.slow
def test_a_deployment_warns_of_a_short_token_or_replaces_it(tenant, ends_in_ten_minutes, plan_name):
    def deploy():
        workflow, project = Workflow(tenant), Project.on_services(tenant.session())
        call = workflow.call()
        call.cloud.mistral = project.cloud.mistral
        result = deployment.deploy(container=plan_name).perform(call)
        assert result.error is None
        ended = {"container": plan_name, "deployment_id": result.data["deployment_id"]}
        wait_until(lambda: project.run("tripleo.deployment.poll", **ended)["done"])
        assert workflow.end()
        return result.data["message"]

    Project.on_services(tenant.session()).create(plan_name, single_template())
    assert f"Warning: Heat gets a token that ends at {ends_in_ten_minutes}" in deploy()
    assert "Warning" not in deploy()


def test_a_cron_trigger_is_told_why_it_cannot_update_a_colleagues_stack(tenant, stack):
    stack.create(Workflow(tenant, tenant.session("colleague"), lasting=False).call().cloud.heat)
    owner, url = tenant.session("demo"), f"{tenant.keystone}/OS-TRUST/trusts"
    user, project = owner.get_user_id(), owner.get_project_id()
    plain = {  # As Mistral makes it for a trigger.
        "trustor_user_id": user,
        "trustee_user_id": keystone._get_service_user_id(),
        "project_id": project,
        "roles": [{"name": "member"}],
        "impersonation": True,
    }
    trust_id = owner.post(url, json={"trust": plain}).json()["trust"]["id"]
    token = keystone.redeem(trust_id).auth_token
    call = Workflow(
        tenant, token=token, trust_id=trust_id, caller=(user, project, trust_id), lasting=False
    ).call()
    try:
        with (
            pytest.raises(DeploymentRefused, match=r"another user changed it last.*by hand as demo"),
            login.explain_trust_failures(call, stack.name),
        ):
            call.cloud.heat.stacks.update(stack.path, template=template())
    finally:
        owner.delete(f"{url}/{trust_id}")
