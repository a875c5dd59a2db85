"""The content and the path of a file that a step writes."""

from collections.abc import Mapping, Sequence
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions.configure.steps import RESOURCES
from tripleo_actions.errors import TemplateError
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.render import runner
from tripleo_actions.plan.render.targets import Target

_TEMPLATE = ".j2"


def render_contents(plan: Plan, path: str, parameters: Sequence[Mapping[str, Any]]) -> list[bytes]:
    """One for each set of parameters. Raises TemplateError."""
    if not path.endswith(_TEMPLATE):
        return [plan[path]] * len(parameters)
    targets = [Target(path, str(number), dict(given)) for number, given in enumerate(parameters)]
    outputs = runner.render(_open_resources(plan), targets, for_servers=True).outputs
    return [outputs[target.output] for target in targets]


def find_syntax_faults(plan: Plan, path: str) -> list[Problem]:
    targets = [Target(path, "", {})] if path.endswith(_TEMPLATE) else []
    try:
        runner.render(_open_resources(plan), targets, for_servers=True, syntax_only=True)
    except TemplateError as error:
        return list(error.problems)
    return []


def find_dest_fault(dest: Any) -> str | None:
    whole = isinstance(dest, str) and dest.startswith("/") and not dest.endswith("/") and "\0" not in dest
    return None if whole else "must be the whole path of a file, such as /etc/app.conf"


def _open_resources(plan: Plan) -> Plan:
    """An include must not send the plan's passwords to a server."""
    return Plan(plan.name, {path: blob for path, blob in plan.blobs.items() if path.startswith(RESOURCES)})
