"""``overcloud-pack environment``"""

from typing import Any

import click

from overcloud_pack.cli.answers import answer, changes_plan, reads_plan
from overcloud_pack.cli.output.printing import print_table
from overcloud_pack.client import Plan
from overcloud_pack.results import Change

paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True)


@click.group()
def environment() -> None:
    """List, enable and disable a plan's Heat environments."""


@environment.command("list")
@reads_plan
@click.option("--available", is_flag=True, help="Also list those that are not enabled.")
def list_environments(plan: Plan, available: bool) -> None:
    """List the environments of plan NAME, in order: a later one wins."""
    enabled = plan.describe()["environments"]
    titles = {
        environment["file"]: environment.get("title")
        if environment.get("title") != environment["file"]
        else None
        for topic in plan.capabilities().values()
        for group in topic.get("environment_groups") or ()
        for environment in group.get("environments") or ()
    }
    paths = [*enabled, *(path for path in titles if available and path not in enabled)]
    answer([{"path": path, "enabled": path in enabled, "title": titles.get(path)} for path in paths], _print)


def _print(found: list[dict[str, Any]]) -> None:
    rows = ((entry["path"], "yes" if entry["enabled"] else "no", entry["title"]) for entry in found)
    print_table("", ("Environment", "Enabled", "Title"), rows, "No environment is enabled.")


@environment.command()
@changes_plan
@paths_argument
def enable(plan: Plan, paths: tuple[str, ...]) -> Change:
    """Enable environments that plan NAME has among its files.

    They go last. To bring a local file, use `push NAME -e FILE`.
    """
    return plan.choose_environments(dict.fromkeys(paths, True))


@environment.command()
@changes_plan
@paths_argument
def disable(plan: Plan, paths: tuple[str, ...]) -> Change:
    """Disable environments of plan NAME. Their files stay."""
    return plan.choose_environments(dict.fromkeys(paths, False))
