"""The broker is used with the operator's login, so the caller's own rights are tried first."""

import inspect
from importlib.metadata import entry_points

import pytest
from swiftclient.exceptions import ClientException

from murano_actions.broker import link, users
from murano_actions.plan.sending import PROBE
from overcloud_pack.agent_interface.agent_work import Attempt, Job, Probe
from overcloud_pack.agent_interface.fleet import Slice, open_fleet
from tests.support.servers import lab  # noqa: F401
from tests.support.swift import Intercepted

# ruff: noqa: F811

PROVISION, DEPROVISION = "murano.agent.provision", "murano.agent.deprovision"
WITHOUT_BROKER = {"murano.agent.prepare", "murano.agent.check_batch", "murano.agent.judge_batch"}
ACTIONS = {
    entry.name: entry
    for entry in entry_points(group="mistral.actions")
    if entry.name.startswith("murano.") and entry.name not in WITHOUT_BROKER
}


def refusing_writes(project, status=403):
    def around(method, _arguments, send):
        if method.startswith("put") or (status == 403 and method.startswith("delete")):
            raise ClientException("Object PUT failed", http_status=status)
        return send()

    return project.using(swift=Intercepted(project.swift, around))


def forbid_the_broker(monkeypatch):
    for module, names in ((link, ["connect"]), (users, ["put", "exists", "delete", "list_starting_with"])):
        for name in names:
            monkeypatch.setattr(module, name, lambda *_: pytest.fail("the broker was used"))


@pytest.mark.parametrize("action", ACTIONS)
def test_a_user_who_may_only_read_never_reaches_the_broker(lab, monkeypatch, action):
    lab.project.run(PROVISION, agent="web")
    lab.broker.down.add("web")
    sent = lab.project.run("murano.agent.send_raw", agent="web", plan=PROBE)
    known = {"agent": "web", "agents": ["web"], "template": PROBE, "plan": PROBE, "call_id": sent["call_id"]}
    takes = inspect.signature(ACTIONS[action].load()).parameters
    forbid_the_broker(monkeypatch)
    error = refusing_writes(lab.project).fail(action, **{name: known[name] for name in known.keys() & takes})
    assert error["code"] == "Forbidden"


def test_nor_through_a_plan(lab, monkeypatch):
    forbid_the_broker(monkeypatch)
    fleet, attempt = open_fleet(refusing_writes(lab.project).cloud), Attempt(call_id="0" * 32)
    for use in (
        fleet.agents,
        lambda: fleet.connected(["web"]),
        lambda: fleet.provision(["web"]),
        lambda: fleet.deprovision(["web"]),
        lambda: fleet.advance(Probe(), Job(), {"web": attempt}, Slice(0, lambda: None, lambda: True)),
        lambda: fleet.collect_late([("web", attempt)]),
    ):
        with pytest.raises(ClientException):
            use()


def test_an_agent_can_be_removed_at_a_full_quota(lab):
    lab.project.run(PROVISION, agent="web")
    refusing_writes(lab.project, 413).run(DEPROVISION, agent="web")
    assert not lab.broker.users


def test_only_its_plan_removes_the_agent_of_a_live_server(lab):
    assert lab.write(lab.noting("a", role="Member"), members=2).deploy() is None
    before = {*lab.broker.users}, {*lab.broker.queues}, lab.user_data()
    error = lab.project.fail(DEPROVISION, agent="lab.Member-1")
    assert error["code"] == "AgentInUse" and "plan lab" in error["message"]
    assert (lab.broker.users, {*lab.broker.queues}, lab.user_data()) == before

    lab.project.run(PROVISION, agent="lab.spare")
    assert "is removed" in lab.project.run(DEPROVISION, agent="lab.spare")["message"]
    assert lab.write(lab.noting("a", role="Member"), members=1).deploy() is None
    assert [user.rpartition(".")[2] for user in lab.broker.users] == ["Member-0"]

    lab.heat.id = None
    assert "is removed" in lab.project.run(DEPROVISION, agent="lab.Member-0")["message"]
