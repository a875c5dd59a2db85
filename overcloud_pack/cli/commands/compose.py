"""``overcloud-pack compose``"""

from typing import Any

import click

from overcloud_pack.cli.answers import answer, answering, changes_plan, open_plans
from overcloud_pack.cli.options import parse_values
from overcloud_pack.cli.output.printing import print_change, print_table
from overcloud_pack.cli.sync.gathering import gather_template_with_files
from overcloud_pack.client import Plan
from overcloud_pack.results import Change
from tripleo_actions.plan.archives import archive

version_option = click.option("--version", metavar="N", type=click.IntRange(1), help="Not the role's newest.")
members_argument = click.argument("members", metavar="[MEMBER...]", nargs=-1)


@click.group()
def compose() -> None:
    """Build a plan from plain Heat templates, each a role.

    \b
    Example:
      overcloud-pack compose register web web.yaml
      overcloud-pack compose create shop
      overcloud-pack compose add shop web --count 2
      overcloud-pack set shop web::image=debian
    """


@compose.command()
@click.argument("role")
@click.argument("template", metavar="FILE", type=click.Path(exists=True, dir_okay=False))
@answering
def register(role: str, template: str) -> None:
    """Add the template FILE, and the files that it refers to, to the project's catalogue as ROLE.

    Changed content makes a new version.
    """
    path, files = gather_template_with_files(template)
    answer(open_plans().register_role(role, archive.pack(files), path), print_change)


@compose.command()
@click.argument("role", required=False)
@answering
def roles(role: str | None) -> None:
    """List the catalogue's roles, with every version."""
    answer(open_plans().catalogue(role), _print_roles)


def _print_roles(found: list[dict[str, Any]]) -> None:
    rows = (
        (
            entry["name"],
            entry["version"],
            entry.get("description"),
            [*entry["parameters"]],
            [*entry["outputs"]],
        )
        for entry in found
    )
    print_table(
        "", ("Role", "Version", "Description", "Parameters", "Outputs"), rows, "The catalogue is empty."
    )


@compose.command()
@changes_plan
@click.option("--description", metavar="TEXT", help="What the plan is for.")
def create(plan: Plan, description: str | None) -> Change:
    """Create the empty composed plan NAME."""
    return plan.composition.create(description)


@compose.command()
@changes_plan
@click.argument("role")
@click.option("--as", "instance", metavar="INSTANCE", help="The instance's name, if not the role's.")
@version_option
@click.option("--count", metavar="N", type=click.IntRange(0), default=1, help="How many servers.")
def add(plan: Plan, role: str, instance: str | None, version: int | None, count: int) -> Change:
    """Add an instance of ROLE to plan NAME."""
    return plan.composition.add(role, instance, version, count)


@compose.command()
@changes_plan
@click.argument("instance")
def remove(plan: Plan, instance: str) -> Change:
    """Take INSTANCE out of plan NAME."""
    return plan.composition.remove(instance)


@compose.command()
@changes_plan
@click.argument("instance")
@version_option
def upgrade(plan: Plan, instance: str, version: int | None) -> Change:
    """Move INSTANCE of plan NAME to another version of its role."""
    return plan.composition.upgrade(instance, version)


@compose.command()
@changes_plan
@click.argument("instance")
@click.argument("count", type=click.IntRange(0))
@click.option(
    "--remove", "leaving", metavar="MEMBER", multiple=True, help="A member that must go. Repeatable."
)
def scale(plan: Plan, instance: str, count: int, leaving: tuple[str, ...]) -> Change:
    """Give INSTANCE of plan NAME COUNT servers."""
    return plan.composition.scale(instance, count, leaving)


@compose.command()
@changes_plan
@click.argument("key", metavar="KEY[=VALUE]")
@members_argument
@click.option("--value-from", metavar="MEMBER", help="The member whose value all get.")
def share(plan: Plan, key: str, members: tuple[str, ...], value_from: str | None) -> Change:
    """Feed parameters of several instances of plan NAME from one value.

    A MEMBER is INSTANCE::PARAMETER, or an instance that declares KEY. Without any, all that do.
    """
    [(name, value)] = parse_values([key], "KEY=VALUE").items() if "=" in key else [(key, None)]
    return plan.composition.share(name, members, value, value_from)


@compose.command()
@changes_plan
@click.argument("key")
@members_argument
def unshare(plan: Plan, key: str, members: tuple[str, ...]) -> Change:
    """Give members of the shared KEY of plan NAME their own value again."""
    return plan.composition.unshare(key, members)


@compose.command()
@changes_plan
@click.argument("parameter")
@click.argument("output")
@click.option(
    "--take", type=click.Choice(["first", "all"]), help="The first member's output, or a list of all."
)
def bind(plan: Plan, parameter: str, output: str, take: str | None) -> Change:
    """Feed INSTANCE::PARAMETER of plan NAME from INSTANCE::OUTPUT."""
    return plan.composition.bind(parameter, output, take)


@compose.command()
@changes_plan
@click.argument("parameter")
def unbind(plan: Plan, parameter: str) -> Change:
    """Make the bound INSTANCE::PARAMETER of plan NAME an ordinary one again."""
    return plan.composition.unbind(parameter)
