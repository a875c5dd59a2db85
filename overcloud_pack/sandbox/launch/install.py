"""Install into the environment in the working folder, under its constraints.txt: ``PIP'S ARGUMENTS``."""

import subprocess
import sys


def main() -> None:
    wanted = ["--constraint=constraints.txt", *sys.argv[1:]]
    # uv is several times faster, but may be absent, and knows nothing of a mirror that is set only for pip.
    uv = ["uv", "pip", "install", "--python=bin/python", "--system-certs", "--compile-bytecode"]
    if subprocess.call([sys.executable, "-m", *uv, *wanted]):
        sys.exit(subprocess.call([sys.executable, "-m", "pip", "--python=bin/python", "install", *wanted]))


if __name__ == "__main__":
    main()
