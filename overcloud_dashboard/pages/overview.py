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


def _choose_advice(plan: Description, composition: Composition | None) -> Advice:
    state = plan["state"] or ""
    if plan["awaiting_approval"]:
        return Advice("A deployment waits for approval.", "Review It", "deploy", "warning")
    if state in ("DEPLOYING", "UNDEPLOYING"):
        return Advice("Work on the stack is under way.", "Watch It", "deploy")
    if state.endswith("FAILED"):
        return Advice("The last operation on the stack failed.", "See Why", "deploy", "danger")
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
        sentence = f"Revision {plan['deployed_revision']} is deployed, and the plan has changed since."
        return Advice(sentence, "Go to Deploy", "deploy")
    if state == "DEPLOY_SUCCESS" and plan["deployed_revision"]:
        return Advice(
            "The plan is deployed, with no changes since.", "Schedule Checks", "schedules", "success"
        )
    return Advice("It is not known whether the stack matches the plan.", "Go to Deploy", "deploy", "warning")


class Overview(Page):
    template = "overview.html"

    def context(self) -> Entry:
        composition = self.handle.composition.describe() if self.plan["composed"] else None
        advice = _choose_advice(self.plan, composition)
        drawn = picture.lay_out_instances(composition) if composition else picture.lay_out_roles(self.plan)
        return {
            "advice": advice,
            "advice_url": url(advice.tab, self.name),
            "picture": drawn,
            "svg": mark_safe(drawn.draw("The plan's servers, and what joins them")),
        }


class Stack(Fragment):
    """Heat may take long to work out a large stack's outputs."""

    template = "_stack.html"

    def context(self) -> Entry:
        drift = self.handle.deployments.read_drift()
        found: Mapping[str, Any] = self.handle.deployments.describe_outputs() if drift["stack_status"] else {}
        return {
            "drift": drift,
            "changed_values": list((drift.get("parameters") or {}).items()),
            "outputs": sorted((found.get("outputs") or {}).items()),
            "warnings": found.get("warnings"),
        }
