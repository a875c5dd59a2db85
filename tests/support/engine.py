"""Mistral's own tables and scheduler in the test's process, on SQLite. No job runs unless a test runs it."""

import contextlib
import uuid
from datetime import datetime, timezone

import pytest
import sqlalchemy
from cryptography.fernet import Fernet
from oslo_config import cfg
from oslo_utils import importutils

from overcloud_pack.config import GROUP


class Engine:
    def __init__(self):
        from mistral import context
        from mistral.db.v2 import api

        self.api, self._context = api, context

    @contextlib.contextmanager
    def transaction(self, **caller):
        """By default as a user with a token."""
        own = {"auth_token": "the-token", "user_id": "ann", "project_id": "shop"}
        self._context.set_ctx(self._context.MistralContext(**{**own, **caller}))
        try:
            with self.api.transaction():
                yield
        finally:
            self._context.set_ctx(None)

    def execution(self, state="RUNNING"):
        with self.transaction():
            values = {"id": str(uuid.uuid4()), "name": "flow", "state": state, "context": {}}
            return self.api.create_workflow_execution(values).id

    def set_state(self, execution_id, state):
        with self.transaction():
            self.api.update_workflow_execution(execution_id, {"state": state})

    def task(self, execution_id, state="RUNNING", **spec):
        with self.transaction():
            values = {"workflow_execution_id": execution_id, "name": "poll", "type": "ACTION"}
            return self.api.create_task_execution({**values, "state": state, "spec": spec}).id

    def add_try(self, task_id, state="SUCCESS", result=None, **values):
        with self.transaction():
            values = {"task_execution_id": task_id, "state": state, "output": {"result": result}, **values}
            return self.api.create_action_execution({"name": "poll", **values}).id

    def jobs(self):
        with self.transaction():
            return self.api.get_scheduled_jobs()

    def run_next_job(self, clock):
        """Skip to the time of the next job and run it as the scheduler would. Return the seconds skipped."""
        job = min(self.jobs(), key=lambda job: job.execute_at)
        wait = max(
            (job.execute_at.replace(tzinfo=timezone.utc) - datetime.now(timezone.utc)).total_seconds(), 0
        )
        clock.advance(seconds=wait)
        self._context.set_ctx(self._context.MistralContext.from_dict(job.auth_ctx))
        importutils.import_class(job.func_name)(**job.func_args)
        self.api.delete_scheduled_job(job.id)
        self._context.set_ctx(None)
        return wait

    @contextlib.contextmanager
    def counted_queries(self):
        from mistral.db.sqlalchemy import base

        queries = []
        listener = (base.get_engine(), "before_cursor_execute", lambda *given: queries.append(given[2]))
        sqlalchemy.event.listen(*listener)
        try:
            yield queries
        finally:
            sqlalchemy.event.remove(*listener)


@pytest.fixture
def engine(monkeypatch, tmp_path_factory):
    from mistral.db.v2 import api
    from mistral.scheduler import base, default_scheduler

    overrides = {
        ("connection", "database"): f"sqlite:///{tmp_path_factory.getbasetemp()}/mistral.sqlite",
        ("sqlite_synchronous", "database"): False,
        ("sealing_keys", GROUP): [Fernet.generate_key().decode()],
    }
    for (name, group), value in overrides.items():
        cfg.CONF.set_override(name, value, group)
    scheduler = default_scheduler.DefaultScheduler(cfg.CONF.scheduler)
    monkeypatch.setattr(scheduler, "_schedule_in_memory", lambda *given: None)
    monkeypatch.setattr(base, "get_system_scheduler", lambda: scheduler)
    api.setup_db()
    yield Engine()
    api.delete_scheduled_jobs()
    for name, group in overrides:
        cfg.CONF.clear_override(name, group)
