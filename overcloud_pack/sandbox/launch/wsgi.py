"""Serve a WSGI module on loopback: ``MODULE PORT [ARGUMENTS FOR THE MODULE]``."""

import gc
import importlib
import os
import sys
from collections.abc import Callable
from threading import Lock
from typing import Any

from cheroot.wsgi import Server


def one_at_a_time(application: Callable[..., Any]) -> Callable[..., Any]:
    """A lock and not a single thread, so that a slow client holds up no other."""
    lock = Lock()

    def locked(environ: Any, start_response: Any) -> Any:
        with lock:
            return application(environ, start_response)

    return locked


def main() -> None:
    module, port = sys.argv[1:3]
    del sys.argv[1:3]
    gc.disable()  # Importing makes little garbage, and looking for it slows the start.
    application = importlib.import_module(module).application
    if os.environ.get("ONE_REQUEST_AT_A_TIME"):
        application = one_at_a_time(application)
    gc.freeze()
    gc.enable()
    Server(("127.0.0.1", int(port)), application, numthreads=16, request_queue_size=128).safe_start()


if __name__ == "__main__":
    main()
