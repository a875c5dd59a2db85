"""Runs the manual's examples as they are printed.

In a `console` block, a line after `$ ` is a command, and the lines below it are what it prints. There `...`
stands for anything, and an id for any id.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
_COMMAND = re.compile(r"^\$ (.*<<'END'\n(?s:.*?)^END$|(?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_ID = re.compile(r"\b\d{10}-\w+|\b[0-9a-f]{8}[0-9a-f-]*\b|\d{4}-\d\d-\d\d \d\d:\d\d|\b\d+(\.\d+){3}\b")


def examples(page, language="sh"):
    return re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / page).read_text(), re.MULTILINE | re.DOTALL)


def shell(script, sandbox, folder=CHECKOUT, variables=None, **options):
    """Logged in to the sandbox, and stopping at the first command that fails, as CI systems do."""
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment = {**os.environ, **sandbox.environment(), "PATH": path, **(variables or {})}
    return subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True, **options
    )


def _normalize(text):
    return " ".join(_ID.sub("ID", text).split())


def _is_printed(line, output):
    return re.search(".*".join(map(re.escape, _normalize(line).split("..."))), _normalize(output))


def follow(page, sandbox, folder, variables=None, **options):
    """Run the page's commands in one shell, and hold each to what the page says that it prints."""
    steps = _COMMAND.findall("".join(examples(page, "console")))
    assert steps
    script = "".join(f"{{ {command}\n}} 2>&1 </dev/null; printf '\\0%s\\0' $?\n" for command, _ in steps)
    told = shell(f"set +e\n{script}", sandbox, folder, {"COLUMNS": "120", **(variables or {})}, **options)
    parts, faults = told.stdout.split("\0"), []
    for (command, shown), output, status in zip(steps, parts[:-1:2], parts[1::2], strict=True):
        print(f"$ {command}\n{output}", end="")
        wanted = "1" if "Error:" in shown else "3" if "# exits with 3" in command else "0"
        faults += [f"{command}: status {status}"] * (status != wanted)
        faults += [f"{command}: no {line}" for line in shown.splitlines() if not _is_printed(line, output)]
    assert not faults, "\n".join(faults)
