from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest
from cryptography.fernet import Fernet
from oslo_config import cfg

from overcloud_pack.auth import credentials
from overcloud_pack.config import GROUP
from overcloud_pack.engine import executions
from overcloud_pack.errors import CredentialsExpired, Forbidden, Misconfigured

OLD, NEW = (Fernet.generate_key().decode() for _ in range(2))
OWNER = {"auth_token": "the-token", "user_id": "ann", "project_id": "shop", "root_execution_id": "first"}
NOBODY = {"auth_token": None, "user_id": None, "project_id": None}


def use_keys(*keys):
    cfg.CONF.set_override("sealing_keys", list(keys), GROUP)


@pytest.fixture
def request_is(monkeypatch):
    def change(**differences):
        request = SimpleNamespace(**{"is_target": False, "trust_id": None, **OWNER, **differences})
        monkeypatch.setattr(executions, "get_request_context", lambda: request)

    change()
    return change


@pytest.fixture
def sealed(request_is):
    use_keys(OLD)
    yield credentials.seal(credentials.take_from_request(executions.get_request_context(), "first"))
    cfg.CONF.clear_override("sealing_keys", GROUP)


@pytest.mark.parametrize("differences", [{}, {"auth_token": "a-later-one"}, NOBODY])
def test_they_open_for_their_owner_and_in_their_execution(sealed, request_is, differences):
    request_is(**differences)
    assert credentials.unseal(executions.get_request_context(), sealed).token == "the-token"
    assert "the-token" not in sealed + repr(credentials.unseal(executions.get_request_context(), sealed))


@pytest.mark.parametrize(
    "differences",
    [
        {"user_id": "bob"},
        {"project_id": "bank"},
        {"is_target": True},
        {**NOBODY, "root_execution_id": "other"},
    ],
)
def test_they_are_refused_to_anyone_else(sealed, request_is, differences):
    request_is(**differences)
    with pytest.raises(Forbidden, match="another user"):
        credentials.unseal(executions.get_request_context(), sealed)


def test_they_expire(sealed):
    ended = {"expires_at": datetime.now(timezone.utc) - timedelta(seconds=1)}
    with pytest.raises(CredentialsExpired):
        credentials.unseal(
            executions.get_request_context(),
            credentials.seal(
                credentials.unseal(executions.get_request_context(), sealed).model_copy(update=ended)
            ),
        )


def test_a_key_can_be_replaced_node_by_node(sealed):
    use_keys(NEW, OLD)
    resealed = credentials.seal(credentials.unseal(executions.get_request_context(), sealed))
    use_keys(OLD, NEW)
    assert credentials.unseal(executions.get_request_context(), resealed).token == "the-token"
    use_keys(NEW)
    with pytest.raises(Forbidden, match="sealing_keys"):
        credentials.unseal(executions.get_request_context(), sealed)
    use_keys()
    with pytest.raises(Misconfigured, match="sealing_keys"):
        credentials.unseal(executions.get_request_context(), sealed)
