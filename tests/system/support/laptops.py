"""A user's own machine: the command in a process of its own, with its own engine."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

COMMAND = Path(sys.executable).with_name("overcloud-pack")


def write_project(folder, seconds=0):
    """A plain Heat project, whose every change of `note` takes Heat so long."""
    folder.mkdir(exist_ok=True)
    slow = {"value": {"get_param": "note"}, "action_wait_secs": {"create": seconds, "update": seconds}}
    template = {
        "heat_template_version": "rocky",
        "parameters": {
            "note": {"type": "string", "default": "one"},
            "size": {"type": "number", "default": 0},
        },
        "resources": {"slow": {"type": "OS::Heat::TestResource", "properties": slow}},
        "outputs": {"note": {"value": {"get_param": "note"}}},
    }
    (folder / "main.yaml").write_text(yaml.safe_dump(template))
    return folder


class Laptop:
    def __init__(self, sandbox, home, user="demo", engine="local", command=COMMAND, **variables):
        self.home, self._command = home, command
        self.environment = {
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("OS_", "OVERCLOUD_PACK_"))
            },
            **sandbox.environment(user),
            "PATH": os.pathsep.join([str(Path(command).parent), *os.get_exec_path()]),
            "XDG_STATE_HOME": str(home / "state"),
            "XDG_CONFIG_HOME": str(home / "config"),
            **({"OVERCLOUD_PACK_ENGINE": engine} if engine else {}),
            **variables,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.list_engines():
            with suppress(psutil.Error):
                process.kill()

    def start(self, *arguments):
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        return subprocess.Popen([self._command, *map(str, arguments)], env=self.environment, **pipes)

    def __call__(self, *arguments, status=0):
        process = self.start(*arguments)
        try:
            stdout, stderr = process.communicate(timeout=300)
        finally:
            process.kill()
        assert status in (None, process.returncode), stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def read(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").stdout)

    def list_records(self, plan):
        return self.read("show", plan)["deployment"]["deployments"]

    def list_engines(self):
        """Only those that this laptop's commands started have its folder among their arguments."""
        processes = psutil.process_iter(["cmdline", "status"])
        own = str(self.home / "state" / "overcloud-pack" / "engines")
        return [
            process
            for process in processes
            if process.info["status"] != psutil.STATUS_ZOMBIE
            and any(word.startswith(own) for word in process.info["cmdline"] or ())
        ]
