"""Previews each plan of a stage in order, and follows a change downstream."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, PackError, Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.services.service_errors import translate_errors
from tripleo_actions.errors import DeploymentRefused, PlanNotFound
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.heat.stacks.real_resources import RealResources
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import deletions, objections, previews, records
from tripleo_actions.operations.deploying.assessment import Assessment
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.operations.deploying.upstream import Source, Upstream
from tripleo_actions.operations.editing import arranging, intake, last_upload
from tripleo_actions.plan import inputs, policy, system_file
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.checks import input_checks
from tripleo_actions.plan.files import Files, Plan
from tripleo_actions.plan.intake import site_request
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployment
from tripleo_actions.store.records.systems import Member, Operation, Run, SystemStore

_PLANS_AT_ONCE = 4


@dataclass
class Candidate:
    """A plan as the system's files would make it."""

    source: Source
    plan: Plan
    checkout: Checkout | None
    warnings: list[Problem] = field(default_factory=list)
    assessment: Assessment | None = None
    """None if the plan has nothing to do."""


def make_intake(system: str, files: Files) -> arranging.Intake:
    return arranging.Intake(
        f"Deploy system {system}", lambda: files, validate_stack=True, remove_missing=True
    )


def preview(call: Call, system: str, bundle: Files, operation: Operation) -> results.SystemPreview:
    names, store = system_file.list_bundled(bundle), SystemStore(call.cloud.swift, system)
    run, shown = (_preview_deployment if operation == "deploy" else _preview_undeployment)(
        call, system, names, bundle
    )
    busy = sum(member.changed for member in run.members.values())
    result: results.SystemPreview = {
        "message": f"{operation.capitalize()}ing system {system} changes {busy} of {len(names)} plans.",
        "preview_id": run.id,
        "operation": operation,
        "changed": bool(busy),
        "needs_allow_destroy": bool(run.needs_allow_destroy),
        "approval": run.approval,
        "proposed_by": None,
        "plans": [
            {"name": name, "needs": member.after, "preview": shown.get(name)}
            for name, member in run.members.items()
        ],
        "left": list_left(call, system, names),
    }
    store.put_preview(run, result, archive.pack(bundle))
    return result


def list_left(call: Call, system: str, names: Sequence[str]) -> list[str]:
    former = SystemStore(call.cloud.swift, system).read_stage().plans
    return [name for name in former if name not in names and open_plans(call).container(name).is_plan]


def has_nothing_to_do(upstream: Upstream, plan: Plan) -> bool:
    """By the records, and by what the services still have. It is far cheaper than a preview."""
    source = upstream.open(plan.name)
    context, stack = source.context, source.stack
    running = records.find_running(context.deployments, stack)
    if not (
        stack and running and running.stack_changed_at == stack.changed_at and _is_finished(stack, running)
    ):
        return False
    if not (source.plan.blobs == plan.blobs == source.checkout.plan.blobs) or upstream.list_stale(plan):
        return False
    resources, real = LiveStack(context.stacks, stack).resources.values(), RealResources(context.call.cloud)
    things = [
        (collection, resource.physical_id)
        for resource in resources
        if (collection := kinds.look_up(resource.type).real) and resource.physical_id
    ]
    # A registry may hide a server behind a name of the user's, which only a preview resolves.
    is_plain = all(resource.nested or resource.type.startswith("OS::") for resource in resources)
    real.load(things)
    return (
        is_plain
        and not any(resource.failed for resource in resources)
        and all(real.find(*thing) is not None for thing in things)
    )


def _preview_deployment(
    call: Call, system: str, names: list[str], bundle: Files
) -> tuple[Run, dict[str, results.Entry]]:
    upstream = Upstream(call)
    with ThreadPoolExecutor(_PLANS_AT_ONCE) as pool:
        opened = pool.map(
            lambda name: _open(upstream, system, name, system_file.unbundle(bundle, name)), names
        )
        candidates = dict(zip(names, opened, strict=True))
        needs = _list_needs({name: candidate.plan for name, candidate in candidates.items()})
        order = _sort(needs)
        # Each waits only for earlier ones, which the pool has begun already.
        assessing: dict[str, Future[None]] = {}

        def assess_in_turn(name: str) -> None:
            for needed in needs[name]:
                assessing[needed].result()
            _assess(upstream, candidates[name], candidates)

        for name in order:
            assessing[name] = pool.submit(assess_in_turn, name)
        for name in order:
            assessing[name].result()
    run, shown = Run(id=call.task_key, operation="deploy", members={}), {}
    for name in order:
        checkout, found = candidates[name].checkout, candidates[name].assessment
        member = run.members[name] = Member(
            after=needs[name], changed=False, head=checkout.revision_id() if checkout else None
        )
        if found:
            own = found.shown(None, candidates[name].warnings, previews.list_due_steps(call, found))
            shown[name] = dict(own)
            member.changed = shown[name]["changed"] = own["changed"] or not is_deployed(
                candidates[name].source
            )
            member.losses = list_losses(own)
            run.approval = policy.choose_strictest(
                run.approval, found.policy.approval if member.changed else "none"
            )
            run.refusals += _name_plan(name, found.protected)
            run.needs_allow_destroy += _name_plan(name, found.needs_allow_destroy)
    return run, shown


def is_deployed(source: Source) -> bool:
    running = records.find_running(source.context.deployments, source.stack)
    return bool(source.stack and running and _is_finished(source.stack, running))


def _is_finished(stack: Stack, running: Deployment) -> bool:
    return stack.deployed and running.is_good and not running.steps_pending


def list_losses(shown: results.Preview) -> list[tuple[str, str]]:
    return [
        (loss.get("field") or loss["message"], loss.get("physical_id") or "") for loss in shown["destroys"]
    ]


def _name_plan(name: str, problems: list[Problem]) -> list[results.Note]:
    return [
        replace(problem, field=f"{name}/{problem.field}" if problem.field else name).to_dict()
        for problem in problems
    ]


@contextmanager
def _blame(name: str) -> Iterator[None]:
    """An error says which plan it is about."""
    try:
        with translate_errors():
            yield
    except PackError as error:
        if "about" in error.details:
            raise
        raise type(error)(
            f"Plan {name}: {error.summary}", error.problems, {**error.details, "about": name}
        ) from None


def _open(upstream: Upstream, system: str, name: str, files: Files) -> Candidate:
    call, source, dry_run = upstream.call, upstream.open(name), Edit(name, dry_run=True)
    with _blame(name):
        try:
            checkout = source.checkout
        except PlanNotFound:
            made = intake.create(call, dry_run, make_intake(system, files))
            return Candidate(source, made.plan, None, made.warnings)
        if last_upload.is_in_place(call, checkout, _compute_digest(files)):
            return Candidate(source, checkout.plan, checkout)
        updated = intake.update(call, dry_run, make_intake(system, files))
        return Candidate(source, updated.plan, checkout, updated.warnings)


def note_upload(call: Call, name: str, files: Files, revision_id: str) -> None:
    last_upload.note_in_place(call, name, _compute_digest(files), revision_id)


def _compute_digest(files: Files) -> str:
    sent = {path: content for path, content in files.items() if path != site_request.REQUEST_FILE}
    return site_request.compute_digest(sent, site_request.Request.within(files))


def _list_needs(plans: Mapping[str, Plan]) -> dict[str, list[str]]:
    return {
        name: sorted({reference.plan for reference in inputs.load_if_valid(plan).values()} & plans.keys())
        for name, plan in plans.items()
    }


def _sort(needs: Mapping[str, list[str]]) -> list[str]:
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InvalidInput(
            f"Plans cannot use each other in a circle: {' uses '.join(reversed(error.args[1]))}."
        ) from None


def _assess(upstream: Upstream, candidate: Candidate, candidates: Mapping[str, Candidate]) -> None:
    plan, pending = candidate.plan, set()
    with _blame(plan.name):
        for name, reference in inputs.load(plan).items():
            earlier = candidates.get(reference.plan)
            if earlier and earlier.assessment and earlier.assessment.would_change(reference):
                input_checks.require_source(plan, name, earlier.plan)
                pending.add(name)
        if not pending and candidate.checkout and has_nothing_to_do(upstream, plan):
            return
        watched = {
            reference.key
            for other in candidates.values()
            for reference in inputs.load(other.plan).values()
            if reference.output and reference.plan == plan.name
        }
        order = Order(plan.name, 0, pending_inputs=frozenset(pending), watched_outputs=frozenset(watched))
        plan = upstream.refresh(plan, pending)
        candidate.assessment = previews.assess_files(upstream.call, candidate.checkout, plan, order)
        stack = candidate.source.context.find_stack()
        if candidate.checkout:
            candidate.warnings += objections.find(upstream.call, candidate.checkout, plan, stack)
        elif stack:
            raise DeploymentRefused(
                f"A stack named {plan.name} exists, and is no plan's. Run adopt_stack first."
            )


def _preview_undeployment(
    call: Call, system: str, names: list[str], bundle: Files
) -> tuple[Run, dict[str, results.Entry]]:
    upstream = Upstream(call)
    sources = {name: upstream.open(name) for name in names if open_plans(call).container(name).is_plan}
    needs, newest = (
        _list_needs({name: source.plan for name, source in sources.items()}),
        _list_needs({name: source.checkout.plan for name, source in sources.items()}),
    )
    users = {name: [user for user in sources if name in (*needs[user], *newest[user])] for name in sources}
    run, shown = Run(id=call.task_key, operation="undeploy", members={}), dict[str, results.Entry]()
    for name in _sort(users):
        stack = sources[name].stack
        run.members[name] = Member(
            after=users[name], changed=bool(stack), head=stack.version if stack else None
        )
        if stack:
            with _blame(name):
                shown[name] = dict(deletions.preview(sources[name].context, going_first=names))
            run.approval = policy.choose_strictest(run.approval, shown[name]["approval"])
    return run, shown
