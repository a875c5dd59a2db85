"""Run a Swift server from the working folder, where its own script would read /etc/swift: ``KIND``."""

import importlib
import sys
from pathlib import Path

from swift.common import storage_policy, utils


def main() -> None:
    kind = sys.argv[1]
    utils.set_swift_dir(str(Path.cwd()))
    storage_policy.reload_storage_policies()
    sys.argv[1:] = [str(Path(f"{kind}.conf").resolve()), "--verbose"]
    importlib.import_module(f"swift.{'obj' if kind == 'object' else kind}.server").main()


if __name__ == "__main__":
    main()
