"""Run one of Mistral's servers, with mistral-server's arguments.

mistral-server forks a worker and replaces it when it dies. Here the process is the server itself,
so a signal sent to its id has the effect of a node that fails.
"""

import gc
import importlib
import os
import signal
import sys
import threading
import time
from typing import Any

from oslo_log import log

MODULES = {
    "api": "mistral.api.service",
    "engine": "mistral.engine.engine_server",
    "executor": "mistral.executors.executor_server",
    "periodic": "mistral.services.periodic_server",
}
# The engine sends a transaction's messages from threads that its stop() does not wait for.
ENGINE_DRAIN_SECONDS = 0.5


def shorten_waits(name: str) -> None:
    """Two savings for which Mistral has no option. Neither changes a result."""
    # An idle listener notices a stop only this often. The default, 5 s, would double a restart's time.
    driver: Any = importlib.import_module("oslo_messaging._drivers.amqpdriver")
    driver.ACK_REQUEUE_EVERY_SECONDS_MAX = 0.25
    if name == "api":
        # Before it validates each task, Mistral has its own fixed schema checked again: 1 s a workflow.
        validator: Any = importlib.import_module("jsonschema").Draft202012Validator
        validator.check_schema = lambda _schema: None


def load() -> tuple[str, Any]:
    importlib.import_module("mistral.cmd")  # Chooses threads over eventlet.
    config = importlib.import_module("mistral.config")
    config.CONF.register_cli_opts(config.CLI_OPTS)
    config.parse_args(sys.argv[1:])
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


def main() -> None:
    gc.disable()  # Importing makes little garbage, and looking for it slows the start.
    name, server = load()
    gc.freeze()
    gc.enable()
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    server.start()
    while not stopping.wait(1):
        pass
    if name in ("engine", "executor"):
        server.stop(graceful=True)
    if name == "engine":
        time.sleep(ENGINE_DRAIN_SECONDS)


if __name__ == "__main__":
    try:
        main()
    except Exception:
        log.getLogger(__name__).exception("The server failed.")
        os._exit(1)
    os._exit(0)  # Mistral's timer threads would hold up an ordinary exit.
