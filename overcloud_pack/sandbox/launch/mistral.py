"""Run one of Mistral's servers, with mistral-server's arguments.

mistral-server forks a worker and replaces it when it dies. Here the process is the server itself,
so a signal sent to its id has the effect of a node that fails.
"""

import gc
import os
import signal
import sys
import threading
import time

from oslo_log import log

from overcloud_pack.engine import servers

# The engine sends a transaction's messages from threads that its stop() does not wait for.
ENGINE_DRAIN_SECONDS = 0.5


def main() -> None:
    gc.disable()  # Importing makes little garbage, and looking for it slows the start.
    name, server = servers.load(sys.argv[1:])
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
