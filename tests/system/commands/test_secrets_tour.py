"""Under default settings, no command or client method leaks a secret, and a reader can do nothing."""

import functools
import json
import shlex
import time
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from overcloud_pack.cli import main
from overcloud_pack.client import ClientError, Plans
from overcloud_pack.services.object_store import lease
from tests.system.other_clients.test_messages import Queue
from tests.system.support.agents import Server, wait_until
from tests.system.support.clients import (
    full_sandbox,  # noqa: F401
    reader_of,
)
from tests.system.support.cloud import Cloud
from tests.system.support.faults import Records
from tests.system.support.marked_plans import HAND_MADE
from tests.system.support.plans import PlanUnderTest, source
from tests.system.support.secrets_tour import CALLS, STOPS, Tour, all_methods

# ruff: noqa: F811

pytestmark = pytest.mark.slow

USER = "auditor"
PASSING = ("overcloud-pack.uploads", "overcloud-pack.results", "plan-exports")


def run_command(tour, stop, variables):
    stdin = stop.stdin and tour.filled(stop.stdin)
    return CliRunner().invoke(
        main, shlex.split(tour.filled(stop.line)), stdin, {**variables, "OS_CLOUD": None}
    )


def watch_methods(patch, called):
    def watched(method, name):
        @functools.wraps(method)
        def call(*arguments, **options):
            called.add(name)
            return method(*arguments, **options)

        return call

    for kind, name in all_methods():
        patch.setattr(kind, name, watched(getattr(kind, name), f"{kind.__name__}.{name}"))


def executions_of(sandbox, cloud, since):
    """Every row that Mistral has of the project's executions."""
    sql = "select row_to_json(t) from {}_executions_v2 t where project_id = %s and created_at >= %s"
    tables = ("workflow", "task", "action")
    return [
        row
        for table in tables
        for (row,) in Records(sandbox).query(sql.format(table), cloud.project_id, since)
    ]


def state_of(cloud):
    containers = [entry["name"] for entry in cloud.swift.get_account(full_listing=True)[1]]
    objects = {name: cloud.swift.get_container(name, full_listing=True)[1] for name in containers}
    stacks = [(stack.id, stack.stack_status, stack.updated_time) for stack in cloud.heat.stacks.list()]
    return objects, sorted(stacks)


def list_heartbeats(objects):
    return {entry["name"] for entry in objects.get(lease.CONTAINER, ()) if entry["name"].startswith("alive/")}


def as_member(tour, cloud, variables):
    """What was printed or returned, by its command, and the stops that ended otherwise than they should."""
    said, failures, revealed = {}, [], ""
    for number, stop in enumerate(STOPS):
        began = time.monotonic()
        done = run_command(tour, stop, variables)
        print(f"{time.monotonic() - began:4.1f} s  {done.exit_code}  {stop.line}", flush=True)
        if done.exit_code != stop.status:
            failures.append((stop.line, done.output[-1500:], done.exception))
        said[f"{number}: {stop.line}"] = done.stderr if stop.reveals else done.output
        revealed += done.stdout * stop.reveals
    for name, call in CALLS.items():
        said[name] = json.dumps(call(tour, Plans(cloud.client)))
    return said, failures, revealed


def as_reader(tour, reader):
    """What was printed, returned or listed, and the commands and methods that succeeded."""
    said, succeeded = {}, []
    for stop in dict.fromkeys(STOPS):
        done = run_command(tour, stop, reader.variables)
        said[stop.line] = done.output
        succeeded += [stop.line] * (done.exit_code != 1 or not isinstance(done.exception, SystemExit))
    for name, call in CALLS.items():
        try:
            said[name] = json.dumps(call(tour, Plans(reader.cloud.client)))
            succeeded.append(name)
        except ClientError as error:
            said[name] = str(error)
    return said, succeeded


def take_tour(sandbox, folder, with_reader):
    cloud, tour, called = Cloud(sandbox.client(USER)), Tour(folder), set()
    ((since,),) = Records(sandbox).query("select date_trunc('second', now() at time zone 'utc')")
    logs = {
        process.log: process.log.stat().st_size
        for name, process in sandbox.status().items()
        if "mistral" in name
    }
    tour.source_url = source(cloud, tour.files)
    PlanUnderTest(cloud, f"{tour.plan}-adopted").make_stack_by_hand(HAND_MADE, Phrase=tour.markers["hidden"])
    server = Server(sandbox, f"{tour.plan}.Seed-0", USER).boot()
    found = SimpleNamespace(tour=tour, cloud=cloud, called=called)
    stale = state_of(cloud)[0]
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            watch_methods(patch, called)
            # A read deletes its execution, which others could list until then.
            patch.setattr("mistralclient.api.v2.executions.ExecutionManager.delete", lambda *_, **__: None)
            found.said, found.failures, found.revealed = as_member(tour, cloud, sandbox.environment(USER))
            # The engine removes an execution's heartbeat a little after its end.
            wait_until(lambda: list_heartbeats(state_of(cloud)[0]) <= list_heartbeats(stale))
            found.before = state_of(cloud)
            found.left = [
                entry["name"]
                for name in PASSING
                for entry in found.before[0].get(name, ())
                if entry["bytes"] and entry not in stale.get(name, ())
            ]
            if with_reader:
                with reader_of(sandbox, cloud.project_id) as reader:
                    found.told_reader, found.done_by_reader = as_reader(tour, reader)
                found.after = state_of(cloud)
        found.secrets = {
            **tour.markers,
            "generated": PlanUnderTest(cloud, tour.plan).data()["passwords"]["NovaPassword"],
        }
    finally:
        for name in Plans(cloud.client).names():
            cloud.wait(cloud.start("tripleo.deployment.v1.undeploy_plan", container=name))
            Plans(cloud.client)[name].delete()
        server.remove()
    found.rows = executions_of(sandbox, cloud, since)
    found.logs = {log.name: log.read_bytes()[start:].decode(errors="replace") for log, start in logs.items()}
    return found


def leaks(found, texts):
    """Each kind of secret with a place that holds it. A link that needs no login counts as one."""
    secrets = {**found.secrets, "link": "temp_url_sig"}
    return {(kind, place) for place, text in texts for kind, secret in secrets.items() if secret in text}


@pytest.fixture(scope="module")
def found(sandbox, tmp_path_factory):
    return take_tour(sandbox, tmp_path_factory.mktemp("tour"), with_reader=True)


def test_every_stop_ends_as_it_should_and_every_method_is_called(found):
    assert found.failures == []
    assert {f"{kind.__name__}.{name}" for kind, name in all_methods()} - found.called == set()
    assert all(found.secrets[kind] in found.revealed for kind in ("piped", "hidden", "in_url"))


def test_no_secret_is_in_mistrals_database_or_logs(found):
    assert len(found.rows) > len(STOPS)
    assert leaks(found, ((row["name"], json.dumps(row)) for row in found.rows)) == set()
    assert "Starting workflow [name=tripleo.parameters.v1.update" in "".join(found.logs.values())
    assert leaks(found, found.logs.items()) == set()


def test_no_secret_is_on_the_terminal_in_a_pulled_folder_or_left_on_its_way(found):
    assert leaks(found, found.said.items()) == set()
    files = found.tour.written_files()
    assert sum(path.endswith("files/login.sh") for path in files) == 2
    assert leaks(found, files.items()) == set()
    assert found.left == []


def test_a_reader_learns_no_secret_and_changes_nothing(found):
    assert leaks(found, found.told_reader.items()) == set()
    # It reads only the user's own folder, and needs no login.
    assert found.done_by_reader == ["validate site --set ApiKey={flag}"]
    assert found.after == found.before


@pytest.mark.clients
def test_no_secret_is_posted_to_zaqar(full_sandbox, tmp_path):
    found = take_tour(full_sandbox, tmp_path, with_reader=False)
    bodies = Queue(found.cloud, "tripleo").bodies()
    assert found.failures == []
    assert len(bodies) > len(STOPS) / 2
    assert leaks(found, ((body["type"], json.dumps(body)) for body in bodies)) == set()
