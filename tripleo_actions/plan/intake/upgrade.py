"""Puts another release of the templates under a site, and finds what the site then lacks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from overcloud_pack.errors import PackError, Problem, join_names
from tripleo_actions.plan import plan_environment, render
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import NETWORK_DATA, PLAN_ENVIRONMENT, ROLES_DATA, Files, Plan
from tripleo_actions.plan.intake import site_request
from tripleo_actions.plan.templates import links
from tripleo_actions.plan.templates.parsing import parse_file
from tripleo_actions.plan.templates.resolver import Reference, Resolver
from tripleo_actions.plan.topology import roles

_OWN_FILES = (PLAN_ENVIRONMENT, ROLES_DATA, NETWORK_DATA, "configuration-steps.yaml", ".planignore")
# python-tripleoclient puts a site's files in the first, and steps keep their scripts in the second.
_OWN_FOLDERS = (site_request.FOLDER, "user-files/", "user-environments/", "Resources/")


@dataclass(frozen=True)
class Report:
    missing: list[Problem]
    """What the site uses and the release no longer has."""
    deprecated: list[Problem]


def belongs_to_site(path: str) -> bool:
    return path in _OWN_FILES or path.startswith(_OWN_FOLDERS) or path == "user-environment.yaml"


def replace_base(plan: Plan, release: Files) -> Plan:
    """The release's files, and the site's. The release supplies a meta file only if the plan has none."""
    own = {path for path in plan if belongs_to_site(path)}
    changes = dict.fromkeys(plan.keys() - own) | {path: release[path] for path in release.keys() - own}
    return plan.overlay(changes)


def keep_what_is_used(plan: Plan, earlier: Plan) -> Plan:
    """Take from `earlier` each file that the plan needs and lacks: an environment, or what one refers to."""
    plan = render.generate(plan)
    wanted = {*plan_environment.load(plan).paths}
    while True:
        if found := {path: earlier[path] for path in wanted if path not in plan and path in earlier}:
            plan = plan.changed(found)
        wanted = {reference.path for reference in reach(plan)[1] if reference.path}
        if not wanted & earlier.keys():
            return plan


def reach(plan: Plan) -> tuple[set[str], list[Reference]]:
    """The files that the root template and the mappings in force lead to, and the references that dangle."""
    resolver, root = Resolver(plan), plan_environment.load(plan).template
    mapped = {
        name: [resolver.resolve(link, layer.file) for link in links.list_registry_links(entry)]
        for layer in layers.list_layers(plan)
        for name, entry in _list_mappings(layer)
    }
    start = [Reference(root, PLAN_ENVIRONMENT, root, is_template=True)]
    found = resolver.follow(
        [*start, *(reference for references in mapped.values() for reference in references)]
    )
    return {path for path, _ in found.files}, found.dangling


def report(plan: Plan, earlier: Plan, release: Files) -> Report:
    """Both plans are rendered."""
    used = {*reach(plan)[0], *plan_environment.load(plan).paths}
    kept = sorted(
        path for path in used - release.keys() - plan.rendering.outputs if not belongs_to_site(path)
    )
    missing = [Problem("the release has no such file, so the earlier one is kept", path) for path in kept]
    missing += _list_lost_types(plan, earlier, kept)
    sites = [layer for layer in layers.list_layers(plan) if belongs_to_site(layer.file) or layer.file in kept]
    resolver = Resolver(plan)
    referred = {
        resolver.resolve(link, layer.file).path or ""
        for layer in sites
        for link in links.list_registry_links(layer.data.get("resource_registry"))
    }
    chosen = sorted({*plan_environment.load(plan).paths, *referred} & used - {*kept})
    deprecated = [
        Problem("the release has deprecated this file", path) for path in chosen if _is_deprecated(plan, path)
    ]
    return Report(missing, deprecated)


def _list_lost_types(plan: Plan, earlier: Plan, kept: list[str]) -> Iterator[Problem]:
    """Resource types that the earlier tree mapped, and the release does not."""

    def in_base(plan: Plan) -> set[str]:
        base = (
            layer
            for layer in layers.list_layers(plan)
            if not belongs_to_site(layer.file) and layer.file not in kept
        )
        return {name for layer in base for name in layer.section("resource_registry")}

    with suppress(PackError):
        lost = in_base(earlier) - in_base(plan)
        mapped = {name for layer in layers.list_layers(plan) for name in layer.section("resource_registry")}
        for role in roles.load(plan):
            if services := [item for item in role.get("ServicesDefault") or () if item in lost - mapped]:
                message = f"the release no longer has these services: {join_names(services)}"
                yield Problem(message, ROLES_DATA, field=role["name"])
        for layer in layers.list_layers(plan):
            for name in sorted(lost & layer.section("resource_registry").keys()):
                yield layer.problem(plan, ("resource_registry", name), "the release no longer maps this type")


def _list_mappings(layer: layers.Layer) -> Iterator[tuple[str, object]]:
    """Each entry of a registry as a registry of its own. Those under `resources` replace no other."""
    registry = layer.section("resource_registry")
    for name, target in registry.items():
        key = f"{name} {layer.source}" if isinstance(target, dict) else name
        yield key, {"base_url": registry.get("base_url"), name: target}


def _is_deprecated(plan: Plan, path: str) -> bool:
    """TripleO moves such a file to a folder of that name, or says so in its first comment or description."""
    if belongs_to_site(path):
        return False
    opening = [line for line in plan[path].splitlines()[:15] if line.startswith(b"#")]
    description = str((parse_file(plan, path) or {}).get("description"))
    return (
        "deprecated" in path.split("/") or b"DEPRECATED" in b"".join(opening) or "DEPRECATED" in description
    )
