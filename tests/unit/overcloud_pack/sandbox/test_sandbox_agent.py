from types import SimpleNamespace

import pytest

from overcloud_pack.errors import SandboxError
from overcloud_pack.sandbox.agent import Agent
from overcloud_pack.sandbox.supervisor import Supervisor


def test_an_agent_is_not_started_for_a_broker_off_this_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(Supervisor, "start", lambda *_: pytest.fail("It was started."))
    with pytest.raises(SandboxError, match="stay on loopback"):
        Agent(SimpleNamespace(folder=tmp_path), "web-0").start("[rabbitmq]\nhost = broker.invalid\n")
