"""What ``role`` and ``network`` share: both edit a list of named entries."""

from collections.abc import Callable, Mapping, Sequence
from typing import IO, Any

import click

from overcloud_pack import yaml_io
from overcloud_pack.cli.options import parse_values
from overcloud_pack.cli.output.text import Failure
from overcloud_pack.client import Plan
from overcloud_pack.errors import suggest_name
from overcloud_pack.results import Change

Entry = Mapping[str, Any]


available_option = click.option("--available", is_flag=True, help="List those that `add` can take by name.")


file_option = click.option(
    "--file",
    metavar="FILE",
    type=click.File("rb"),
    help="Entries in YAML. They replace those of their names.",
)


Put = Callable[["Plan", Sequence[Any]], "Change"]


def add_entries(
    plan: Plan, kind: str, words: Sequence[str], file: IO[bytes] | None, by_name: Put, put: Put
) -> Change:
    names = [word for word in words if "=" not in word]
    values = parse_values((word for word in words if "=" in word), "KEY=VALUE")
    if bool(file) == bool(words) or (values and len(names) != 1):
        raise click.UsageError(f"Give names of available {kind}s, one name with its keys, or --file.")
    if file:
        data = yaml_io.load(file.read(yaml_io.MAX_BYTES + 1), file.name)
        entries = [item for item in (data if isinstance(data, list) else [data]) if item]
        if not entries or not all(isinstance(entry, dict) for entry in entries):
            raise Failure(f"{file.name} must hold a list of {kind}s, each a map with a name.")
        return put(plan, entries)
    plan, existing = _as_it_stands(plan, kind)
    if taken := [name for name in names if name in existing]:
        raise Failure(f"Plan {plan.name} has the {kind} {taken[0]} already. To change it, use `{kind} set`.")
    return put(plan, [{**values, "name": names[0]}]) if values else by_name(plan, names)


def edit_entry(plan: Plan, kind: str, name: str, assignments: Sequence[str], put: Put) -> Change:
    values = parse_values(assignments, "KEY=VALUE")
    if "name" in values:
        raise click.UsageError(f"A {kind} cannot be renamed. Add another, and remove this one.")
    plan, existing = _as_it_stands(plan, kind)
    if name not in existing:
        raise Failure(f"Plan {plan.name} has no {kind} {name}{suggest_name(name, existing)}.")
    entry = {key: value for key, value in {**existing[name], **values}.items() if values.get(key) != ""}
    return put(plan, [entry])


def _as_it_stands(plan: Plan, kind: str) -> "tuple[Plan, dict[str, Entry]]":
    """The entries by name, and the plan, on which a change is refused if someone else comes first."""
    found = plan.describe()
    pinned = plan.editing(dry_run=plan.dry_run, reason=plan.reason, expected_revision=found["revision_id"])
    return pinned, {role["name"]: role for role in (found["roles"] if kind == "role" else found["networks"])}
