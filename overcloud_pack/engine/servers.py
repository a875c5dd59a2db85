"""Builds one of Mistral's servers in this process, for the sandbox."""

import importlib
from typing import Any

from oslo_log import log

MODULES = {
    "api": "mistral.api.service",
    "engine": "mistral.engine.engine_server",
    "executor": "mistral.executors.executor_server",
    "periodic": "mistral.services.periodic_server",
}


def shorten_waits(name: str) -> None:
    """Two savings for which Mistral has no option. Neither changes a result."""
    # An idle listener notices a stop only this often. The default, 5 s, would double a restart's time.
    driver: Any = importlib.import_module("oslo_messaging._drivers.amqpdriver")
    driver.ACK_REQUEUE_EVERY_SECONDS_MAX = 0.25
    if name == "api":
        # Before it validates each task, Mistral has its own fixed schema checked again: 1 s a workflow.
        validator: Any = importlib.import_module("jsonschema").Draft202012Validator
        validator.check_schema = lambda _schema: None


def load(arguments: list[str]) -> tuple[str, Any]:
    """The name and the service that mistral-server's arguments ask for."""
    importlib.import_module("mistral.cmd")  # Chooses threads over eventlet.
    config = importlib.import_module("mistral.config")
    config.CONF.register_cli_opts(config.CLI_OPTS)
    config.parse_args(arguments)
    log.setup(config.CONF, "Mistral")
    [name] = config.CONF.server
    # mistral-server gets these by importing the API. Cron triggers need them in other servers too.
    importlib.import_module("keystoneauth1.loading").register_auth_conf_options(
        config.CONF, "keystone_authtoken"
    )
    module = importlib.import_module(MODULES[name])
    importlib.import_module("mistral.rpc.base").get_transport()
    shorten_waits(name)
    return name, module.WSGIService("mistral_api") if name == "api" else module.get_oslo_service()
