"""``overcloud-pack policy``"""

import click

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.options import change_options
from overcloud_pack.cli.output.printing import print_change, print_line
from overcloud_pack.client import Plan
from overcloud_pack.results import Entry, Policies


@click.command()
@reads_plan
@click.option(
    "--approval",
    type=click.Choice(["none", "anyone", "another_user"], case_sensitive=False),
    help="Who must approve a deployment.",
)
@click.option("--protect", metavar="RESOURCE", multiple=True, help="What no flag may destroy, or `stack`.")
@click.option("--unprotect", metavar="RESOURCE", multiple=True, help="Remove such an entry.")
@change_options
def policy(
    plan: Plan,
    approval: str | None,
    protect: tuple[str, ...],
    unprotect: tuple[str, ...],
    dry_run: bool,
    reason: str | None,
) -> None:
    """Show or change who must approve for plan NAME, and what is protected.

    A new rule holds at once. One that you lift holds until the plan is deployed without it.

    \b
    Examples:
      overcloud-pack policy prod
      overcloud-pack policy prod --approval another_user --protect db --protect 'web/*/volume'
    """
    if approval or protect or unprotect:
        answer(
            plan.editing(dry_run=dry_run, reason=reason).set_policy(approval, protect, unprotect),
            print_change,
        )
    else:
        answer(plan.policy(), _print_policies)


def _print_policies(found: Policies) -> None:
    own, in_force = found["policy"], found["in_force"]
    print_line(_describe(own))
    if (own["approval"], {*own["protect"]}) != (in_force["approval"], {*in_force["protect"]}):
        print_line("In force until the next deployment:", "yellow")
        print_line(_describe(in_force))


def _describe(policy: Entry) -> str:
    return f"Approval: {policy['approval']}\nProtected: {', '.join(policy['protect']) or 'nothing'}"
