"""A site's choices: the root template, roles, networks and environments that go on top of a base tree."""

from collections.abc import Iterable
from typing import Any

from overcloud_pack.errors import InvalidInput, Problem, suggest_name
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Plan
from tripleo_actions.plan.intake.site_request import FOLDER, Request

# The key of plan-environment.yaml that says which file the roles and the networks were taken from.
TAKEN_FROM = "taken_from"


def apply_choices(plan: Plan, request: Request) -> Plan:
    """The chosen environments go last, in their order. Values are the caller's to set."""
    _require(plan, request)
    plan = plan.changed({meta: plan[path] for meta, path in request.meta_files.items()})
    sections: dict[str, Any] = {}
    if request.template:
        sections["template"] = request.template
    if request.environments:
        others = [
            entry
            for entry in plan_environment.load(plan).entries
            if entry.get("path") not in request.environments
        ]
        sections["environments"] = others + [{"path": path} for path in request.environments]
    if request.meta_files:
        sections[TAKEN_FROM] = read_taken_from(plan) | request.meta_files
    return plan_environment.update(plan, **sections)


def read_taken_from(plan: Plan) -> dict[str, str]:
    """For each of the roles and the networks that the site supplies, the file that it was taken from."""
    settings = plan_environment.load_if_valid(plan)
    recorded = (settings.model_extra or {}).get(TAKEN_FROM) if settings else None
    if not isinstance(recorded, dict):
        return {}
    return {
        meta: str(recorded[meta]) for meta in (ROLES_DATA, NETWORK_DATA) if recorded.get(meta, meta) != meta
    }


def list_files(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if path.startswith(FOLDER)}


def _require(plan: Plan, request: Request) -> None:
    """Environments are checked once the templates are generated."""
    missing = [path for path in request.meta_files.values() if path not in plan]
    if request.template and not plan_environment.provides(plan, request.template):
        missing.append(request.template)
    if missing:
        problems = [Problem(f"is not among the files{suggest_name(path, plan)}", path) for path in missing]
        raise InvalidInput("A chosen file does not exist", problems)
