"""Ways to break the sandbox's own processes, and to see what Mistral made of it."""

import contextlib
import os
import signal
import time
import uuid

import psutil
import pytest
import sqlalchemy
import tenacity
from keystoneauth1 import exceptions

from tests.system.support.agents import python_plan, wait_until
from tests.system.support.sandbox_checks import mistral_settings

LOST_ACTION = "Heartbeat wasn't received"


@pytest.fixture(scope="module")
def ha(sandbox):
    """The sandbox with two APIs and two nodes."""
    former = sandbox.shape
    sandbox.up(former.changed(nodes={1, 2}, extras=()))
    yield sandbox
    sandbox.up(former)


def processes(sandbox, prefix):
    return [name for name in sandbox.status() if name.startswith(prefix)]


def kill(sandbox, name):
    """With its children, since a stock mistral-server works in one."""
    os.killpg(sandbox.pid(name), signal.SIGKILL)


@contextlib.contextmanager
def paused(sandbox, *names):
    pids = [sandbox.pid(name) for name in names]
    for pid in pids:
        os.killpg(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGCONT)


@contextlib.contextmanager
def stopped(sandbox, *names):
    sandbox.stop(*names)
    try:
        yield
    finally:
        sandbox.restart(*names)


@contextlib.contextmanager
def configured(sandbox, names, settings):
    try:
        sandbox.restart(*names, settings=settings)
        yield
    finally:
        sandbox.restart(*names)


def start_once(cloud, workflow, /, execution_id=None, **inputs):
    """Start a workflow under an id of our own, so that a request that got no answer can be sent again."""
    body = {"id": execution_id or str(uuid.uuid4()), "workflow_name": workflow, "input": inputs}
    url = f"{cloud.client.endpoint('workflowv2')}/executions"
    unanswered = tenacity.retry_if_exception_type((exceptions.ConnectionError, exceptions.HttpServerError))
    retrying = tenacity.Retrying(
        retry=unanswered, wait=tenacity.wait_fixed(1), stop=tenacity.stop_after_delay(120), reraise=True
    )
    retrying(cloud.session.post, url, json=body, timeout=10)
    return cloud.client.get(body["id"])


def noting_plan(file, line, seconds=0.3):
    """An execution plan that adds a line to a file each time it runs."""
    body = (
        "import time\n"
        "with open(args.file, 'a') as notes: notes.write(args.line + '\\n')\n"
        "time.sleep(args.seconds)\n"
        "return args.line"
    )
    return python_plan(body, file=str(file), line=line, seconds=seconds)


def stack_operations(cloud, name):
    """How many creations and updates Heat has begun on the stack."""
    events = cloud.heat.events.list(name, resource_name=None)
    return sum(
        event.resource_name == name and event.resource_status.endswith("_IN_PROGRESS") for event in events
    )


class Records:
    """Mistral's database. It answers while the API or Keystone is down."""

    def __init__(self, sandbox):
        self._settings = mistral_settings(sandbox)

    def query(self, sql, *values, url=None):
        ours = sqlalchemy.make_url(self._settings["database"]["connection"])
        url = sqlalchemy.make_url(url or ours).set(drivername=ours.drivername)
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as link:
            result = link.exec_driver_sql(sql, [values])
            return [tuple(row) for row in result] if result.returns_rows else result.rowcount

    def running(self, ids):
        sql = "select id from workflow_executions_v2 where id in %s and state = 'RUNNING'"
        return [found for (found,) in self.query(sql, ("", *ids))]

    def tries(self, execution):
        """The state and the output of each action, sub-workflows included."""
        sql = """
            select a.state, a.output from action_executions_v2 a
            join task_executions_v2 t on t.id = a.task_execution_id
            join workflow_executions_v2 w on w.id = t.workflow_execution_id
            where %s in (w.id, w.root_execution_id) order by a.created_at"""
        return self.query(sql, execution.id)

    def failed_with(self, execution, text):
        return any(state == "ERROR" and text in output for state, output in self.tries(execution))

    def await_action(self, execution):
        wait_until(lambda: any(state == "RUNNING" for state, _ in self.tries(execution)))
        time.sleep(0.5)  # For the message to reach an executor.

    def seconds(self, execution):
        sql = "select created_at, updated_at from workflow_executions_v2 where id = %s"
        ((created, updated),) = self.query(sql, execution.id)
        return int((updated - created).total_seconds())

    def lock_holders(self):
        url = self._settings["overcloud_pack"]["lock_url"]
        if url.startswith("mysql"):
            sql = "select owner_thread_id from performance_schema.metadata_locks where object_type = %s"
            return [thread for (thread,) in self.query(sql, "USER LEVEL LOCK", url=url)]
        return [pid for (pid,) in self.query("select pid from pg_locks where locktype = 'advisory'")]

    def executor_with_lock(self, sandbox):
        sql = "select client_port from pg_stat_activity where pid = any(%s)"
        ((port,),) = self.query(sql, self.lock_holders(), url=self._settings["overcloud_pack"]["lock_url"])
        return next(
            name
            for name in processes(sandbox, "mistral-executor")
            if any(
                connection.laddr.port == port
                for connection in psutil.Process(sandbox.pid(name)).net_connections()
            )
        )

    def cut_lock_connection(self, pid):
        self.query("select pg_terminate_backend(%s)", pid, url=self._settings["overcloud_pack"]["lock_url"])
