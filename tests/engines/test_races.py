"""Two users with an engine each, and the cloud's Mistral, work on one plan while engines die and freeze."""

import json
import os
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, cycle, pairwise

import psutil
import pytest

from overcloud_pack.auth import heartbeats
from overcloud_pack.client import Plans
from tests.system.support.agents import wait_until
from tests.system.support.cloud import Cloud
from tests.system.support.laptops import Laptop, write_project

SECONDS = int(os.environ.get("RACE_SECONDS") or 180)


def work(laptop, plan, number, ended):
    """Returns each command's kind, its own word, and how it ended."""
    rng, done = random.Random(number), []
    for word in (f"w{number}x{turn}" for turn in count()):
        if ended.is_set():
            break
        kind = rng.choice(["edit", "edit", "deploy", "propose", "approve"])
        values = ["set", plan, f"{word}=1", f"note={word}", "--no-validate", "-m", word]
        commands = {"edit": values, "deploy": ["deploy", plan], "propose": ["deploy", plan, "--approval"]}
        if kind == "approve":
            shown = laptop("show", plan, "--format", "json", status=None)
            waiting = json.loads(shown.stdout)["deployment"]["awaiting_approval"] if shown.stdout else []
            if not waiting:
                continue
            commands[kind] = ["approve", plan, rng.choice(waiting)["deployment_id"], "--yes"]
        told = laptop(*commands[kind], status=None)
        code = re.findall(r" \[(\w+)\]$", told.stderr, re.MULTILINE)
        done.append((kind, word, "ok" if told.returncode == 0 else code[-1] if code else told.stderr[-200:]))
    return done


def disturb(laptops, ended):
    rng, faults = random.Random(0), Counter()
    for fault in cycle(["kill", "freeze", "kill", "kill", "sleep"]):
        if ended.wait(rng.uniform(6, 12)):
            break
        for engine in rng.choice(laptops).list_engines()[:1]:
            with suppress(psutil.NoSuchProcess):
                if fault == "kill":
                    engine.kill()
                else:
                    engine.suspend()
                    time.sleep(heartbeats.SECONDS + 5 if fault == "sleep" else rng.uniform(2, 12))
                    engine.resume()
                faults[fault] += 1
    return faults


@pytest.mark.parametrize("store", ["swift-replicated", "ceph"])
def test_nothing_is_lost_and_no_two_deployments_run_at_once(store, sandbox, reshape, tmp_path):
    reshape(store=store)
    plan, ended = f"race-{int(time.time())}", threading.Event()
    cloud = Laptop(sandbox, tmp_path / "cloud", engine="cloud")
    cloud("deploy", plan, "-t", write_project(tmp_path / "site", seconds=3) / "main.yaml")
    with (
        Laptop(sandbox, tmp_path / "one") as one,
        Laptop(sandbox, tmp_path / "two", "colleague") as two,
        ThreadPoolExecutor(4) as pool,
    ):
        working = [pool.submit(work, laptop, plan, n, ended) for n, laptop in enumerate((one, two, cloud))]
        faults = pool.submit(disturb, [one, two], ended)
        time.sleep(SECONDS)
        ended.set()
        done = [entry for future in working for entry in future.result()]
        print(f"{store}: faults {dict(faults.result())}")
        print(*sorted(Counter((kind, outcome) for kind, _, outcome in done).items()), sep="\n")
        wait_until(lambda: cloud("deploy", plan, status=None).returncode == 0, 120)

    cloud("verify", plan)
    handle = Plans(sandbox.client("demo"))[plan]
    reasons = Counter(revision["reason"] for revision in handle.history(500)["revisions"])
    values = {parameter["name"]: parameter["value"] for parameter in handle.parameters(only_set=True)}
    stored = [word for kind, word, outcome in done if (kind, outcome) == ("edit", "ok")]
    assert [word for word in stored if word not in values or reasons[word] != 1] == []
    assert max(reasons.values()) == 1
    assert handle.deployments.outputs()["note"] == values["note"]

    # Heat itself would take a second update in the middle of the first.
    events = Cloud(sandbox.client("demo")).heat.events.list(plan, sort_dir="asc")
    states = [event.resource_status for event in events if event.resource_name == plan]
    assert all(a.endswith("IN_PROGRESS") != b.endswith("IN_PROGRESS") for a, b in pairwise(states)), states
    records = Counter(record["outcome"] for record in handle.deployments.status(1000)["deployments"])
    print(f"{len(stored)} edits kept, {len(states) // 2} stack operations, records {dict(records)}")
    assert len(states) // 2 == records["SUCCESS"]
    assert {("edit", "ok"), ("deploy", "ok"), ("approve", "ok")} <= {(kind, end) for kind, _, end in done}
    assert "InternalError" not in {outcome for _, _, outcome in done}
