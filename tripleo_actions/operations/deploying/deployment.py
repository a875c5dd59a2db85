"""A deployment from its first task until Heat has it: claim the plan, preview, and send exactly once."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, NotFound, Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.errors import DeploymentInProgress, DeploymentRefused, StackRejected, StalePreview
from tripleo_actions.heat.request import restrictions
from tripleo_actions.heat.stacks import login
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations import input_sources, reading
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import (
    claims,
    handover,
    objections,
    older_secrets,
    ownership,
    policies,
    previews,
    records,
    status,
)
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.operations.deploying.preparation import build_deployment_request
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps import agents
from tripleo_actions.operations.steps.phases import Phases
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan import policy
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployment, now
from tripleo_actions.store.records.previews import Preview
from tripleo_actions.store.records.runs import Choices

_LISTED_IN_RECORD = 100


def begin(call: Call, order: Order, choices: Choices) -> dict[str, Any]:
    """Claim the plan with a new record, fix the revision, and name the agents that it needs and leaves."""
    context = PlanContext(call, order.container)
    if order.deployment_id:
        record = records.require_going(context, order.deployment_id)
        if record.execution != call.credentials.execution_id or record.state != "provisioning":
            raise InvalidInput(
                "deployment_id continues a deployment that this execution began and previewed."
            )
    else:
        record, _ = _claim(call, order)
    if choices != Choices():
        try:
            Phases(call, order.container, record.id).choose(choices)
        except (InvalidInput, NotFound):
            _withdraw(context, record.id)
            raise
    plan = reading.read_rendered(call, order.container, record.revision)[0]
    return {
        "deployment_id": record.id,
        "revision": record.revision,
        "reviewed": record.state != "previewing",
        "approval": record.state == "previewing" and record.approval != "none",
        "runs_steps": order.run_steps
        and record.configures
        and (not order.deployment_id or bool(record.proposed_in)),
        "is_proposal": record.approval != "none",
        **agents.describe_needs(call, plan, record.members),
    }


def review(call: Call, order: Order, deployment_id: str, opened: Checkout | None = None) -> results.Preview:
    """Preview the deployment unless it came with a preview, and refuse it, clear it or have it wait."""
    context = PlanContext(call, order.container)
    record = records.require_going(context, deployment_id)
    preview = context.previews.get(record.preview_id)
    warnings = [Problem(**warning) for warning in record.warnings]
    try:
        preview = preview or previews.make(
            call,
            opened or context.read(),
            replace(order, replace=tuple(record.replace)),
            record.revision,
            warnings,
            is_guard=record.approval == "none",
        )
        if preview.needs_allow_destroy and not (order.allow_destroy or preview.id):
            # The refusal names it, so that a permission can cover exactly these losses.
            with context.lock():
                preview = previews.store(context, preview)
        previews.refuse_losses(preview, order)
    except (DeploymentRefused, InvalidInput):
        _withdraw(context, deployment_id)
        raise
    except StackRejected as error:
        records.finish(context, deployment_id, error.message, "")
        raise
    with context.lock():
        record = records.require_going(context, deployment_id)
        if record.state == "previewing":
            if not preview.id:
                preview = previews.store(context, preview.model_copy(update={"used_by": record.id}))
            record = _attach_preview(record, preview, order.allow_destroy)
            context.deployments.put(record)
    if record.approval == "none":
        call.warnings += records.choose_heat_login(context, context.find_stack(), order.minutes).warnings
    return {**previews.show_preview(preview), "approval": record.approval}


def deploy(call: Call, order: Order) -> Deployment:
    """Without `deployment_id` this begins and reviews the deployment as well."""
    context = PlanContext(call, order.container)
    stacks, deployments = Stacks(call.cloud), context.deployments
    plans = open_plans(call)
    deployment_id, opened = (
        (order.deployment_id, None) if order.deployment_id else _begin_and_review(call, order)
    )
    with plans.lock(order.container):
        # The record's revision cannot change, and a plan that was deleted meanwhile has no record.
        checkout = opened or plans.read(order.container)
        if (record := deployments.get(deployment_id)) and record.stack_changed_at:
            return record
        stack = stacks.find(order.container)
        if not (record and stack and stack.deployment_id == deployment_id):
            going = records.require_going(context, deployment_id, record)
            record = _send(call, checkout, order, stack, going)
            stack = stacks.find(order.container)
        record = records.note_stack(record, stack)
        deployments.put(record)
        if stack and record.policy:
            ownership.note(context, stack, record.policy)
        return record


def _claim(call: Call, order: Order) -> tuple[Deployment, Checkout]:
    context = PlanContext(call, order.container)
    deployments = context.deployments
    with open_plans(call).editing(order.container) as checkout:
        deployment_id = deployments.make_id_for(call.task_key)
        if record := deployments.get(deployment_id):
            return record, checkout
        stack = context.find_stack()
        holders = claims.refuse_if_held(context)
        _refuse_unless_possible(context, stack)
        in_force = policies.find_in_force(context, stack, checkout).approval
        approval = policy.choose_strictest(in_force, "anyone" if order.approval else "none")

        def refuse_objections(files: Plan) -> None:
            unread = order.preview_unread or not order.preview_id
            if unread and approval == "none" and (found := objections.find(call, checkout, files, stack)):
                raise DeploymentRefused(
                    "Preview this, and deploy that preview by its id if you mean it", found
                )

        if not order.preview_id and (fresh := previews.find_fresh_inputs(call, checkout, order.revision)):
            made = previews.make_for_fresh_inputs(call, checkout, order, fresh, [])
            made = previews.store_with_files(context, checkout, made, fresh)
            order = replace(order, revision=None, preview_id=made.id, preview_unread=True)
        if order.preview_id:
            taken = previews.take(call, checkout, order, stack, deployment_id, refuse_objections)
            revision, warnings = taken.revision, list[Problem]()
        else:
            refuse_objections(checkout.at(order.revision))
            older_secrets.refuse(call, checkout, order, order.revision, stack)
            revision, warnings = previews.pin_revision(call, checkout, order.revision)
            validate_and_render(checkout.at(revision))
        for earlier in holders:
            # A workflow of the caller's own may run `begin`, and then `deploy` without the record's id.
            if earlier.state == "previewing" and earlier.workflow_execution == call.workflow_execution_id:
                deployments.remove(earlier.id)
        running, plan = records.find_running(deployments, stack), checkout.at(revision)
        rules = policy.load(plan)
        # A plan that was restored, or edited in Swift, has not told its sources yet.
        input_sources.note_use(call.cloud.swift, plan)
        record = records.make_record(call, deployment_id, "deploy", "previewing", order.minutes).changed(
            revision=revision,
            of_newest=revision == checkout.number,
            preview_id=order.preview_id,
            replace=list(order.replace),
            policy=rules,
            approval=policy.choose_strictest(rules.approval, approval),
            configures=order.configures or (order.run_steps and STEPS_FILE in plan),
            steps_pending=STEPS_FILE in plan,
            stack_before=stack and stack.version,
            follows=running and running.id,
            warnings=[warning.to_dict() for warning in warnings],
        )
        if record.approval != "none":
            record = record.changed(proposal=handover.describe_proposal(call))
        claims.take(context, record, stack)
        return record, checkout


def _refuse_unless_possible(context: PlanContext, stack: Stack | None) -> None:
    if stack is None and context.call.credentials.scheduled:
        raise DeploymentRefused(
            f"A cron trigger cannot create stack {context.name}: Heat needs a trust of its own, and none "
            "can be made from the trigger's. Deploy the plan once by hand; the trigger can then update it."
        )
    if stack is None and (other := next(context.stacks.find_named_like(context.name), None)):
        raise DeploymentRefused(
            f"Heat takes {context.name} for the name of its stack {other.name}. "
            "Copy the plan to another name."
        )
    if stack and stack.in_progress:
        raise DeploymentInProgress(status.describe_work(context.call, stack))
    if stack and stack.action == "SUSPEND":
        raise DeploymentRefused(
            f"Stack {context.name} is {stack.status}. Run `openstack stack resume` first."
        )
    if stack and stack.action == "DELETE":
        raise DeploymentRefused(f"Stack {context.name} is {stack.status}. Run undeploy_plan again first.")


def _withdraw(context: PlanContext, deployment_id: str) -> None:
    """A refused deployment leaves no record."""
    with context.lock():
        context.deployments.remove(deployment_id)


def _attach_preview(record: Deployment, preview: Preview, allow_destroy: bool) -> Deployment:
    shown = preview.shown
    return record.changed(
        state="provisioning" if record.approval == "none" else "awaiting_approval",
        warnings=shown["warnings"][:_LISTED_IN_RECORD],
        preview_id=preview.id,
        preview={
            "message": shown["message"],
            "resource_changes": {kind: len(listed) for kind, listed in shown["resource_changes"].items()},
            "destroys": shown["destroys"][:_LISTED_IN_RECORD],
        },
        lost_ids=preview.lost_ids + (preview.lost_ids_if_allowed if allow_destroy else []),
        members=preview.members,
        stack_before=preview.stack,
    )


def _begin_and_review(call: Call, order: Order) -> tuple[str, Checkout]:
    record, checkout = _claim(call, order)
    if record.approval != "none":
        _withdraw(PlanContext(call, order.container), record.id)
        raise DeploymentRefused("The plan's policy requires approval. Run deploy_plan, which waits for it.")
    if record.state == "previewing":
        review(call, order, record.id, checkout)
    return record.id, checkout


def _send(
    call: Call, checkout: Checkout, order: Order, stack: Stack | None, record: Deployment
) -> Deployment:
    context = PlanContext(call, order.container)
    deployments = context.deployments
    preview = context.previews.get(record.preview_id)
    if preview is None or record.state not in ("provisioning", "in_heat"):
        raise DeploymentRefused(f"Deployment {record.id} is {record.state}, so it cannot go to Heat.")
    if preview.stack != (stack and stack.version):
        stale = StalePreview("The stack changed after the preview. Preview and deploy it again.")
        deployments.put(record.finished("STALE", stale.message))
        raise stale
    previews.refuse_losses(preview, order)
    plan, sent_at = validate_and_render(checkout.at(record.revision))[0], record.sent_at or now()
    identifier = replace(order, skip_deploy_identifier=preview.skip_deploy_identifier).identifier(sent_at)
    restricted = preview.restricted + ([] if order.allow_destroy else preview.restricted_unless_allowed)
    inventory = ServerInventory(call, plan, record.members)
    request = restrictions.restrict_replacement(
        build_deployment_request(call, plan, stack, identifier, inventory), restricted
    )
    given = records.choose_heat_login(context, stack, order.minutes)
    given.require_lasting_trust(request)
    call.warnings += given.warnings
    told = [Problem(warning).to_dict() for warning in given.warnings]
    record = record.changed(
        state="in_heat",
        warnings=[*(entry for entry in told if entry not in record.warnings), *record.warnings],
        sent_at=sent_at,
        deadline=sent_at + timedelta(minutes=order.minutes),
        configures=record.configures or order.configures,
        retires=bool(inventory.unwanted),
    )
    deployments.put(record)
    try:
        _mark_for_replacement(call, preview, unhealthy=True)
        with login.explain_trust_failures(call, order.container):
            Stacks(given.cloud).deploy(
                order.container, stack, request, record.id, order.minutes, Secrets(plan)
            )
    except (StackRejected, DeploymentRefused) as error:
        _mark_for_replacement(call, preview, unhealthy=False)
        deployments.put(record.finished("FAILED", error.message))
        raise
    return record


def _mark_for_replacement(call: Call, preview: Preview, unhealthy: bool) -> None:
    reason = f"{call.cloud.user_name} is replacing it" if unhealthy else "It was not replaced after all"
    for path, stack in preview.to_mark.items():
        Stacks(call.cloud).mark_unhealthy(stack, path.rpartition("/")[2], unhealthy, reason)
