"""Runs the manual's examples as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]


def examples(page, language="sh"):
    return re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / page).read_text(), re.MULTILINE | re.DOTALL)


def shell(script, sandbox, folder=CHECKOUT, variables=None):
    """Logged in to the sandbox, and stopping at the first command that fails, as CI systems do."""
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment = {**os.environ, **sandbox.environment(), "PATH": path, **(variables or {})}
    return subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
