"""Finds the root template of a tree that names none."""

from collections.abc import Iterator

from overcloud_pack.errors import Problem
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import META_FILES, PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.templates import links
from tripleo_actions.plan.templates.parsing import as_template

_SUFFIXES = (".yaml", ".yml", ".template", ".json", ".hot", ".env")
_MOST_NAMED = 10
_HOW = f"Choose one with the input template, or with `template:` in {PLAN_ENVIRONMENT}"


def detect_root(plan: Plan, trust_name: bool = True) -> Plan:
    """If the plan lacks the template that it names, or the name is only assumed, take its only root."""
    if trust_name and plan_environment.provides(plan, plan_environment.load(plan).template):
        return plan
    found = list_candidates(plan)
    return plan_environment.update(plan, template=found[0]) if len(found) == 1 else plan


def warn_if_undecided(plan: Plan) -> list[Problem]:
    """Why no root template was taken, and how to choose."""
    if plan_environment.provides(plan, plan_environment.load(plan).template):
        return []
    if not (found := list_candidates(plan)):
        return [Problem("no file is a root template: none has heat_template_version")]
    more = f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
    return [Problem(f"the root template could be {', '.join(found[:_MOST_NAMED])}{more}. {_HOW}")]


def list_candidates(plan: Plan) -> list[str]:
    """The templates that no other file refers to. Those in the top folder are preferred."""
    paths = [path for path in plan if path.lower().endswith(_SUFFIXES) and path not in META_FILES]
    templates = {path for path in paths if as_template(plan[path], path) and not path.endswith(".j2.yaml")}
    roots = sorted(templates - {*_list_referred_to(plan, paths, templates)})
    return [path for path in roots if "/" not in path] or roots


def _list_referred_to(plan: Plan, paths: list[str], templates: set[str]) -> Iterator[str | None]:
    known = links.Links.load(plan.get(links.LINKS_FILE, b""))
    for path in paths:
        for link in links.list_links(plan[path], path, "template" if path in templates else "environment"):
            yield known.resolve(link.written, path)
