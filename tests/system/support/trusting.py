"""Looks at trusts, and lets the test's own process use Keystone as Mistral's service user."""

import uuid

import pytest
from keystoneauth1 import loading
from keystoneauth1.identity import v3
from keystoneauth1.session import Session
from oslo_config import cfg

from overcloud_pack.auth import trusts
from tests.system.support.sandbox_checks import mistral_settings

_LOGIN = ("auth_url", "username", "password", "project_name", "user_domain_name", "project_domain_name")


def trusts_of(session, keystone_url, execution_id):
    query = {"trustor_user_id": session.get_user_id()}
    found = session.get(f"{keystone_url}/OS-TRUST/trusts", params=query).json()["trusts"]
    return [entry for entry in found if entry.get("description") == trusts.describe_trust(execution_id)]


def revoke(session, keystone_url):
    session.delete(f"{keystone_url}/auth/tokens", headers={"X-Subject-Token": session.get_token()})


class Tenant:
    """A new project of the users demo and colleague. Another test's busy stack would keep a trust alive."""

    def __init__(self, sandbox):
        self.keystone, admin = sandbox.url("keystone", "/v3"), sandbox.session("admin")
        made = admin.post(f"{self.keystone}/projects", json={"project": {"name": uuid.uuid4().hex}})
        project = made.json()["project"]["id"]
        (member,) = admin.get(f"{self.keystone}/roles?name=member").json()["roles"]
        self._logins = {}
        for user in ("demo", "colleague"):
            user_id, password = sandbox.session(user).get_user_id(), sandbox.environment(user)["OS_PASSWORD"]
            admin.put(f"{self.keystone}/projects/{project}/users/{user_id}/roles/{member['id']}")
            self._logins[user] = {"user_id": user_id, "password": password, "project_id": project}

    def session(self, user="demo"):
        return Session(v3.Password(self.keystone, **self._logins[user]))


def application_credential(tenant, **more):
    owner, url = tenant.session(), tenant.keystone
    body = {"application_credential": {"name": uuid.uuid4().hex, **more}}
    reply = owner.post(f"{url}/users/{owner.get_user_id()}/application_credentials", json=body)
    made = reply.json()["application_credential"]
    return Session(v3.ApplicationCredential(url, made["secret"], application_credential_id=made["id"]))


@pytest.fixture(scope="module")
def tenant(sandbox):
    return Tenant(sandbox)


@pytest.fixture(scope="module")
def as_a_node(sandbox):
    section = mistral_settings(sandbox)["keystone_authtoken"]
    given = {
        name: section[name] for name in section if name in (*_LOGIN, "auth_type") or "_domain_id" in name
    }
    cfg.CONF.register_opts(loading.get_auth_plugin_conf_options("password"), "keystone_authtoken")
    for name, value in given.items():
        cfg.CONF.set_override(name, value, "keystone_authtoken")
    yield
    for name in given:
        cfg.CONF.clear_override(name, "keystone_authtoken")
