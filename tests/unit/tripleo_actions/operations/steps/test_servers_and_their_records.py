"""Agents follow Heat's members, and each server's record follows the server."""

import hashlib
import json
import shutil

import yaml
from oslo_config import cfg

from tests.support.files import example
from tests.support.servers import PLAN, lab  # noqa: F401
from tests.support.swift import Intercepted
from tripleo_actions.store.records.servers import ServerRecords

# ruff: noqa: F811


def agents(lab):
    return sorted(user.partition(".lab.")[2] for user in lab.broker.users)


def test_agents_follow_the_members_that_heat_remembers(lab):
    lab.write(lab.noting("a", role="Member"), members=3).deploy()
    lab.heat.removed["Member"] = ["1"]
    lab.ran()
    assert (lab.deploy(), lab.ran()) == (None, ["a Member-3"])
    assert agents(lab) == ["Member-0", "Member-2", "Member-3"]


def test_a_server_keeps_its_user_data_and_a_new_one_gets_todays(lab):
    lab.write(lab.noting("a", role="Member"), members=1).deploy()
    first = lab.user_data()["Member-0"]
    cfg.CONF.set_override("guest_host", "moved.example.org", "murano_agent")
    lab.project.run("murano.agent.provision", agent="lab.Member-0")
    lab.broker.users.clear()
    assert lab.write(lab.noting("a", role="Member"), members=2).deploy() is None
    assert lab.user_data()["Member-0"] == first
    assert "moved.example.org" in lab.user_data()["Member-1"]
    assert agents(lab) == ["Member-0", "Member-1"]


def test_steps_without_servers_need_no_broker(lab):
    for option in ("host", "management_url"):
        cfg.CONF.clear_override(option, "murano_agent")
    lab.broker.unreachable = True
    assert (lab.write(lab.noting("a", role="Member"), members=0).deploy(), lab.ran()) == (None, [])


def test_a_role_that_loses_its_steps_keeps_its_user_data(lab):
    lab.write(lab.noting("a", role="Member")).deploy()
    before = lab.user_data()
    assert lab.write().deploy() is None
    assert (lab.user_data(), agents(lab)) == (before, ["Member-0", "Member-1"])


def test_a_server_that_heat_replaced_or_rebuilt_gets_its_steps_again(lab):
    lab.write(lab.noting("a", role="Member"), members=3).deploy()
    lab.ran()
    assert lab.forecast(replacing=["Member-1"]) == {"a": ["Member-1"]}
    shutil.rmtree(lab.broker.disk("lab.Member-2"))
    assert (lab.deploy(replacing=["Member-1"]), lab.ran()) == (None, ["a Member-1", "a Member-2"])
    assert (lab.deploy(), lab.ran()) == (None, [])


def test_records_of_format_1_keep_their_steps_even_if_the_listing_lags(lab):
    template = yaml.safe_dump({"FormatVersion": "2.0.0", "Body": "return 'again'", "Scripts": {}}).encode()
    step = {"name": "a", "role": "Seed", "template": "T", "parameters": {"me": "<% $.server %>"}}
    lab.write(step, files={"Resources/T": template})
    lab.heat.apply("earlier", {"Seed": ["0"]})
    reference = lab.project.run("murano.agent.provision", agent="lab.Seed-0")["user_data"]
    given = [
        [lab.heat.id, {"Resources/T": hashlib.sha256(template).hexdigest()}],
        {"me": {"name": "lab.Seed-0", "role": "Seed", "index": 0}},
    ]
    done = {
        "inputs": hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest(),
        "result": "once",
    }
    record = {"format": 1, "agent": "lab.Seed-0", "user_data": reference, "steps": {"a": done}}
    lab.project.swift.put("lab.revisions", "servers/lab.Seed-0", json.dumps(record).encode())
    lab.heat.user_data = {"Seed-0": "as made"}

    def lagging(method, arguments, send):
        return [] if method == "listing" and arguments[1:2] == ("servers/",) else send()

    lab.project = lab.project.using(swift=Intercepted(lab.project.swift, lagging))
    assert (lab.deploy(), lab.results) == (None, {"a": {"lab.Seed-0": "once"}})
    assert lab.user_data() == {"Seed-0": "as made"}


def leaving_plan(lab, **more):
    leave = lab.noting("leave", role="Member", when="leaving", **more)
    lab.write(lab.noting("join", role="Member"), leave, members=3, boot_timeout=30).deploy()
    assert lab.ran() == [f"join Member-{n}" for n in range(3)]


def test_leaving_steps_run_before_a_server_is_removed_replaced_or_undeployed(lab):
    leaving_plan(lab)
    lab.project.set(PLAN, MemberCount=2)
    assert lab.forecast(replacing=["Member-0"]) == {"leave": ["Member-0", "Member-2"], "join": ["Member-0"]}
    assert lab.deploy(replacing=["Member-0"]) is None
    assert lab.ran() == ["leave Member-0", "leave Member-2", "join Member-0"]
    lab.begin("undeploy")
    assert (lab.poll("before_stack"), lab.ran()) == (None, ["leave Member-0", "leave Member-1"])
    assert (lab.poll("after_stack"), len(agents(lab))) == (None, 2)
    lab.heat.id = None
    assert lab.poll("after_stack") is None
    assert agents(lab) == ServerRecords(lab.project.swift, PLAN).agents() == []


def test_a_dead_server_stops_its_removal_until_it_is_named(lab, clock):
    leaving_plan(lab)
    lab.project.set(PLAN, MemberCount=1)
    lab.broker.down.add("lab.Member-2")
    error = lab.deploy(lambda: clock.advance(seconds=20))
    assert (error["code"], "skip_leaving" in error["message"], lab.ran()) == ("AgentTimeout", True, [])
    assert "did you mean 'Member-2'" in lab.deploy(skip_leaving="Membr-2")["message"]
    assert (lab.deploy(skip_leaving="Member-2"), lab.ran()) == (None, ["leave Member-1"])
    assert lab.entries()["leave", "Member-2"]["reason"] == "named in skip_leaving"
    assert agents(lab) == ["Member-0"]


def test_a_server_that_left_and_then_stays_joins_again_and_none_leaves_twice(lab):
    leaving_plan(lab)
    lab.project.set(PLAN, MemberCount=1)
    lab.fail("leave", "Member-2")
    assert "Nothing was deleted" in lab.deploy()["message"]
    lab.ran()
    assert (lab.deploy()["code"], lab.ran()) == ("StepFailed", ["leave Member-2"])
    lab.project.set(PLAN, MemberCount=3)
    assert (lab.deploy(), lab.ran()) == (None, ["join Member-1", "join Member-2"])


def test_a_server_that_never_booted_does_not_block_undeploying(lab, clock):
    lab.broker.down.add("lab.Seed-0")
    lab.write(lab.noting("leave", role="Seed", when="leaving"), boot_timeout=30)
    assert lab.deploy(lambda: clock.advance(seconds=20))["code"] == "AgentTimeout"
    lab.begin("undeploy")
    assert lab.poll("before_stack", lambda: clock.advance(seconds=20)) is None
    assert lab.entries()["leave", "Seed-0"]["reason"] == "its agent has never answered"


def test_a_role_that_is_removed_leaves_by_the_deployed_revisions_steps(lab):
    leaving_plan(lab)
    roles = yaml.safe_dump(yaml.safe_load(example("cluster")["roles_data.yaml"])[:1]).encode()
    assert lab.write(files={"roles_data.yaml": roles}).deploy() is None
    assert (lab.ran(), agents(lab)) == ([f"leave Member-{n}" for n in range(3)], [])


def test_a_rebuilt_server_leaves_first_and_then_does_its_steps_again(lab):
    leaving_plan(lab)
    assert (lab.deploy(rebuilding=["Member-1"]), lab.ran()) == (None, ["leave Member-1", "join Member-1"])
    assert (lab.deploy(), lab.ran()) == (None, [])


def test_a_revision_without_steps_for_leaving_uses_the_deployed_ones(lab):
    leaving_plan(lab)
    assert lab.write(lab.noting("join", role="Member"), members=2).deploy() is None
    assert lab.ran() == ["leave Member-2"]


def founded(lab, name="one"):
    start = lab.noting("start", role="Member", servers="first", parameters={"name": name})
    start["parameters"]["me"] = "<% $.server.key %>"
    start["command"] += '; echo "cluster of $me"'
    join = lab.noting("join", role="Member", servers="others")
    return lab.write(start, {**join, "parameters": {"cluster": "<% $.steps.start[0].stdout %>"}})


def test_what_the_first_server_did_for_its_role_outlives_it(lab):
    assert (founded(lab).deploy(), lab.ran()) == (None, ["start Member-0", "join Member-1"])
    lab.heat.removed["Member"] = ["0"]
    assert (lab.forecast(), lab.deploy(), lab.ran()) == ({"join": ["Member-2"]}, None, ["join Member-2"])
    assert lab.results["start"]["lab.Member-0"]["stdout"] == "cluster of Member-0"
    assert (lab.deploy(replacing=["Member-1"]), lab.ran()) == (None, ["join Member-1"])
    assert (founded(lab, "two").deploy(), lab.ran()[0]) == (None, "start Member-1")


def test_a_first_server_that_is_replaced_joins_the_others_unless_all_are_new(lab):
    founded(lab).deploy()
    lab.ran()
    assert (lab.deploy(replacing=["Member-0"]), lab.ran()) == (None, ["join Member-0"])
    assert lab.deploy(replacing=["Member-0", "Member-1"]) is None
    assert lab.ran() == ["start Member-0", "join Member-1"]
