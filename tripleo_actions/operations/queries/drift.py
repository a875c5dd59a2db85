"""Whether a plan and its stack have parted, and where."""

from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import join_names
from overcloud_pack.framework.action import Call
from tripleo_actions.configure.servers import USER_DATA
from tripleo_actions.errors import DriftFound
from tripleo_actions.heat.forecast import differences, real_drift
from tripleo_actions.heat.forecast.definitions import Definitions
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.heat.stacks.real_resources import RealResources
from tripleo_actions.operations.deploying import ownership, records, status
from tripleo_actions.operations.deploying.assessment import fill_hidden_values
from tripleo_actions.operations.deploying.preparation import build_deployment_request
from tripleo_actions.operations.deploying.upstream import Upstream
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import render, rules
from tripleo_actions.plan.diff.semantic import MOST_LISTED, diff
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.records.deployments import Deployment, Deployments

_NAMED = 10


def detect(context: PlanContext, enforce: bool) -> results.Drift:
    checkout, deployments = context.read(), context.deployments
    stack = context.find_stack()
    record = records.find_running(deployments, stack)
    deployed = records.open_revision(checkout, record)
    differing: dict[str, Any] = {"parameters": {}, "resources": []}
    if stack is None:
        findings = _judge_without_stack(deployments)
    else:
        touched = record is None or record.stack_changed_at not in (None, stack.changed_at)
        plan, live = render.generate(deployed or checkout.plan), LiveStack(context.stacks, stack)
        if touched:
            differing = _find_differences(context.call, live, plan)
        findings = _judge_stack(stack, record, touched, differing)
        if stack.status == "ROLLBACK_FAILED" and _asked_for_rollback(deployments):
            findings = {"stack_failed": f"The rollback of stack {stack.name} failed. Deploy the plan again."}
        if not ownership.is_own(context, stack):
            findings["stack_changed"] = ownership.describe_foreign(context.name)
        # Then resources are not meant to be as their templates say.
        if not (stack.in_progress or stack.action in ("SUSPEND", "DELETE")) and (
            real := _list_real_differences(context.call, live, plan)
        ):
            differing["resources"] = [*differing["resources"], *real][:MOST_LISTED]
            paths = join_names(dict.fromkeys(entry["path"] for entry in real), _NAMED)
            findings["resources_changed"] = f"These resources are not as Heat left them: {paths}."
    unfinished = status.explain_unfinished(context, stack)
    findings |= {kind: message for kind, message in unfinished.items() if kind == "unfinished"}
    if findings and enforce:
        raise DriftFound(" ".join(findings.values()), details=differing if any(differing.values()) else None)
    findings |= unfinished
    undeployed = diff(deployed, checkout.plan) if deployed else {}
    undeployed.pop("layout", None)
    if record and undeployed:
        findings["undeployed_changes"] = (
            f"Revision {record.revision} is deployed, but the plan is at {checkout.number}."
        )
    if deployed and (stale := Upstream(context.call).list_stale(deployed)):
        findings["inputs_changed"] = (
            f"The sources of these inputs have changed since the deployment: {join_names(stale, _NAMED)}."
        )
    calm = f"Plan {context.name} " + ("matches its stack." if stack else "is not deployed.")
    return {
        "message": " ".join(findings.values()) or calm,
        "drifted": bool(findings),
        "findings": [{"kind": kind, "message": message} for kind, message in findings.items()],
        "revision": checkout.number,
        "deployed_revision": record.revision if record else None,
        "stack_status": stack.status if stack else None,
        "diff": undeployed,
        "parameters": differing["parameters"],
        "resources": differing["resources"],
    }


def _asked_for_rollback(deployments: Deployments) -> bool:
    last = next((record for record in records.list_current(deployments) if record.reached_heat), None)
    return bool(last and last.rollback_asked_at)


def _judge_without_stack(deployments: Deployments) -> dict[str, str]:
    for record in deployments.newest_first(records.RECENT):
        if record.operation == "undeploy" and record.sent_at:
            break
        if record.reached_heat:
            return {"stack_deleted": "The stack was deleted outside the pack."}
    return {}


def _judge_stack(
    stack: Stack, record: Deployment | None, touched: bool, differing: dict[str, Any]
) -> dict[str, str]:
    findings = {}
    # A check, a suspension or a rollback gives the stack a new time too.
    if record is None or any(differing.values()) or (touched and stack.action == "UPDATE"):
        names = {
            "Parameters": [*differing["parameters"]],
            "Resources": [resource["path"] for resource in differing["resources"]],
        }
        told = "".join(
            f" {what} that differ: {', '.join(name[:_NAMED])}." for what, name in names.items() if name
        )
        findings["stack_changed"] = (
            f"Stack {stack.name} was changed outside the pack, at {stack.changed_at}.{told}"
        )
    if stack.status == "SUSPEND_COMPLETE":
        findings["stack_suspended"] = f"Stack {stack.name} is suspended."
    elif not (stack.deployed or stack.in_progress or (record and stack.status == "ROLLBACK_COMPLETE")):
        findings["stack_failed"] = f"Stack {stack.name} is {stack.status}."
    return findings


def _list_real_differences(call: Call, live: LiveStack, deployed: Plan) -> list[dict[str, Any]]:
    found = real_drift.find_all(Definitions(live.request, live), RealResources(call.cloud))
    secrets = Secrets(deployed)
    return [{**entry, "message": secrets.redact(entry["message"])} for entry in found]


def _find_differences(call: Call, live: LiveStack, deployed: Plan) -> dict[str, Any]:
    secrets = Secrets(deployed)
    sent = build_deployment_request(call, deployed, live.stack, "")
    # The pack's own values are no part of the plan.
    added = () if sent.is_plain else rules.ADDED_NAMES
    names = (*added, *(name for name in sent.values if name.endswith(USER_DATA)))
    own = {name: sent.values.get(name) for name in names}
    masked = live.request.with_defaults(own)
    return {
        "parameters": {
            name: {"deployed": secrets.redact_value(name, old), "live": secrets.redact_value(name, new)}
            for name, (old, new) in differences.compare_parameters(sent, masked).items()
        },
        "resources": list(differences.compare_resources(live, sent, fill_hidden_values(masked, sent)))[
            :MOST_LISTED
        ],
    }
