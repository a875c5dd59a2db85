"""Making and storing previews, and holding a deployment to the one that it was given."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from overcloud_pack import results
from overcloud_pack.errors import Busy, InvalidInput, NotFound, Problem
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DeploymentRefused, PlanNotFound, StalePreview
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.heat.stacks.real_resources import RealResources
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import (
    Change,
    commit_change,
    make_origin,
    open_plans,
    record_direct_edits,
    require_expected,
)
from tripleo_actions.operations.deploying import objections, older_secrets, records
from tripleo_actions.operations.deploying.assessment import Assessment, assess
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.operations.deploying.preparation import prepare_files
from tripleo_actions.operations.deploying.upstream import Upstream
from tripleo_actions.operations.editing import arranging, intake
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.steps.forecast import forecast_steps
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import now
from tripleo_actions.store.records.previews import Preview, Previews, Source

_AGAIN = "Preview it again."


def pin_revision(call: Call, checkout: Checkout, revision: int | None) -> tuple[int, list[Problem]]:
    """Direct edits are recorded first, so that the number keeps its meaning. Returns warnings too."""
    warnings = record_direct_edits(call, checkout) if revision is None else []
    if revision in (None, checkout.number) and (checkout.direct_edits or checkout.head is None):
        validate_and_render(checkout.plan)
        checkout.flush(make_origin(call, ""))
    return revision or checkout.number, warnings


def preview_revision(call: Call, order: Order, enforce: bool) -> results.Preview:
    context = PlanContext(call, order.container)
    with open_plans(call).editing(order.container) as checkout:
        require_expected(checkout, Edit(order.container, expected_revision=order.expected_revision))
        revision, warnings = pin_revision(call, checkout, order.revision)
    if fresh := find_fresh_inputs(call, checkout, revision):
        preview = make_for_fresh_inputs(call, checkout, order, fresh, warnings)
    else:
        preview = make(call, checkout, order, revision, warnings)
    with context.lock():
        preview = store_with_files(context, checkout, preview, fresh)
    if enforce:
        refuse_losses(preview, order)
    return show_preview(preview)


def preview_source(call: Call, order: Order, edit: Edit, wanted: arranging.Intake) -> results.Preview:
    """Preview what the plan would be after a push, and leave the plan as it is."""
    context = PlanContext(call, order.container)
    plans, dry_run = open_plans(call), replace(edit, dry_run=True)
    files = wanted.fetch() if wanted.fetch else {}
    wanted = replace(wanted, fetch=lambda: files)
    try:
        checkout = plans.read(order.container)
    except PlanNotFound:
        taken = intake.create(call, dry_run, wanted)
        found = assess_files(call, None, Upstream(call).refresh(taken.plan), order)
        return found.shown(None, taken.warnings, list_due_steps(call, found))
    taken = intake.update(call, dry_run, wanted)
    if not taken.before.is_same_as(checkout.plan):
        raise Busy(f"Plan {order.container} changed while it was previewed.")
    plan = Upstream(call).refresh(taken.plan)
    preview = make(call, checkout, order, None, taken.warnings, plan)
    if checkout.head is None:
        # A plan that tripleo-common made has no history yet, where a preview would go.
        return show_preview(preview)
    asked = intake.receive_files(wanted)[0].request
    source = Source(reason=edit.reason or wanted.reason, commit=asked.commit, dirty=asked.dirty)
    with context.lock():
        return show_preview(
            store_with_files(context, checkout, preview.model_copy(update={"source": source}), plan)
        )


def find_fresh_inputs(call: Call, checkout: Checkout, revision: int | None) -> Plan | None:
    """The newest revision with today's values of its inputs, if they differ from its own."""
    plan = checkout.at(revision)
    if (fresh := Upstream(call).refresh(plan)).is_same_as(plan):
        return None
    if revision not in (None, checkout.number):
        raise DeploymentRefused(
            f"Revision {revision} has values that its inputs' sources no longer have. "
            "Roll the plan back to it, which takes today's, and deploy that."
        )
    return validate_and_render(fresh)[0]


def make_for_fresh_inputs(
    call: Call, checkout: Checkout, order: Order, fresh: Plan, warnings: list[Problem]
) -> Preview:
    preview = make(call, checkout, order, None, warnings, fresh)
    return preview.model_copy(update={"source": Source(reason="Take the inputs' values")})


def store_with_files(
    context: PlanContext, checkout: Checkout, preview: Preview, plan: Plan | None
) -> Preview:
    """Also how `plan` differs from the stored one, which takes it when deployed. Needs the plan's lock."""
    if not (plan and preview.source):
        return store(context, preview)
    preview.source.removed = sorted(checkout.plan.keys() - plan.keys() - checkout.plan.rendering.outputs)
    sources = {path: blob for path, blob in plan.blobs.items() if path not in plan.rendering.outputs}
    preview = store(context, preview)
    if changed := {path: blob for path, blob in sources.items() if blob.digest != checkout.plan.digest(path)}:
        context.previews.put_files(preview.id, archive.pack(Plan(context.name, changed)))
    return preview


def make(
    call: Call,
    checkout: Checkout,
    order: Order,
    revision: int | None,
    warnings: list[Problem],
    files: Plan | None = None,
    is_guard: bool = False,
) -> Preview:
    """Ask Heat, without the plan's lock. The preview has no id until it is stored."""
    files = checkout.at(revision) if files is None else files
    found = assess_files(call, checkout, files, order, is_guard)
    warnings = [*objections.find(call, checkout, files, found.live.stack if found.live else None), *warnings]
    warnings += Upstream(call).warn_of_undeployed_secrets(files)
    return Preview(
        id="",
        user=call.cloud.user_name,
        created_at=now(),
        lineage=checkout.lineage,
        head=checkout.revision_id(),
        revision=revision,
        content=files.content_digest(),
        stack=found.live.stack.version if found.live else None,
        stack_content=found.live.digest if found.live else None,
        skip_deploy_identifier=order.skip_deploy_identifier,
        needs_allow_destroy=[problem.to_dict() for problem in found.needs_allow_destroy],
        protected=[problem.to_dict() for problem in found.protected],
        lost_ids=found.lost_ids(),
        lost_ids_if_allowed=found.lost_ids(refusable=True),
        replace=sorted(order.replace),
        to_mark=found.forecast.to_mark,
        key_pairs=found.key_pairs(call),
        members=found.forecast.members,
        shown=dict(found.shown(revision, warnings, [] if is_guard else list_due_steps(call, found))),
        **found.restricted(),
    )


def store(context: PlanContext, preview: Preview) -> Preview:
    """Needs the plan's lock. The oldest previews go, unless a deployment still waits on them."""
    previews = context.previews
    open_plans(context.call).require(context.name)
    preview = preview.model_copy(update={"id": previews.make_id_for(context.call.task_key)})
    previews.put(preview)
    if surplus := previews.surplus():
        current = records.list_current(context.deployments)
        previews.remove({*surplus} - {record.preview_id for record in current if record.outcome is None})
    return preview


def show_preview(preview: Preview) -> results.Preview:
    return cast(results.Preview, {**preview.shown, "preview_id": preview.id or None})


def reopen(context: PlanContext, preview_id: str) -> results.StoredPreview:
    checkout, preview, obstacle = context.read(), context.previews.get(preview_id), None
    if preview is None or preview.lineage != checkout.lineage:
        raise NotFound(f"Plan {context.name} has no such preview. {_AGAIN}")
    try:
        _require_same_plan(checkout, preview)
        require_same_stack(context.call, preview, context.find_stack())
    except StalePreview as stale:
        obstacle = stale.message
    if preview.used_by:
        obstacle = f"A deployment has used this preview. {_AGAIN}"
    return {**show_preview(preview), "obstacle": obstacle, "used_by": preview.used_by}


def _require_same_plan(checkout: Checkout, preview: Preview) -> bool:
    """Returns whether the previewed files have been pushed since."""
    pushed = preview.source is not None and checkout.plan.content_digest() == preview.content
    if preview.head != checkout.revision_id() and not pushed:
        raise StalePreview(
            f"The plan changed after the preview, and is at revision {checkout.number}. {_AGAIN}"
        )
    return pushed


def refuse_losses(preview: Preview, order: Order) -> None:
    if preview.protected:
        raise DeploymentRefused(
            "The plan's policy protects what this would destroy, and no flag overrides it. "
            "First deploy a revision that only changes the policy",
            [Problem(**entry) for entry in preview.protected],
        )
    if preview.needs_allow_destroy and not order.allow_destroy:
        raise DeploymentRefused(
            f"To allow these losses and no others, deploy preview {preview.id} with allow_destroy",
            [Problem(**entry) for entry in preview.needs_allow_destroy],
            {"plan": order.container, "preview_id": preview.id},
        )


def take(
    call: Call,
    checkout: Checkout,
    order: Order,
    stack: Stack | None,
    deployment_id: str,
    check: Callable[[Plan], None],
) -> Preview:
    """Use up the order's preview, and store its files if `check` passes them. Needs the plan's lock."""
    previews = Previews(call.cloud.swift, order.container)
    preview = previews.get(order.preview_id)
    if preview is None or preview.lineage != checkout.lineage:
        raise StalePreview(f"Plan {order.container} has no preview {order.preview_id}. {_AGAIN}")
    if preview.used_by and not preview.used_by.endswith(call.task_key):
        raise StalePreview(f"Deployment {preview.used_by} has used this preview. {_AGAIN}")
    pushed = _require_same_plan(checkout, preview)
    require_same_stack(call, preview, stack)
    require_key_pairs(call, preview)
    _refuse_other_choices(order, preview)
    refuse_losses(preview, order)
    if preview.source and not pushed:
        _store_files(call, checkout, preview, preview.source, check)
    else:
        check(checkout.at(preview.revision))
        older_secrets.refuse(call, checkout, order, preview.revision, stack)
    revision = pin_revision(call, checkout, preview.revision)[0]
    preview = preview.model_copy(update={"used_by": deployment_id, "revision": revision})
    previews.put(preview)
    return preview


def require_same_stack(call: Call, preview: Preview, stack: Stack | None) -> None:
    if preview.stack != (stack and stack.version) or (
        stack and preview.stack_content != LiveStack(Stacks(call.cloud), stack).digest
    ):
        became = f"is now {stack.status}" if stack else "is now gone"
        raise StalePreview(f"The stack changed after the preview, and {became}. {_AGAIN}")


def require_key_pairs(call: Call, preview: Preview) -> None:
    """A key pair belongs to a user, and Heat looks each server's up as whoever deploys."""
    real, problems = RealResources(call.cloud), []
    for name, fingerprint in preview.key_pairs.items() if preview.user != call.cloud.user_name else ():
        own = real.find_key_fingerprint(name)
        if own is None:
            problems.append(Problem("you have no key pair of this name", field=name))
        elif fingerprint and own and own != fingerprint:
            problems.append(Problem("yours is another key, which new servers would get", field=name))
    if problems:
        raise DeploymentRefused(
            f"Heat would use your key pairs, not those of {preview.user}. "
            "Import the same public key with `openstack keypair create --public-key FILE NAME`",
            problems,
        )


def _refuse_other_choices(order: Order, preview: Preview) -> None:
    if {*order.replace} - {*preview.replace}:
        raise InvalidInput("The preview was made without that `replace`. Preview with it, or leave it out.")
    if order.revision not in (None, preview.revision):
        raise InvalidInput(f"The preview is not of revision {order.revision}. Leave `revision` out.")
    if order.skip_deploy_identifier and not preview.skip_deploy_identifier:
        raise InvalidInput(
            "The preview was made without skip_deploy_identifier. Preview with it, or leave it out."
        )


def _store_files(
    call: Call, checkout: Checkout, preview: Preview, source: Source, check: Callable[[Plan], None]
) -> None:
    name = checkout.plan.name
    packed = Previews(call.cloud.swift, name).files(preview.id)
    changes = {**dict.fromkeys(source.removed), **(archive.unpack(packed) if packed else {})}

    def apply(current: Plan) -> Plan:
        plan = validate_and_render(current.overlay(changes))[0]
        if plan.content_digest() != preview.content:
            raise StalePreview(f"The previewed files no longer give the same plan. {_AGAIN}")
        check(plan)
        return plan

    commit_change(
        call,
        checkout,
        Edit(name),
        Change(
            source.reason,
            apply,
            whole_files=True,
            takes_inputs=True,
            commit=source.commit,
            dirty=source.dirty,
        ),
    )


def assess_files(
    call: Call, checkout: Checkout | None, files: Plan, order: Order, is_guard: bool = False
) -> Assessment:
    stack = Stacks(call.cloud).find(order.container)
    prepared = prepare_files(call, checkout, files, stack, order.identifier(now()))
    prepared = replace(prepared, request=replace(prepared.request, pending=order.pending_inputs))
    return assess(call, checkout, prepared, stack, order, is_guard)


def list_due_steps(call: Call, found: Assessment) -> list[dict[str, Any]]:
    prepared = found.prepared
    inventory = ServerInventory(call, prepared.plan, found.forecast.members, found.live)
    return forecast_steps(inventory, prepared.deployed, found.lost_ids(), bool(found.forecast.changes))
