"""Which settings came with a push, and so leave with the next. All others are someone's choice, and stay."""

import hashlib
from collections.abc import Mapping
from typing import Any

from overcloud_pack.errors import Problem
from overcloud_pack.values import are_same
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake import site_request
from tripleo_actions.plan.plan_environment import LastPush, PlanEnvironment
from tripleo_actions.plan.secrets.masking import Secrets

KEY = "last_push"
ENVIRONMENTS, VALUES = "environments", "parameter_defaults"

Name = tuple[str, str]
"""A section of plan-environment.yaml, and an entry of it."""

_MAP_SECTIONS = (VALUES, "derived_parameters", "resource_registry")


def read_entries(settings: PlanEnvironment) -> dict[Name, Any]:
    """In the order of the file."""
    found: dict[Name, Any] = {}
    for entry in settings.entries:
        name = _name_of(entry)
        # A repeat counts under a merge strategy, so it must not be lost.
        while (ENVIRONMENTS, name) in found:
            name += " again"
        found[ENVIRONMENTS, name] = entry
    return found | {
        (section, name): value
        for section in _MAP_SECTIONS
        for name, value in getattr(settings, section).items()
    }


def list_names_in(part: Mapping[str, list[str]]) -> set[Name]:
    return {(section, name) for section, names in part.items() for name in names}


def apply_push(
    plan: Plan, current: Plan, source: PlanEnvironment | None, request: site_request.Request, is_tree: bool
) -> Plan:
    """Drop what only the last push had, keep what people chose, set the request's values, and record it all.

    `plan` has the new settings laid over those of `current`. `source` is the pushed plan-environment.yaml.
    """
    stored = plan_environment.load_if_valid(current) or PlanEnvironment()
    before, now = read_entries(stored), read_entries(plan_environment.load(plan))
    old = stored.last_push or LastPush()
    old_files, old_flags = list_names_in(old.files), list_names_in(old.flags)
    sent = read_entries(source) if source else {}
    flags = {(ENVIRONMENTS, path) for path in request.environments} | {
        (VALUES, name) for name in request.parameters
    }
    overridden = dict(old.overridden)
    if request.mode == "edit":
        edited = release(old, before, sent)
        files, overridden = list_names_in(edited.files), dict(edited.overridden)
        old_flags, leaving = list_names_in(edited.flags), set(before)
    else:
        files = {*sent, *old_files}
        leaving = _find_leaving(old_files if source else set(), old_flags, request) if is_tree else set()
        old_flags -= sent.keys()
        if stored.last_push is None and request.mode == "replace":
            _refuse_unexplained(before.keys() & now.keys() - sent.keys() - flags)
    leaving -= {*sent, *flags, *(() if source else files)}
    secrets = Secrets(current)
    now = {
        name: value
        for name, value in now.items()
        if name not in leaving or (name[0] != ENVIRONMENTS and not secrets.stripped({name[1]: value}))
    }
    now |= {(VALUES, name): value for name, value in request.parameters.items()}
    if stored.last_push and request.mode != "edit":
        chosen = {
            name
            for name in before.keys() - list_names_in(old.files) - list_names_in(old.flags)
            if name[0] == VALUES
        }
        for name in chosen & now.keys():
            if name in flags and (request.mode == "keep" or not is_tree):
                overridden.pop(name[1], None)
            elif name in {*sent, *flags} and not are_same(now[name], before[name]):
                overridden[name[1]], now[name] = now[name], before[name]
                files, flags = files - {name}, flags - {name}
            elif name in flags:
                # Repeating a chosen value is the way to keep it.
                overridden |= {name[1]: sent[name]} if name in sent else {}
                files, flags = files - {name}, flags - {name}
            elif name in sent or (is_tree and request.mode == "replace"):
                overridden.pop(name[1], None)
    lingering = (old_flags | (old_files if source else set())) & now.keys() - sent.keys() - flags
    if is_tree and stored.last_push and not any(section == ENVIRONMENTS for section, _ in lingering):
        now = _keep_order(now, before, {*sent, *flags})
    flags = (flags | old_flags) & now.keys()
    files = files & now.keys() - {name for name in flags if name[0] == VALUES}
    overridden = {
        name: value for name, value in overridden.items() if (VALUES, name) in now.keys() - files - flags
    }
    record = LastPush(files=_group_by_section(files), flags=_group_by_section(flags), overridden=overridden)
    return _write(set_entries(plan, now), record)


def note_edits(plan: Plan, earlier: Plan | None, set_again: frozenset[Name] = frozenset()) -> Plan:
    """What an edit changes is someone's choice from now on."""
    old = plan_environment.load_if_valid(earlier) if earlier else None
    if not (old and old.last_push and (new := plan_environment.load_if_valid(plan))):
        return plan
    record = release(old.last_push, read_entries(old), read_entries(new), set_again)
    return plan if record == new.last_push else _write(plan, record)


def release(
    record: LastPush, before: dict[Name, Any], now: dict[Name, Any], also: frozenset[Name] = frozenset()
) -> LastPush:
    files, flags = list_names_in(record.files), list_names_in(record.flags)
    changed = {
        name for name in files | flags if name not in now or not are_same(now[name], before.get(name))
    } | also
    pushed = {
        name[1]: before[name] for name in changed & (files | flags) & before.keys() if name[0] == VALUES
    }
    overridden = {
        name: value for name, value in (record.overridden | pushed).items() if (VALUES, name) in now
    }
    return LastPush(
        files=_group_by_section(files - changed),
        flags=_group_by_section(flags - changed),
        overridden=overridden,
    )


def set_entries(plan: Plan, entries: dict[Name, Any]) -> Plan:
    """Sections that need no change stay as they were written."""
    had = read_entries(plan_environment.load(plan))
    sections: dict[str, Any] = {}
    for section in (ENVIRONMENTS, *_MAP_SECTIONS):
        old, new = (
            {name[1]: value for name, value in part.items() if name[0] == section} for part in (had, entries)
        )
        if not are_same(list(old.items()), list(new.items())):
            sections[section] = list(new.values()) if section == ENVIRONMENTS else new or None
    return plan_environment.update(plan, **sections)


def _find_leaving(files: set[Name], flags: set[Name], request: site_request.Request) -> set[Name]:
    """A workflow's caller who gives no `environments`, or no `parameters`, means the earlier ones."""
    if request.mode:
        return files | flags if request.mode == "replace" else set()
    given = {ENVIRONMENTS: request.environments, VALUES: request.parameters}
    return {name for name in flags if given.get(name[0])}


def _refuse_unexplained(staying: set[Name]) -> None:
    """Without a record, an environment may have been dropped from the flags, or enabled by someone."""
    paths = sorted(
        name
        for section, name in staying
        if section == ENVIRONMENTS and name != plan_environment.USUAL_REGISTRY
    )
    if paths:
        raise InvalidPlan(
            "The plan uses environments that this push does not name, and has no record of who chose them. "
            "To drop them, disable them first, or use --exact. To keep them, name them with -e, "
            "or add --keep-settings once",
            [Problem(path, PLAN_ENVIRONMENT, field=ENVIRONMENTS) for path in paths],
        )


def _keep_order(now: dict[Name, Any], before: dict[Name, Any], sent: set[Name]) -> dict[Name, Any]:
    """While a push adds and moves no environment, one that was enabled above its own stays there."""
    old, new = (
        [name for name in names if name[0] == ENVIRONMENTS and name in now] for names in (before, now)
    )
    if len(old) != len(new) or [name for name in old if name in sent] != [
        name for name in new if name in sent
    ]:
        return now
    return {name: now[name] for name in (*old, *now)}


def _name_of(entry: Mapping[str, Any]) -> str:
    """An inline environment is known by the names that it sets. Its values may be secret."""
    if "path" in entry:
        return str(entry["path"])
    names = [(key, sorted(map(str, part))) for key, part in entry["data"].items() if isinstance(part, dict)]
    return f"inline {hashlib.sha256(repr(sorted(names)).encode()).hexdigest()[:8]}"


def _group_by_section(names: set[Name]) -> dict[str, list[str]]:
    ordered = sorted(names)
    return {section: [name for part, name in ordered if part == section] for section, _ in ordered}


def _write(plan: Plan, record: LastPush) -> Plan:
    # With `files` always there, an empty record still differs from none.
    return plan_environment.update(plan, **{KEY: {"files": {}, **record.model_dump(exclude_defaults=True)}})
