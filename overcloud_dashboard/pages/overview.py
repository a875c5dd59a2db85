"""A plan at a glance, and what to do with it next."""

from dataclasses import dataclass

from overcloud_dashboard import topology
from overcloud_dashboard.page import Entry, Fragment, Page, url


@dataclass(frozen=True)
class Advice:
    sentence: str
    button: str
    tab: str
    colour: str = "info"


def _advice(plan: Entry, composition: Entry | None) -> Advice:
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
        composition = (
            self.read("tripleo.composition.describe", container=self.name) if self.plan["composed"] else None
        )
        advice = _advice(self.plan, composition)
        return {
            "advice": advice,
            "advice_url": url(advice.tab, self.name),
            "picture": topology.of_instances(composition) if composition else topology.of_roles(self.plan),
        }


class Stack(Fragment):
    """Heat may take long to work out a large stack's outputs."""

    template = "_stack.html"

    def context(self) -> Entry:
        drift = self.read("tripleo.deployment.detect_drift", container=self.name)
        found = (
            self.read("tripleo.deployment.get_outputs", container=self.name) if drift["stack_status"] else {}
        )
        return {
            "drift": drift,
            "changed_values": list((drift.get("parameters") or {}).items()),
            "outputs": sorted((found.get("outputs") or {}).items()),
            "warnings": found.get("warnings"),
        }
