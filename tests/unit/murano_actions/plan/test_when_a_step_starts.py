"""A step starts only while its sender may send it, and a dead server is told from a busy one."""

import pytest

from overcloud_pack.agent_interface.agent_work import SILENT_SECONDS, Lines, Probe
from overcloud_pack.agent_interface.fleet import START_SECONDS, open_fleet
from tests.support.fleet import command, servers  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def test_a_frozen_server_does_not_start_a_step_after_a_cancel(servers, clock, log):
    servers.broker.busy.add("web")
    run = servers.start(command(f"echo ran >>{log}"))
    run.slice()
    run.allowed = False
    clock.advance(seconds=START_SECONDS + 1)
    servers.broker.wake("web")
    open_fleet(servers.project.cloud).collect_late([("web", run.saved["web"])])
    assert (log.read_text(), run.slice().state) == ("", "running")


def test_without_a_cancel_it_runs_once_when_the_server_thaws(servers, clock, log):
    servers.broker.busy.add("web")
    run = servers.start(command(f"echo ran >>{log}"))
    for _ in range(4):
        run.slice()
        clock.advance(seconds=11)
    servers.broker.wake("web")
    assert (run.finish().state, log.read_text()) == ("done", "ran\n")


def test_an_executor_that_stalls_in_its_write_sends_nothing_after_a_cancel(servers, log):
    run = servers.start(command(f"echo ran >>{log}"))
    run.slice(while_saving=lambda: setattr(run, "allowed", False))
    assert servers.broker.sent == []


def test_a_step_that_is_held_up_on_its_way_does_not_follow_a_newer_one(servers, clock, log, monkeypatch):
    held = []
    with monkeypatch.context() as patch:
        patch.setattr(servers.broker, "offer", lambda *message: held.append(message))
        servers.start(command(f"echo 2 >>{log}")).slice()
    clock.advance(seconds=1)
    servers.run(command(f"echo 3 >>{log}"))
    servers.broker.offer(*held[0])
    assert log.read_text() == "3\n"


@pytest.mark.parametrize("ahead", [-7200, -30, 30, 7200])
def test_a_server_with_a_wrong_clock_runs_its_steps(servers, log, ahead):
    servers.run(command("true"))
    servers.broker.clocks["web"] = ahead
    assert servers.run(command(f"echo ran >>{log}"), timeout=20).state == "done"
    assert log.read_text() == "ran\n"


def test_a_step_that_may_have_run_is_never_said_not_to_have(servers, clock):
    servers.broker.busy.add("web")
    run = servers.start(command("true"), timeout=30)
    run.slice()
    servers.broker.down.add("web")
    clock.advance(seconds=60)
    assert run.finish().error["details"]["outcome"] == "unknown"


def test_nothing_is_sent_to_an_agent_that_is_away(servers, clock):
    servers.broker.down.add("web")
    run = servers.start(command("true"), timeout=30)
    run.slice()
    clock.advance(seconds=30)
    assert (run.finish().error["details"]["outcome"], servers.broker.sent) == ("never_connected", [])


@pytest.mark.parametrize("work", [Probe(), command("true", ["web", "db", "lb"])])
def test_a_dead_agent_that_has_answered_before_is_one_failure(servers, clock, work):
    servers.broker.down |= {"web", "db"}
    run = servers.start(work, ["web", "db", "lb"], known_agents=["web", "lb"])
    for _ in range(12):
        run.slice()
        clock.advance(seconds=5)
    assert [attempt.state for attempt in run.saved.values()] == ["failed", "running", "done"]
    assert "no sign of life" in run.saved["web"].error["message"]


def test_a_server_lives_for_as_long_as_it_sends_pulses(servers, clock):
    servers.broker.busy.add("web")
    run = servers.start(command("true"), known_agents=["web"])
    call_id = run.slice().call_id
    servers.broker.down.add("web")
    for number in range(30):
        clock.advance(seconds=10)
        servers.broker.pulse("web", call_id, stdout={"first": number, "lines": ["on"]})
        servers.broker.pulse("web", "another call", stdout={"first": 0, "lines": ["not ours"]})
        servers.broker.pulse("web", call_id, stdout="nonsense")
        assert run.slice().is_open
    assert run.output == [Lines("stdout", number, ["on"]) for number in range(30)]
    clock.advance(seconds=SILENT_SECONDS)
    assert run.slice().error["details"]["outcome"] == "unknown"


@pytest.mark.parametrize("job", [{"reboots": True}, {"on_restart": "rerun"}])
def test_a_step_that_expects_a_restart_has_its_whole_timeout(servers, clock, job):
    servers.broker.busy.add("web")
    run = servers.start(command("true"), known_agents=["web"], **job)
    run.slice()
    servers.broker.down.add("web")
    clock.advance(minutes=10)
    assert run.slice().is_open


def test_an_outage_of_the_broker_is_not_a_servers_death(servers, clock):
    servers.broker.busy.add("web")
    run = servers.start(command("true"), known_agents=["web"])
    run.slice()
    servers.broker.down.add("web")
    for unreachable in (True, True, False):
        servers.broker.unreachable = unreachable
        clock.advance(seconds=60)
        assert run.slice().is_open


def test_no_further_server_starts_after_too_many_failures(servers):
    agents = ["web", "db", "lb"]
    run = servers.start(command("false", agents), agents, concurrency=1, max_failures=1)
    for _ in range(8):
        run.slice()
    assert [attempt.state for attempt in run.saved.values()] == ["failed", "failed", "waiting"]


def test_the_fleet_tells_who_is_connected_and_what_they_were_given(servers):
    fleet = open_fleet(servers.project.cloud)
    servers.broker.down.add("db")
    assert fleet.connected(["web", "db", "stranger"]) == {"web"}
    assert fleet.stored_user_data(["web", "stranger"]) == fleet.provision(["web"])
