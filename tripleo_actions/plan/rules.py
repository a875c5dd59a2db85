"""Whose rules turn a plan's files into a request: plain Heat's, or those of a TripleO client."""

import re
from collections.abc import Set

from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import ROLES_DATA, Files, Plan
from tripleo_actions.plan.plan_environment import USUAL_REGISTRY, Rules
from tripleo_actions.plan.templates.parsing import is_foreign

KEY = "plan_rules"
TRIPLEO_ROOT = "overcloud.j2.yaml"
# TripleO's rules add these to every request.
ADDED_NAMES = ("RootStackName", "DeployIdentifier", "UpdateIdentifier", "StackAction")

# No file of an installed tree has its release, but 14 was the first to use this version of HOT.
_SINCE_14 = re.compile(rb"(?m)^heat_template_version: *['\"]?(wallaby|2021-04-16)")


def read_rules(plan: Plan) -> Rules:
    """A plan that records none was stored when all plans had TripleO's."""
    settings = plan_environment.load_if_valid(plan)
    return (settings and settings.plan_rules) or "tripleo"


def is_plain(plan: Plan) -> bool:
    return read_rules(plan) == "heat"


def is_tripleo_tree(files: Files) -> bool:
    if TRIPLEO_ROOT in files:
        return True
    return ROLES_DATA in files and not is_foreign(files, ROLES_DATA)


def choose_for_files(files: Files) -> Rules:
    if not is_tripleo_tree(files):
        return "heat"
    is_late = plan_environment.provides(files, USUAL_REGISTRY) and _SINCE_14.search(
        files.get(TRIPLEO_ROOT, b"")
    )
    return "tripleo-14" if is_late else "tripleo"


def record_for_new_plan(plan: Plan, tripleo_passwords: Set[str]) -> Plan:
    """Files that have TripleO's passwords come from a stored plan, and must deploy what it did."""
    settings = plan_environment.load(plan)
    if settings.plan_rules:
        return plan
    was_stored = len(settings.passwords.keys() & tripleo_passwords) > len(tripleo_passwords) / 2
    return plan_environment.update(plan, **{KEY: "tripleo" if was_stored else choose_for_files(plan)})


def read_meta_file(files: Files, path: str) -> bytes:
    """In a plain plan, a file that only has the name of one of TripleO's is like any other."""
    is_ordinary = isinstance(files, Plan) and is_plain(files) and is_foreign(files, path)
    return b"" if is_ordinary else files.get(path, b"")
