"""ansible-core in an environment of its own, for playbook steps and as the benchmark's peer."""

import subprocess
import sys
from pathlib import Path

REQUIREMENT = "ansible-core==2.19.15"
FOLDER = Path(__file__).parents[3] / ".cache" / "ansible"


def installed_ansible():
    """The folder of its programs."""
    done = FOLDER / REQUIREMENT
    if not done.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", "--without-pip", FOLDER], check=True)
        pip = [sys.executable, "-m", "pip", "--python", FOLDER / "bin/python"]
        subprocess.run([*pip, "install", "--quiet", REQUIREMENT], check=True)
        done.touch()
    return FOLDER / "bin"
