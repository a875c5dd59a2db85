"""Stock Mistral in one process, on SQLite: its API, engine, scheduler and executor."""

import functools
import importlib
import sqlite3
from collections.abc import Callable, Iterable
from importlib import resources
from pathlib import Path
from typing import Any

from oslo_config import cfg
from oslo_log import log

from overcloud_pack import config

_KEPT_MINUTES = 14 * 24 * 60
_SETTINGS: dict[str | None, dict[str, Any]] = {
    None: {
        "transport_url": "overcloud-pack://",
        "scheduler_type": "default",
        "rpc_response_timeout": 120,
        "default_log_levels": [f"{name}=WARN" for name in ("", "mistral", "workflow_trace")]
        + ["swiftclient=CRITICAL", "overcloud_pack=INFO"],
    },
    "pecan": {"auth_enable": False},
    "executor": {"type": "local"},
    # They would fire only while the process lives.
    "cron_trigger": {"enabled": False},
    # These bound how long a new engine waits before it goes on with a dead one's work.
    "scheduler": {"pickup_job_after": 1, "captured_job_timeout": 20},
    "action_heartbeat": {"check_interval": 4, "max_missed_heartbeats": 5, "first_heartbeat_timeout": 15},
    "legacy_action_provider": {"load_action_generators": False},
    "execution_expiration_policy": {"evaluation_interval": 24 * 60, "older_than": _KEPT_MINUTES},
}
# Without a Keystone of its own, Mistral takes these as given. The real login is the process's.
_CALLER = {
    "HTTP_X_AUTH_TOKEN": "local",
    "HTTP_X_USER_ID": "owner",
    "HTTP_X_PROJECT_ID": "<default-project>",
    "HTTP_X_ROLES": "member",
}


class Mistral:
    def __init__(self, database: Path, config_folder: Path, sealing_key: str) -> None:
        """The user's own settings, such as the agents' broker, are the `*.conf` files in `config_folder`."""
        importlib.import_module("mistral.cmd")  # Chooses threads over eventlet.
        from mistral import config as mistral_config

        config_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._config_folder, self._has_started, self._config_read = (
            config_folder,
            False,
            self._stamp_config(config_folder),
        )
        # With a file of its own, oslo.config does not look in /etc/mistral.
        (empty := database.with_name("empty.conf")).touch()
        mistral_config.parse_args(["--config-file", str(empty), "--config-dir", str(config_folder)])
        from mistral.api import app
        from mistral.engine import engine_server

        own: dict[str | None, dict[str, Any]] = {
            "database": {"connection": f"sqlite:///{database}"},
            config.GROUP: {"sealing_keys": [sealing_key], "lock_url": database.with_name("locks").as_uri()},
        }
        # oslo.messaging registers its options only as it is used.
        for group, registered in importlib.import_module("oslo_messaging.opts").list_opts():
            cfg.CONF.register_opts(registered if group is None else [])
        for group, options in (_SETTINGS | own).items():
            for name, value in options.items():
                cfg.CONF.set_override(name, value, group)
        log.setup(cfg.CONF, "Mistral")
        self._keep_open = _open_database(database)
        self._api, self._engine = app.setup_app(), engine_server.get_oslo_service(setup_profiler=False)
        engine = self._engine.engine
        engine.start_action = functools.partial(_start_action, engine.start_action)

    def start_or_reconfigure(self) -> None:
        """Raises `cfg.Error` if the user's settings cannot be read."""
        if (stamp := self._stamp_config(self._config_folder)) != self._config_read:
            cfg.CONF._parse_config_files()
            cfg.CONF.reload_config_files()
            self._config_read = stamp
        if not self._has_started:
            self._engine.start()
            self._has_started = True

    def answer(self, request: dict[str, Any], respond: Callable[..., Any]) -> Iterable[bytes]:
        """Mistral's own API, as a WSGI application."""
        kept = {name: value for name, value in request.items() if not name.startswith("HTTP_X_")}
        return list(self._api(kept | _CALLER, respond))

    def list_unfinished(self) -> list[dict[str, str]]:
        query = (
            "select id, workflow_name, state from workflow_executions_v2 where state in ('RUNNING', "
            "'PAUSED', 'IDLE') and root_execution_id is null"
        )
        return [
            dict(zip(("id", "workflow", "state"), row, strict=True)) for row in self._keep_open.execute(query)
        ]

    def is_working(self) -> bool:
        """A paused execution waits in the database, and needs no process."""
        return any(execution["state"] != "PAUSED" for execution in self.list_unfinished())

    @staticmethod
    def _stamp_config(folder: Path) -> list[tuple[Path, int]]:
        return [(file, file.stat().st_mtime_ns) for file in sorted(folder.glob("*.conf"))]


def _start_action(
    start_in_transaction: Callable[..., Any],
    name: str,
    inputs: dict[str, Any],
    description: str | None = None,
    namespace: str = "",
    **options: Any,
) -> Any:
    """An action whose caller waits runs outside a transaction.

    On SQLite one transaction shuts out all others: running workflows, and the action's own calls to Mistral.
    """
    from mistral.db.v2 import api
    from mistral.db.v2.sqlalchemy import models
    from mistral.engine import action_handler

    action = action_handler.build_action_by_name(name, namespace=namespace)
    action.action_desc.check_parameters(inputs)
    is_saved = options.get("save_result")
    if (is_saved and not options.get("run_sync")) or not action.action_desc.instantiate(inputs, {}).is_sync():
        return start_in_transaction(name, inputs, description, namespace=namespace, **options)
    result = action.run(inputs, options.get("target"), save=False, timeout=options.get("timeout"))
    ran = {
        "name": name,
        "description": description,
        "workflow_namespace": namespace,
        "input": inputs,
        "output": result.to_dict(),
        "state": "SUCCESS" if result.is_success() else "ERROR",
        "is_sync": True,
    }
    return api.create_action_execution(ran) if is_saved else models.ActionExecution(**ran)


def _open_database(file: Path) -> sqlite3.Connection:
    """While one connection stays open, SQLite does not fold its journal back after every transaction."""
    import sqlalchemy
    from mistral.db.sqlalchemy import base

    connection = sqlite3.connect(file, isolation_level=None, check_same_thread=False, timeout=60)
    connection.execute("pragma journal_mode = wal")

    @sqlalchemy.event.listens_for(base.get_engine(), "connect")
    def spare_the_disk(opened: sqlite3.Connection, _record: object) -> None:
        """A power cut may lose the last transactions, but damages nothing."""
        opened.execute("pragma synchronous = normal")

    if not connection.execute("pragma user_version").fetchone()[0]:
        _install_workbooks()
        connection.execute("pragma user_version = 1")
    return connection


def _install_workbooks() -> None:
    """Validation takes a minute, and the pack's tests have done it."""
    from mistral import context
    from mistral.db.v2 import api
    from mistral.services import workbooks

    api.setup_db()
    cfg.CONF.set_override("validation_mode", "disabled", "api")
    context.set_ctx(context.MistralContext(project_id=_CALLER["HTTP_X_PROJECT_ID"], is_admin=True))
    # A first start that was cut short may have left some.
    with api.transaction():
        api.delete_workbooks()
        api.delete_workflow_definitions()
    for file in resources.files("overcloud_pack.workbooks").iterdir():
        if file.name.endswith(".yaml"):
            workbooks.create_workbook_v2(file.read_text("utf-8"), scope="public", validate=False)
    context.set_ctx(None)
    cfg.CONF.clear_override("validation_mode", "api")
