"""Run a Swift server from the working folder, where its script would read /etc/swift: ``KIND[-N]``."""

import importlib
import logging
import sys
from pathlib import Path

from swift.common import storage_policy, utils
from swift.common.utils import logs


def main() -> None:
    name = sys.argv[1]
    kind = name.partition("-")[0]
    # No option turns syslog off, and its UDP socket would be open on every address.
    logs.ThreadSafeSysLogHandler = lambda **_: logging.NullHandler()
    utils.set_swift_dir(str(Path.cwd()))
    storage_policy.reload_storage_policies()
    sys.argv[1:] = [str(Path(f"{name}.conf").resolve()), "--verbose"]
    importlib.import_module(f"swift.{'obj' if kind == 'object' else kind}.server").main()


if __name__ == "__main__":
    main()
