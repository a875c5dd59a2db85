"""Starts the ``overcloud-pack`` command, whose libraries are an extra that executors do not need."""

import atexit
import gc
import sys

_EXTRA = ("click", "mistralclient", "openstack", "psutil", "rich")
# The clients import these if they are installed, as they are beside Mistral. A command reports to none.
_TRACERS = ("osprofiler", "prometheus_client", "statsd", "influxdb")


def main() -> None:
    _start_quickly()
    try:
        from overcloud_pack import cli

        cli.main()
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in _EXTRA:
            raise
        sys.exit(
            f"Error: The command line needs {error.name}. Install the pack with its extra: "
            "pip install '/path/to/overcloud-pack[cli]'"
        )


def _start_quickly() -> None:
    """Imports are most of a short command's time. This affects the whole process, so it is no library's."""
    # Imports make many objects and little garbage, and what is left at the end needs no collection.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.modules.update(dict.fromkeys(_TRACERS))  # type: ignore[arg-type]
