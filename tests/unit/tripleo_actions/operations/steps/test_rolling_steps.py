"""Groups, batches and failures."""

import random
import time

import pytest

from tests.support.servers import PLAN, lab  # noqa: F401
from tests.support.swift import Intercepted, failing_at
from tripleo_actions.configure import batches

# ruff: noqa: F811


def release(lab, version=1, **more):
    steps = [lab.noting("drain"), lab.noting("install", parameters={"version": version}), lab.noting("check")]
    return {"name": "release", "role": "Member", "batch": [1, "50%"], "steps": steps, **more}


def through(*batches, steps=("drain", "install", "check")):
    return [f"{step} Member-{index}" for batch in batches for step in steps for index in batch]


@pytest.mark.parametrize(
    ("due", "sizes", "expected"),
    [(8, [1, "25%"], [1, 2, 2, 2, 1]), (3, ["10%"], [1, 1, 1]), (8, [], [8]), (3, [5], [3]), (0, [1], [])],
)
def test_batch_sizes(due, sizes, expected):
    assert [len(item) for item in batches.cut("x" * due, sizes, 8)] == expected


def test_a_batch_goes_through_the_whole_group_before_the_next_and_only_when_something_changed(lab):
    assert lab.write(release(lab), members=4).deploy() is None
    assert lab.ran() == through([0], [1, 2], [3])
    assert (lab.forecast(), lab.deploy(), lab.ran()) == ({}, None, [])
    assert {(entry["state"], entry["reason"]) for entry in lab.entries().values()} == {
        ("skipped", "unchanged")
    }
    assert lab.write(release(lab, version=2)).forecast()["drain"] == [f"Member-{n}" for n in range(4)]
    assert (lab.deploy(), lab.ran()) == (None, through([0], [1, 2], [3]))


def test_a_failure_finishes_its_batch_stops_the_rest_and_the_next_run_goes_on_from_there(lab):
    lab.write(release(lab), lab.noting("later", role="Seed"), members=4).fail("install", "Member-1")
    error = lab.deploy()
    assert lab.ran() == [*through([0]), *through([1, 2], steps=["drain", "install"]), "check Member-2"]
    assert error["code"] == "StepFailed"
    assert error["message"].startswith(
        "Step install failed on server lab.Member-1: exit code 3. Its stdout: said"
    )
    assert (error["details"]["exit_code"], error["details"]["stderr"]) == (3, "broke")
    entries = lab.entries()
    assert [entries["install", f"Member-{n}"]["state"] for n in range(4)] == [
        "done",
        "failed",
        "done",
        "skipped",
    ]
    assert entries["install", "Member-1"]["stdout"] == "said"
    lab.fail("install", "Member-1", False)
    assert (lab.deploy(), lab.ran()) == (None, [*through([1], [3]), "later Seed-0"])


def test_going_back_after_a_bad_release_takes_only_the_touched_server_through_the_group(lab):
    lab.write(release(lab), members=3).deploy()
    lab.write(release(lab, version=2)).fail("drain", "Member-0")
    assert lab.deploy()
    lab.fail("drain", "Member-0", False)
    lab.ran()
    assert (lab.write(release(lab)).deploy(), lab.ran()) == (None, through([0]))


def test_allowed_failures_count_over_all_batches_and_a_failed_server_does_nothing_more(lab):
    lab.write(
        lab.noting("a", role="Member", batch=1, max_failures=1), lab.noting("b", role="Member"), members=4
    )
    lab.fail("a", "Member-0")
    error = lab.deploy()
    assert lab.ran() == [*through([0, 1, 2, 3], steps="a"), *through([1, 2, 3], steps="b")]
    assert [problem["field"] for problem in error["problems"]] == ["lab.Member-0"]
    lab.write(lab.noting("a", role="Member", batch=1, max_failures="25%", when="always")).fail(
        "a", "Member-2"
    )
    assert len(lab.deploy()["problems"]) == 2
    assert lab.ran() == through([0, 1, 2], steps="a")


def test_without_a_batch_a_failure_reaches_no_further_server(lab):
    lab.write(lab.noting("a", role="Member", concurrency=2), members=6).fail("a", "Member-0")
    assert (lab.deploy()["code"], lab.ran()) == ("StepFailed", through([0, 1], steps="a"))


def test_by_default_new_servers_go_together_and_configured_ones_one_first(lab):
    lab.write(release(lab, batch=None), members=8).deploy()
    assert lab.ran() == through(range(8))
    assert lab.write(release(lab, version=2, batch=None), members=10).deploy() is None
    assert lab.ran() == through([8, 9], [0], [1, 2], [3, 4], [5, 6], [7])
    lab.write(release(lab, version=3, batch=None)).fail("install", "Member-0")
    assert (lab.deploy()["code"], lab.ran()) == ("StepFailed", through([0], steps=["drain", "install"]))


def test_servers_that_a_failure_holds_in_mid_group_are_named_and_go_first(lab):
    lab.write(release(lab, batch=[1, 2], concurrency=1), members=4).deploy()
    lab.write(release(lab, version=2, batch=[1, 2], concurrency=1)).fail("install", "Member-1")
    assert "Member-2 stopped in the middle of release" in lab.deploy()["message"]
    assert lab.ran()[-3:] == ["drain Member-1", "drain Member-2", "install Member-1"]
    lab.fail("install", "Member-1", False)
    assert (lab.write(release(lab, batch=1)).deploy(), lab.ran()) == (None, through([1], [2], [0]))


def test_a_dead_server_is_one_failure_within_a_minute_and_a_flag_passes_over_it(lab, clock):
    def deploy(version, limit=0, **choices):
        step = lab.noting("a", role="Member", batch=1, max_failures=limit, parameters={"version": version})
        began = time.time()
        error = lab.write(step, members=3).deploy(lambda: clock.advance(seconds=2), **choices)
        return error, lab.ran(), time.time() - began

    deploy(1)
    lab.broker.down.add("lab.Member-1")
    error, ran, seconds = deploy(2)
    assert (error["code"], ran, seconds < 60) == ("AgentTimeout", [], True)
    assert "--skip-server Member-1" in error["message"]
    error, ran, _ = deploy(2, limit=1)
    assert ([problem["field"] for problem in error["problems"]], ran) == (
        ["lab.Member-1"],
        through([0, 2], steps="a"),
    )
    assert lab.entries()["a", "Member-1"]["state"] == "failed"
    assert "did you mean 'Member-1'" in deploy(3, skip_servers="member-1")[0]["message"]
    error, ran, seconds = deploy(3, skip_servers="Member-1")
    assert (error, ran, seconds < 30) == (None, through([0, 2], steps="a"), True)
    assert "not configured on Member-1" in lab.message
    lab.broker.wake("lab.Member-1")
    assert deploy(3)[:2] == (None, ["a Member-1"])


def test_a_dead_server_that_has_nothing_to_do_blocks_nothing(lab, clock):
    lab.write(lab.noting("a", role="Member"), lab.noting("b", role="Seed")).deploy()
    lab.broker.down.add("lab.Member-1")
    lab.ran()
    lab.write(lab.noting("a", role="Member"), lab.noting("b", role="Seed", parameters={"version": 2}))
    assert (lab.deploy(lambda: clock.advance(seconds=20)), lab.ran()) == (None, ["b Seed-0"])
    assert "Member-1, whose agent does not answer" in lab.message


def test_a_failed_servers_place_among_the_results_is_not_taken_by_another(lab):
    first = {**lab.noting("a", role="Member", max_failures=1)}
    later = {"name": "b", "role": "Seed", "command": 'echo "$codes"'}
    lab.write(first, {**later, "parameters": {"codes": "<% $.steps.a.select($?.exit_code) %>"}})
    lab.fail("a", "Member-0")
    assert (lab.deploy()["code"], lab.results["b"]["lab.Seed-0"]["json"]) == ("StepFailed", [None, 0])


def test_writes_grow_with_servers_times_steps_and_output_stays_out_of_the_records(lab):
    def written(servers, version):
        sizes = []

        def count(method, arguments, send):
            if method == "put" and arguments[1].startswith(("runs/", "results/", "servers/")):
                sizes.append(len(arguments[2]))
            return send()

        steps = [{"name": f"s{n}", "command": "seq 1200", "parameters": {"v": version}} for n in range(4)]
        lab.write({"name": "all", "role": "Member", "batch": 1, "steps": steps}, members=servers)
        swift, lab.project = lab.project.swift, lab.project.using(swift=Intercepted(lab.project.swift, count))
        assert lab.deploy() is None
        lab.project = lab.project.using(swift=swift)
        return sum(sizes)

    fewer = written(12, 1)
    assert written(25, 2) < 2.3 * fewer
    assert lab.results["s3"]["lab.Member-20"]["stdout"].endswith("1200")
    assert lab.entries()["s0", "Member-0"]["stdout"].endswith("1200")
    assert rb"\n1199" not in lab.project.swift.get("lab.revisions", "servers/all").content


def test_retries_wait_for_the_delay_and_end(lab, clock):
    lab.write(lab.noting("check", role="Seed", retries=2, delay=30)).fail("check", "Seed-0")
    assert lab.until_steps() is None
    for _ in range(6):
        lab.slice("advance")
    assert lab.ran() == ["check Seed-0"]
    assert lab.poll("advance", lambda: clock.advance(seconds=20))["code"] == "StepFailed"
    assert lab.ran() == ["check Seed-0"] * 2

    def heal():
        clock.advance(seconds=20)
        if lab.log.read_text():
            (lab.folder / "check.Seed-0").unlink(missing_ok=True)

    assert lab.deploy(heal) is None
    assert (lab.entries()["check", "Seed-0"]["tries"], lab.ran()) == (2, ["check Seed-0"] * 2)


def test_after_a_cancel_nothing_starts_and_what_finishes_later_is_recorded(lab, clock):
    lab.write(lab.noting("a", role="Member", concurrency=2), members=3).until_steps()
    lab.broker.busy.add("lab.Member-0")
    for _ in range(2):
        lab.slice("advance")
    lab.cancel()
    assert lab.slice("advance")[1]["code"] == "DeploymentCancelled"
    assert lab.entries()["a", "Member-0"]["state"] == "running"
    lab.broker.wake("lab.Member-0")
    assert sorted(lab.ran()) == ["a Member-0", "a Member-1"]
    assert lab.forecast() == {"a": ["Member-2"]}
    assert [entry["state"] for entry in lab.entries().values()] == ["done", "done", "skipped"]
    assert (lab.deploy(), lab.ran()) == (None, ["a Member-2"])


def test_a_server_that_comes_back_after_a_cancel_does_not_start_its_step(lab, clock):
    lab.write(lab.noting("a", role="Member", batch=1)).until_steps()
    for _ in range(2):
        lab.slice("advance")
    lab.broker.down.add("lab.Member-1")
    lab.slice("advance")
    assert lab.entries()["a", "Member-1"]["state"] == "running"
    lab.cancel()
    clock.advance(seconds=6)
    lab.broker.wake("lab.Member-1")
    assert lab.ran() == ["a Member-0"]


def test_a_group_that_was_cancelled_half_way_is_gone_through_again(lab):
    lab.write(release(lab), members=1).deploy()
    lab.write(release(lab, version=2)).until_steps()
    lab.ran()
    while "install" not in lab.log.read_text():
        lab.slice("advance")
    lab.cancel()
    assert lab.ran() == through([0], steps=["drain", "install"])
    assert (lab.deploy(), lab.ran()) == (None, through([0]))


def test_a_step_has_one_deadline_through_an_outage_of_the_broker(lab, clock):
    lab.write(lab.noting("a", role="Seed", agent_timeout=100)).until_steps()
    lab.broker.busy.add("lab.Seed-0")
    for _ in range(3):
        lab.slice("advance")
    lab.broker.unreachable = True
    clock.advance(seconds=99)
    assert lab.slice("advance")[0]["done"] is False
    clock.advance(seconds=2)
    assert lab.slice("advance")[1]["details"]["cause"] == "AgentTimeout"
    lab.broker.wake("lab.Seed-0")
    assert lab.ran() == []


@pytest.mark.parametrize("seed", range(2))
def test_whatever_is_lost_no_step_runs_twice_and_no_batch_starts_after_a_failure(lab, clock, seed):
    """Executors die at any request to Swift, and the broker loses replies."""
    lab.write(release(lab), members=4).fail("check", "Member-2")
    assert lab.until_steps() is None
    chance = random.Random(seed)
    for _ in range(400):
        swift = failing_at(lab.project.swift, chance.randrange(5, 45), chance.random() < 0.5)
        action = "tripleo.configuration.advance"
        _, error = lab.project.using(swift=swift).attempt(action, container=PLAN, deployment_id=lab.id)
        if error and not error["retryable"]:
            break
        if chance.random() < 0.3:
            for queue in lab.broker.queues.values():
                queue.clear()
        clock.advance(seconds=11)
    assert error["message"].startswith("Step check failed on server lab.Member-2")
    ran = lab.ran()
    assert sorted(ran) == sorted(through([0], [1, 2]))
    assert [line.split()[0] for line in ran] == [line.split()[0] for line in through([0], [1, 2])]
