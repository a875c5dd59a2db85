"""Prints what waits for an approval."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.cli.forecast import print_preview
from overcloud_pack.cli.printing import print_line
from overcloud_pack.cli.text import own_command


def describe_proposal(proposal: Mapping[str, Any]) -> str:
    return f"{proposal['subject']}, proposed by {proposal['proposed_by']},"


def print_proposal(plan_name: str, proposal: Mapping[str, Any]) -> None:
    if proposal["command"]:
        print_line(proposal["command"])
    if not (preview := proposal["preview"]):
        return
    print_preview(plan_name, preview, how_to_deploy=False)
    if preview["needs_allow_destroy"]:
        print_line("Approving allows these losses.", "bold red")


def print_how_to_decide(plan_name: str, proposal: Mapping[str, Any]) -> None:
    done = {"deploy": "deployed", "undeploy": "undeployed", "exec": "run"}[proposal["operation"]]
    who = (
        f"someone other than {proposal['proposed_by']}"
        if proposal["approval"] == "another_user"
        else "someone"
    )
    print_line(f"Nothing is {done} yet: this waits until {who} approves it.", "yellow")
    for verb in ("approve", "reject"):
        print_line(f"  {own_command()} {verb} {plan_name} {proposal['deployment_id']}")
