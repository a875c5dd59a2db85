"""A plan at a glance, and what to do with it next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.safestring import mark_safe

from overcloud_dashboard.page import Entry, Fragment, Page, url
from overcloud_pack.client import picture
from overcloud_pack.results import Composition, Description


@dataclass(frozen=True)
class Advice:
    sentence: str
    button: str
    tab: str
    colour: str = "info"
    item: str | None = None


_SETBACKS = {
    "failed": ("The last operation on the stack failed.", "danger"),
    "cancelled": ("The last operation was cancelled. What it had done stays done.", "warning"),
    "rolled_back": ("The last deployment did not finish, and Heat rolled the stack back.", "warning"),
    "rollback_failed": ("Heat's rollback of the last deployment failed.", "danger"),
}


def _choose_advice(plan: Description, composition: Composition | None) -> Advice:
    state = plan["state"] or ""
    if plan["awaiting_approval"]:
        return Advice("A deployment waits for approval.", "Review It", "deploy", "warning")
    if state in ("DEPLOYING", "UNDEPLOYING"):
        return Advice("Work on the stack is under way.", "Watch It", "deploy")
    if setback := plan["setback"]:
        sentence, colour = _SETBACKS[setback["kind"]]
        return Advice(sentence, "See Why", "deploy", colour, setback["deployment_id"])
    if composition and not composition["instances"]:
        return Advice("The plan has no instances yet.", "Add Instance", "add_instance")
    if composition and composition["missing"]:
        return Advice(
            f"Values are missing: {', '.join(composition['missing'][:5])}.",
            "Set Parameters",
            "parameters",
            "warning",
        )
    if state == "UNDEPLOYED":
        return Advice(
            "The plan is not deployed. A preview shows what would be made.", "Go to Deploy", "deploy"
        )
    if plan["undeployed_changes"]:
        changed = "the plan or one of its inputs" if plan["inputs"] else "the plan"
        sentence = f"Revision {plan['deployed_revision']} is deployed, and {changed} has changed since."
        return Advice(sentence, "Go to Deploy", "deploy")
    if state == "DEPLOY_SUCCESS" and plan["deployed_revision"]:
        return Advice("The plan's newest revision is deployed.", "Schedule Checks", "schedules", "success")
    return Advice("It is not known whether the stack matches the plan.", "Go to Deploy", "deploy", "warning")


class Overview(Page):
    template = "overview.html"

    def context(self) -> Entry:
        composition = self.handle.composition.describe() if self.plan["composed"] else None
        advice = _choose_advice(self.plan, composition)
        drawn = picture.lay_out_instances(composition) if composition else picture.lay_out_roles(self.plan)
        return {
            "advice": advice,
            "advice_url": url(advice.tab, self.name, item=advice.item),
            "picture": drawn,
            "svg": mark_safe(drawn.draw("The plan's servers, and what joins them")),
            "system": self._draw_system() if self.plan["inputs"] or self.plan["dependants"] else "",
        }

    def _draw_system(self) -> Any:
        drawn = picture.lay_out_uses(self.handle.list_uses(), self.name)
        return mark_safe(drawn.draw("The plans that are joined to this one, and the values that they take"))


class Stack(Fragment):
    """Heat may take long to work out a large stack's outputs."""

    template = "_stack.html"

    def context(self) -> Entry:
        drift = self.handle.deployments.read_drift()
        found: Mapping[str, Any] = self.handle.deployments.describe_outputs() if drift["stack_status"] else {}
        return {
            "drift": drift,
            "behind": self._list_servers_behind() if drift["findings"] and drift["stack_status"] else [],
            "changed_values": list((drift.get("parameters") or {}).items()),
            "outputs": sorted((found.get("outputs") or {}).items()),
            "warnings": found.get("warnings"),
        }

    def _list_servers_behind(self) -> list[Entry]:
        servers = self.handle.deployments.servers()["servers"] if self.plan["has_steps"] else []
        return [server for server in servers if server["due"]]
