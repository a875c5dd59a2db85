"""What a playbook cannot do, since each server runs it by itself."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError, Problem
from tripleo_actions.configure.expressions import Location
from tripleo_actions.plan.files import Plan

_INSTEAD = {
    "run_once": "would run on every server. Give the task a step of its own, with `once` or `servers: first`",
    "delegate_to": "cannot reach another server. Give the task a step of its own, with `run_on`",
}
_TASK_LISTS = ("tasks", "pre_tasks", "post_tasks", "handlers", "block", "rescue", "always", "roles")
_HERE = ("localhost", "127.0.0.1", "::1", "{{inventory_hostname}}")
_DATA_FOLDER = re.compile(r"/(files|templates|vars|defaults|molecule|tests)/")
_OTHER_HOSTS = re.compile(rb"\b(groups|hostvars|ansible_host|addresses)\b")
# Ansible's own, such as !vault and !unsafe.
_TAG = re.compile(rb"(?<=\s)!(vault|unsafe)\b")


def find_faults(plan: Plan, paths: Collection[str]) -> Iterator[Problem]:
    for path in sorted(paths):
        if path.endswith((".yml", ".yaml")) and not _DATA_FOLDER.search(path):
            with suppress(PackError):
                source = yaml_io.parse(_TAG.sub(b"", plan[path]), path, unique_keys=False)
                for location in _find_refused(source.data, ()):
                    yield source.problem(location, f"{location[-1]} {_INSTEAD[str(location[-1])]}")


def reads_inventory(plan: Plan, paths: Collection[str]) -> bool:
    return any(_OTHER_HOSTS.search(plan[path]) for path in paths)


def _find_refused(tasks: Any, location: Location) -> Iterator[Location]:
    for index, task in enumerate(tasks if isinstance(tasks, list) else ()):
        if not isinstance(task, dict):
            continue
        if str(task.get("run_once")).lower() not in ("none", "false", "no", "0"):
            yield (*location, index, "run_once")
        if str(task.get("delegate_to") or _HERE[0]).replace(" ", "") not in _HERE:
            yield (*location, index, "delegate_to")
        for key in _TASK_LISTS:
            yield from _find_refused(task.get(key), (*location, index, key))
