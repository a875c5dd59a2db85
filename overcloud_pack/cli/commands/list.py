"""``overcloud-pack list``"""

import click

from overcloud_pack.cli.answers import answer, answering, open_plans
from overcloud_pack.cli.output.printing import format_time, print_table
from overcloud_pack.results import Summary


@click.command("list")
@click.argument("search", metavar="[TEXT]", required=False)
@answering
def list_plans(search: str | None) -> None:
    """List the project's plans, with the state and the last change of each.

    With TEXT, only those whose names hold it.
    """
    answer(open_plans().summaries(search), _print_plans)


def _print_plans(found: "list[Summary]") -> None:
    rows = (
        (
            summary["name"],
            summary["revision"],
            summary["state"],
            format_time(summary["changed_at"]),
            summary["changed_by"],
            _list_notes(summary),
        )
        for summary in found
    )
    columns = ("Plan", "Revision", "State", "Changed (UTC)", "By", "Notes")
    print_table("", columns, rows, "No plan was found. `push` makes one from a folder.")


def _list_notes(plan: Summary) -> list[str]:
    notes = {
        "undeployed changes": plan["undeployed_changes"],
        "waits for approval": plan["awaiting_approval"],
    }
    return [note for note, applies in notes.items() if applies] + (
        [plan["problem"]] if plan["problem"] else []
    )
