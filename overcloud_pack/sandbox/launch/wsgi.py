"""Serve a WSGI module on loopback: ``MODULE PORT [ARGUMENTS FOR THE MODULE]``."""

import gc
import importlib
import sys

from cheroot.wsgi import Server


def main() -> None:
    module, port = sys.argv[1:3]
    del sys.argv[1:3]
    gc.disable()  # Importing makes little garbage, and looking for it slows the start.
    application = importlib.import_module(module).application
    gc.freeze()
    gc.enable()
    Server(("127.0.0.1", int(port)), application, numthreads=16, request_queue_size=128).safe_start()


if __name__ == "__main__":
    main()
