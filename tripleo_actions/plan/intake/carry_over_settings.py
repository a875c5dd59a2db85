"""What a plan keeps of its own when new files arrive, and the warnings that name it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from overcloud_pack.errors import PackError, Problem, join_names
from overcloud_pack.values import are_same
from overcloud_pack.yaml_io.yaml_edit import find_comments
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import NETWORK_DATA, PLAN_ENVIRONMENT, ROLES_DATA, Files, Plan
from tripleo_actions.plan.intake import site, site_request
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.templates.links import LINKS_FILE, Links
from tripleo_actions.plan.topology import networks, roles

VALUE_SECTIONS = ("derived_parameters", "parameter_defaults")

_MAP_SECTIONS = (*VALUE_SECTIONS, "resource_registry")
_TO_REMOVE = "To make the plan equal to the files, use --exact (the input exact)"


def extract_settings(files: Files) -> Plan:
    """A plan of nothing but these files' plan environment, which is empty if they have none."""
    return Plan("").changed({PLAN_ENVIRONMENT: files.get(PLAN_ENVIRONMENT, b"")})


def select_sites_files(plan: Plan, files: Files) -> dict[str, bytes]:
    """The files that were gathered into the plan, where the new ones do not replace them."""
    if LINKS_FILE not in plan:
        return {}
    old = Links.load(plan[LINKS_FILE])
    sent = {
        path
        for path in old.files.keys() & files.keys()
        if path.startswith(site_request.FOLDER) or files[path] != plan.get(path)
    }
    valid = Links(
        files={path: file for path, file in old.files.items() if path not in sent}, folders=old.folders
    )
    kept = {path: plan[path] for path in site.list_files(plan) - files.keys() - plan.rendering.outputs}
    return {**kept, LINKS_FILE: valid.merged(Links.load(files.get(LINKS_FILE, b""))).dump()}


def select_sites_roles_and_networks(
    plan: Plan, files: Files, request: site_request.Request
) -> dict[str, bytes]:
    """A tree's stock files do not replace those that the site chose, unless it chooses again."""
    # Files that have the record were pulled from the plan, so their roles are the site's.
    chosen = {*request.meta_files, *request.paths, *site.read_taken_from(extract_settings(files))}
    return {meta: plan[meta] for meta in site.read_taken_from(plan).keys() - chosen if meta in plan}


def keep_settings_of(plan: Plan, earlier: Plan) -> Plan:
    """Keep the earlier settings that the plan's own file says nothing about."""
    old, own = plan_environment.read_document(earlier), plan_environment.read_document(plan)
    plan = plan_environment.merge_over(plan, plan_environment.load(earlier))
    kept = {}
    if (
        not own.get("template")
        and old.get("template")
        and plan_environment.provides(plan, plan_environment.load(earlier).template)
    ):
        kept["template"] = old["template"]
    if recorded := site.read_taken_from(earlier):
        given = own.get(site.TAKEN_FROM)
        kept[site.TAKEN_FROM] = recorded | (given if isinstance(given, dict) else {})
    return plan_environment.update(plan, **kept)


def drop_lost_environments(plan: Plan, earlier: Plan, chosen: set[str], files: Files) -> Plan:
    """An environment leaves the list when its file leaves the plan, unless it is chosen again."""
    if PLAN_ENVIRONMENT in files:
        return plan
    gone = {path.replace(".j2.yaml", ".yaml") for path in earlier.keys() - plan.keys()}
    lost = gone - chosen
    entries = plan_environment.load(plan).entries
    kept = [entry for entry in entries if entry.get("path") not in lost]
    return plan if len(kept) == len(entries) else plan_environment.update(plan, environments=kept)


def keep_stored_text_if_equivalent(plan: Plan, earlier: Plan) -> Plan:
    """Keep the stored plan-environment.yaml if the new one differs only in where its lines stand."""
    if plan_environment.load_if_valid(earlier) is None:
        return plan
    old, new = earlier[PLAN_ENVIRONMENT], plan[PLAN_ENVIRONMENT]
    if find_comments(old) != find_comments(new):
        return plan
    equal = are_same(plan_environment.load(earlier).model_dump(), plan_environment.load(plan).model_dump())
    return plan.changed({PLAN_ENVIRONMENT: old}) if equal else plan


def warn_of_what_stays(plan: Plan, files: Files, request: site_request.Request) -> Iterator[Problem]:
    """Name the settings of the new plan that neither its source nor the request has. Secrets always stay."""
    own = plan_environment.load(extract_settings(files))
    now, secrets = plan_environment.load(plan), Secrets(plan)
    listed = {
        *own.paths,
        *request.environments,
        *(() if PLAN_ENVIRONMENT in files else [plan_environment.USUAL_REGISTRY]),
    }
    environments = [path for path in now.paths if path not in listed]
    environments += [
        f"the inline environments[{index}]"
        for index, entry in enumerate(now.entries)
        if "data" in entry and entry not in own.entries
    ]
    yield from _list_staying("environments", environments, "though nothing lists them")
    for section in _MAP_SECTIONS:
        given = {*getattr(own, section), *(request.parameters if section == "parameter_defaults" else ())}
        values = (
            getattr(now, section)
            if section == "resource_registry"
            else secrets.stripped(getattr(now, section))
        )
        yield from _list_staying(
            section, [name for name in values if name not in given], "and override any environment"
        )
    for meta, path in site.read_taken_from(plan).items():
        if meta not in request.meta_files and meta in files and plan.get(meta) != files[meta]:
            yield Problem(f"stays the site's own, from {path}, in place of the tree's. {_TO_REMOVE}", meta)


def _list_staying(section: str, names: list[str], effect: str) -> Iterator[Problem]:
    if names:
        message = f"these stay from before, {effect}: {join_names(names)}. {_TO_REMOVE}"
        yield Problem(message, PLAN_ENVIRONMENT, field=section)


def warn_of_empty_file(plan: Plan, earlier: Plan) -> Iterator[Problem]:
    """An empty plan environment is more often a slip than a choice."""
    if (old := plan_environment.load_if_valid(earlier)) is None:
        return
    new = plan_environment.load(plan)
    lost = [f"the root template {old.template}"] if old.template != new.template else []
    lost += [path for path in old.paths if path not in new.paths]
    lost += [name for part in _MAP_SECTIONS for name in getattr(old, part) if name not in getattr(new, part)]
    if lost:
        yield Problem(f"is empty, so the plan loses {join_names(lost)}", PLAN_ENVIRONMENT)


def warn_of_kept_policy(plan: Plan, files: Files) -> Iterator[Problem]:
    """Someone who deletes the key may mean to remove the policy."""
    is_lacking = plan_environment.read_document(extract_settings(files)).get("policy") in (None, "")
    if PLAN_ENVIRONMENT in files and is_lacking and plan_environment.read_document(plan).get("policy"):
        message = "stays, though the files lack it. To remove it, write `policy: {}`"
        yield Problem(message, PLAN_ENVIRONMENT, field="policy")


def refuse_edits_of_generated_files(plan: Plan, files: Files, request: site_request.Request) -> None:
    if lost := [
        path for path in request.edited if path in plan.rendering.outputs and plan[path] != files.get(path)
    ]:
        raise InvalidPlan(
            "An edit would have no effect. Make it in the file's source, or add --force to drop it",
            [Problem("is generated", path) for path in lost],
        )


def refuse_stock_roles(plan: Plan, earlier: Plan, files: Files, request: site_request.Request) -> None:
    """In TripleO's own tree, new sources mean another release, whose roles and networks are only samples."""
    is_new = any(plan.digest(path) != earlier.digest(path) for path in files if path.endswith(".j2.yaml"))
    if is_new and plan_environment.provides(files, plan_environment.USUAL_REGISTRY):
        problems = list(warn_of_replaced_files(plan, earlier, files, request))
        if problems:
            raise InvalidPlan("To take the source's roles and networks, name them with -r and -n", problems)


def warn_of_replaced_files(
    plan: Plan, earlier: Plan, files: Files, request: site_request.Request
) -> Iterator[Problem]:
    """A release of the templates brings stock roles and networks, which take the place of the site's."""
    sources = [path for path in files if path.endswith(".j2.yaml")]
    if not plan_environment.provides(files, plan_environment.USUAL_REGISTRY) and all(
        plan.digest(source) == earlier.digest(source) for source in sources
    ):
        return
    for meta, load in ((ROLES_DATA, roles.load), (NETWORK_DATA, networks.load)):
        if meta not in files or meta in request.meta_files or plan.digest(meta) == earlier.digest(meta):
            continue
        with suppress(PackError):
            new: dict[str, Any] = {entry["name"]: entry for entry in load(plan)}
            if replaced := [old["name"] for old in load(earlier) if not are_same(old, new.get(old["name"]))]:
                yield Problem(
                    "the source's file replaces the plan's, which removes or changes "
                    f"{join_names(replaced)}. "
                    "To take a new release and keep the plan's own, use upgrade or upgrade_templates",
                    meta,
                )
