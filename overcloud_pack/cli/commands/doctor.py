"""``overcloud-pack doctor``"""

import click

from overcloud_pack.cli import cloud_option
from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.login import connect
from overcloud_pack.doctor.checks import CHECKS
from overcloud_pack.doctor.installation import Installation


@click.command()
@cloud_option
@report_errors()
def doctor() -> None:
    """Check an installation, and say how to mend each fault.

    It asks Mistral's engines and executors what they have. It runs two of the pack's workflows,
    and tries Keystone, the object store, Heat, the locks, a cron trigger and the agents' broker.
    It removes what it makes. The exit status is 1 if there is a fault, and 0 if there are only warnings.

    \b
    Example:
      overcloud-pack doctor --os-cloud undercloud-admin
    """
    installation = Installation(connect(for_operator=True))
    with installation.sparing_the_engine():
        faulty = _report(installation)
    click.echo(
        f"Answered: {', '.join(sorted(node.name for node in installation.inventory.nodes)) or 'no node'}."
    )
    versions = {f"Mistral {node.mistral} with tooz {node.tooz}" for node in installation.inventory.nodes}
    click.echo(f"Versions: {'; '.join(sorted(versions)) or 'unknown'}.")
    if faulty:
        raise click.ClickException(f"There are faults in: {', '.join(faulty)}.")


def _report(installation: "Installation") -> list[str]:
    """Print each check as it ends, and return the names of those that found a fault."""
    faulty: list[str] = []
    for check in CHECKS:
        if check.is_for_operators and not installation.client.has_operator:
            continue
        if blockers := [name for name in check.needs if name in faulty]:
            click.echo(f"{'skipped':8}{check.name}, until this is fixed: {', '.join(blockers)}")
            continue
        findings = check.run(installation)
        if any(finding.is_fault for finding in findings):
            faulty.append(check.name)
        verdict, colour = (
            ("FAULT", "red")
            if check.name in faulty
            else ("warning", "yellow")
            if findings
            else ("ok", "green")
        )
        click.echo(f"{click.style(f'{verdict:8}', fg=colour)}{check.name}")
        for cure in dict.fromkeys(finding.cure for finding in findings):
            problems = [finding.problem for finding in findings if finding.cure == cure]
            click.echo("\n".join(f"{'':10}{line}" for line in [*problems, f"Cure: {cure}"]))
    return faulty
