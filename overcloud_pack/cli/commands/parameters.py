"""``overcloud-pack get``, ``set`` and ``unset``"""

from fnmatch import fnmatchcase

import click

from overcloud_pack.cli.answers import answer, changes_plan, reads_plan
from overcloud_pack.cli.options import parse_values, validate_option
from overcloud_pack.cli.output.printing import print_line
from overcloud_pack.cli.output.text import Failure
from overcloud_pack.client import Plan
from overcloud_pack.client.diff_rows import as_json
from overcloud_pack.errors import suggest_name
from overcloud_pack.results import Change, Parameter


@click.command()
@reads_plan
@click.argument("patterns", metavar="[PATTERN...]", nargs=-1)
def get(plan: Plan, patterns: tuple[str, ...]) -> None:
    """Show parameters of plan NAME: type, value, source and description.

    A PATTERN is a name, a part of one, or has * and ?. Letter case does not count, and every
    template is searched. Without one, this shows the values that the plan sets. Secrets are masked.

    \b
    Examples:
      overcloud-pack get lab 'Ntp*' count
      overcloud-pack get lab TimeZone --format json | jq -r '.[0].value'
    """
    known = {parameter["name"]: parameter for parameter in plan.parameters(only_set=not patterns)}
    matches = {pattern: _find_matching(pattern, list(known)) for pattern in patterns}
    if unknown := [
        f"{pattern}{suggest_name(pattern, known)}" for pattern in patterns if not matches[pattern]
    ]:
        raise Failure(f"No parameter of plan {plan.name} matches {', '.join(unknown)}.")
    names = dict.fromkeys(name for found in matches.values() for name in found) or known
    answer([known[name] for name in names], _print_parameters)


def _find_matching(pattern: str, names: list[str]) -> list[str]:
    if pattern in names:
        return [pattern]
    wanted = pattern.lower() if {*pattern} & {*"*?"} else f"*{pattern.lower()}*"
    return [name for name in names if fnmatchcase(name.lower(), wanted)]


def _print_parameters(found: "list[Parameter]") -> None:
    for parameter in found:
        print_line(f"{parameter['name']}: {as_json(parameter['value'])}", "bold")
        source = f"from {parameter['source']}" if parameter["source"] else "without a value"
        print_line(f"  {parameter['type'] or 'Declared by no template'}, {source}", "dim")
        if parameter["description"]:
            print_line("  " + " ".join(parameter["description"].split()))
    if not found:
        print_line("The plan sets no value. Give a pattern to search the templates' defaults.")


@click.command("set")
@changes_plan
@click.argument("assignments", metavar="KEY=VALUE...", nargs=-1, required=True)
@validate_option
def set_values(plan: Plan, assignments: tuple[str, ...], validate: bool) -> Change:
    """Set parameters of plan NAME, in one revision.

    Whole numbers, true, false, and YAML that starts with [, { or a quote mark are read as such.
    Everything else is text. For a password, use `secret set`.

    \b
    Example:
      overcloud-pack set lab ComputeCount=3 'NtpServer=[a.example.org, b.example.org]'
    """
    return plan.set(parse_values(assignments, "KEY=VALUE"), validate)


@click.command()
@changes_plan
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
def unset(plan: Plan, keys: tuple[str, ...]) -> Change:
    """Remove values that were set on plan NAME.

    An environment's value, or the template's default, then applies again.
    """
    return plan.unset(keys)
