"""Starts the ``overcloud-pack`` command, whose libraries are an extra that executors do not need."""

import sys

_EXTRA = ("click", "grandalf", "mistralclient", "openstack", "psutil", "rich")


def main() -> None:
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
