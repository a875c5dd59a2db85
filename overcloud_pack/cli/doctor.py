"""``overcloud-pack doctor``"""

import click

from overcloud_pack.cli.common import cloud_option, connect, reported


@click.command()
@cloud_option
@reported()
def doctor() -> None:
    """Check an installation, and say how to mend each fault.

    It asks Mistral's engines and executors what they have, and tries Keystone, Swift, Heat, the
    locks, a cron trigger and the agents' broker. It removes the trust and the trigger that it
    makes. The exit status is 1 if there is a fault, and 0 if there are only warnings.

    \b
    Example:
      overcloud-pack doctor --os-cloud undercloud-admin
    """
    from overcloud_pack.doctor.checks import CHECKS
    from overcloud_pack.doctor.installation import Installation

    installation = Installation(connect(sandbox_user="admin"))
    faulty = []
    for check in CHECKS:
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
    click.echo(
        f"Answered: {', '.join(sorted(node.name for node in installation.census.nodes)) or 'no node'}."
    )
    if faulty:
        raise click.ClickException(f"There are faults in: {', '.join(faulty)}.")
