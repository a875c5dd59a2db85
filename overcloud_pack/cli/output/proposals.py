"""Prints what someone is asked to agree to: a proposal, or an undeployment."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.cli.output.preview import print_preview
from overcloud_pack.cli.output.printing import Section, print_line, print_section
from overcloud_pack.cli.output.text import get_own_command
from overcloud_pack.client import ClientError, Plan, Refused
from overcloud_pack.client.diff_rows import as_json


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


def print_deletions(plan: Plan) -> None:
    """A service that is down must not keep a stack from being deleted, so only a refusal is raised."""
    try:
        found = plan.deployments.preview_undeploy()
    except ClientError as error:
        if isinstance(error, Refused) and error.code in ("DeploymentRefused", "PlanNotFound", "PlanInUse"):
            raise
        print_line(f"What the stack holds cannot be listed. {error}", "yellow")
        return
    for section in list_deletion_sections(found):
        print_section(*section)
    print_line(found["message"], "bold")


def list_deletion_sections(found: Mapping[str, Any]) -> list[Section]:
    deleted = [(f"- {_describe(one)}", "bold red" if one["is_loss"] else "") for one in found["deleted"]]
    kept = [(f"= {_describe(entry)}", "green") for entry in found["kept"]]
    return [("Deleted", deleted), ("Kept, outside any stack", kept)]


def _describe(resource: Mapping[str, Any]) -> str:
    what = " ".join(
        filter(None, [resource["type"].rpartition("/")[2], resource["name"] and as_json(resource["name"])])
    )
    return ": ".join(filter(None, [f"{resource['path']} ({what})", resource["cause"]]))


def print_how_to_decide(plan_name: str, proposal: Mapping[str, Any]) -> None:
    done = {"deploy": "deployed", "undeploy": "undeployed", "exec": "run"}[proposal["operation"]]
    who = (
        f"someone other than {proposal['proposed_by']}"
        if proposal["approval"] == "another_user"
        else "someone"
    )
    print_line(f"Nothing is {done} yet: this waits until {who} approves it.", "yellow")
    for verb in ("approve", "reject"):
        print_line(f"  {get_own_command()} {verb} {plan_name} {proposal['deployment_id']}")
