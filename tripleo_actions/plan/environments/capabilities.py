"""List a plan's environments, and choose among them by the rules of its capabilities map."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from overcloud_pack.errors import InvalidInput, Problem, suggest_name
from tripleo_actions.plan.environments import capabilities_map
from tripleo_actions.plan.environments.capabilities_map import Rules
from tripleo_actions.plan.files import Files
from tripleo_actions.plan.meta.reading import Entry
from tripleo_actions.plan.templates.links import plan_path

_UNTITLED = "_title_holder"
_OTHER = "Other"


def describe(files: Files, enabled: list[str]) -> dict[str, Entry]:
    """The map's topics by title, then `Other` with the environment files that the map leaves out."""
    topics = capabilities_map.list_topics(files)
    listed = capabilities_map.read_rules(files).requires
    chosen = {plan_path(path) for path in enabled}
    others = sorted(
        path for path in files if path not in listed and (path in chosen or _is_environment(path))
    )
    topics.append(
        {"title": _OTHER, "description": None, "environment_groups": [*map(_make_own_group, others)]}
    )
    for group in capabilities_map.list_groups(topics):
        for environment in group.get("environments", ()):
            environment["enabled"] = environment["file"] in chosen
    by_title: dict[str, Entry] = {}
    for topic in topics:
        first = by_title.setdefault(str(topic.get("title") or _UNTITLED), topic)
        if first is not topic:
            first.setdefault("environment_groups", []).extend(topic.get("environment_groups", ()))
    return by_title


def select(
    files: Files, current: list[Entry], wanted: dict[str, bool], purge_missing: bool, sort: bool
) -> list[Entry]:
    """Return the plan's new `environments`. Entries keep their order, and new ones go last."""
    rules = capabilities_map.read_rules(files)
    choices = {plan_path(path): enable for path, enable in wanted.items()}
    was = _list_paths(current)
    entries = [
        dict(entry)
        for entry in current
        if (path := _get_path(entry)) is None or choices.get(path, not purge_missing)
    ]
    entries += [{"path": path} for path, enable in choices.items() if enable and path not in was]
    now = _list_paths(entries)
    problems = [
        *_list_missing_files(files, choices, was, rules),
        *_list_unmet_requirements(files, was, now, rules),
        *_list_conflicts(was, now, rules),
    ]
    if problems:
        raise InvalidInput("These environments cannot be chosen", problems)
    return _sort_entries(entries, rules) if sort else entries


def put_in_order(entries: list[Entry], order: list[str]) -> list[Entry]:
    """The named files change places among themselves. Other entries stay where they are."""
    wanted, enabled = list(dict.fromkeys(map(plan_path, order))), _list_paths(entries)
    if unknown := [
        Problem(f"is not enabled{suggest_name(path, enabled)}", file=path, field="order")
        for path in wanted
        if path not in enabled
    ]:
        raise InvalidInput("These environments cannot be put in order", unknown)
    moving = iter([entry for path in wanted for entry in entries if _get_path(entry) == path])
    return [next(moving) if _get_path(entry) in wanted else entry for entry in entries]


def _is_environment(path: str) -> bool:
    patterns = ("*environments/*.yaml", "*user-environment.yaml")
    return not path.endswith(".j2.yaml") and any(fnmatchcase(path, pattern) for pattern in patterns)


def _make_own_group(path: str) -> Entry:
    environment = {"file": path, "title": path, "description": f"Enable {path} environment"}
    return {"title": path, "description": None, "environments": [environment]}


def _get_path(entry: Entry) -> str | None:
    """An inline environment has none."""
    path = entry.get("path")
    return plan_path(path) if isinstance(path, str) else None


def _list_paths(entries: list[Entry]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_get_path, entries))))


def _make_problem(path: str, message: str) -> Problem:
    return Problem(message, file=path, field="environments")


def _list_missing_files(
    files: Files, choices: dict[str, bool], was: list[str], rules: Rules
) -> Iterator[Problem]:
    """A client may switch off all that the map lists. Any other unknown name is a typing error."""
    for path, enable in choices.items():
        if path in was:
            continue
        if path not in files and (enable or path not in rules.requires):
            near = suggest_name(
                path, {*was, *rules.requires.keys() & files.keys(), *filter(_is_environment, files)}
            )
            yield _make_problem(path, f"the plan has no such file{near}")
        elif enable and path.endswith(".j2.yaml"):
            yield _make_problem(path, "this is a Jinja2 source: enable the file that it generates")


def _list_unmet_requirements(files: Files, was: list[str], now: list[str], rules: Rules) -> Iterator[Problem]:
    """Shipped maps require files that their tree has dropped. Nobody could meet those."""
    for path in now:
        for needed in dict.fromkeys(rules.requires.get(path, ())):
            if needed in now or needed not in files:
                continue
            if path not in was:
                yield _make_problem(path, f"requires {needed}: enable that too")
            elif needed in was:
                yield _make_problem(needed, f"cannot be disabled while {path} requires it")


def _list_conflicts(was: list[str], now: list[str], rules: Rules) -> Iterator[Problem]:
    for group in rules.exclusive:
        chosen = [path for path in now if path in group]
        if len(chosen) > 1 and chosen[-1] not in was:
            yield _make_problem(
                chosen[-1], f"is mutually exclusive with {', '.join(chosen[:-1])}: enable only one"
            )


def _sort_entries(entries: list[Entry], rules: Rules) -> list[Entry]:
    """Requirements come before what needs them, and what the map does not know comes last."""
    order: dict[int, Entry] = {}
    visited: set[int] = set()
    paths = [_get_path(entry) for entry in entries]

    def place(index: int) -> None:
        # The map may hold a cycle.
        if index not in visited:
            visited.add(index)
            needed = rules.requires.get(paths[index] or "", ())
            for other in (other for other, path in enumerate(paths) if path in needed):
                place(other)
            order[index] = entries[index]

    for index in sorted(range(len(entries)), key=lambda index: paths[index] not in rules.requires):
        place(index)
    return list(order.values())
