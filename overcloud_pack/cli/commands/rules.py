"""``overcloud-pack rules``"""

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.options import change_options, validate_option
from overcloud_pack.cli.output.printing import print_change, print_line
from overcloud_pack.cli.output.text import get_own_command
from overcloud_pack.client import Plan
from overcloud_pack.results import Rules


@click.command()
@reads_plan
@click.argument(
    "wanted", type=click.Choice(["heat", "tripleo", "tripleo-14"], case_sensitive=False), required=False
)
@change_options
@validate_option
def rules(plan: Plan, wanted: str | None, dry_run: bool, reason: str | None, validate: bool) -> None:
    """Show or switch the rules of plan NAME: plain Heat's, or TripleO's.

    Under `heat`, Heat gets what `openstack stack create` would send. TripleO's rules add passwords and
    a few values, and before release 14 they merge maps. --dry-run shows each value that would change.

    \b
    Examples:
      overcloud-pack rules web
      overcloud-pack rules web heat --dry-run
    """
    if wanted:
        answer(plan.editing(dry_run=dry_run, reason=reason).set_rules(wanted, validate), print_change)
    else:
        answer(plan.rules(), lambda found: _print_rules(plan.name, found))


def _print_rules(name: str, found: Rules) -> None:
    print_line(f"Plan {name} has the rules {found['rules']}.")
    if (usual := found["for_new_plan"]) != found["rules"]:
        print_line(f"A new plan of these files would have {usual}. To see what switching would change:")
        print_line(f"  {get_own_command()} rules {name} {usual} --dry-run")
