"""The seam that other tests rely on."""

from datetime import datetime, timedelta


def test_a_repeated_task_is_known_by_its_key(memory):
    memory.create("lab")
    task = memory.using(task="once")
    assert [task.set("lab", Step=1)["revision"], task.set("lab", Step=1)["changed"]] == [2, True]
    assert memory.set("lab", Step=1)["changed"] is False


def test_revisions_take_their_time_and_user_from_the_test(memory, clock):
    memory.create("lab")
    clock.advance(days=2)
    memory.using(user_name="colleague").set("lab", Step=1)
    new, old = memory.run("tripleo.revisions.history", container="lab")["revisions"]
    assert datetime.fromisoformat(new["created_at"]) - datetime.fromisoformat(old["created_at"]) == timedelta(
        2
    )
    assert (new["user"], old["user"]) == ("colleague", "demo")
    assert b"Step: 1" in memory.export("lab")["plan-environment.yaml"]
