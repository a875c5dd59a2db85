"""Where each of a project's plans stands: its revision, its last change and its deployment."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from overcloud_pack import results
from overcloud_pack.errors import NotFound, PackError, Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.services.service_errors import translate_errors
from tripleo_actions.errors import PlanNotFound
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import ownership, records, status
from tripleo_actions.operations.deploying.upstream import Upstream
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import inputs
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.container import Container
from tripleo_actions.store.records.deployments import Deployments

_PLANS_AT_ONCE = 8
_NO_CHANGE = results.LastChange(revision=None, changed_at=None, changed_by=None, reason=None)
_UNKNOWN = results.Standing(
    state=None,
    stack_status=None,
    deployed_revision=None,
    undeployed_changes=None,
    awaiting_approval=None,
    setback=None,
)


def list_page(call: Call, search: str, marker: str, limit: int | None) -> results.PlanList:
    """The plans after `marker` whose names hold `search`. One that cannot be read says why."""
    swift, plans = call.cloud.swift, open_plans(call)
    names = sorted(
        container
        for container in swift.containers()
        if "." not in container and search.lower() in container.lower()
    )
    limit = limit or len(names)
    later = (name for name in names if name > marker)
    found: list[Container] = []
    with ThreadPoolExecutor(_PLANS_AT_ONCE) as pool:
        listed = pool.submit(_list_stacks, call)
        # Only a container's own headers say whether it is a plan.
        while batch := list(islice(later, limit + 1 - len(found))):
            found += [container for container in pool.map(plans.container, batch) if container.is_plan]
        stacks, warnings = listed.result()
        rows = [row for row in pool.map(lambda item: _make_row(call, item, stacks), found[:limit]) if row]
    return {
        "plans": [row["name"] for row in rows],
        "details": rows,
        "next_marker": found[limit - 1].name if limit < len(found) else None,
        "warnings": [warning.to_dict() for warning in warnings],
    }


def summarize_plan(call: Call, checkout: Checkout) -> results.Summary:
    """One plan's row. Without Heat, it still says what Swift knows."""
    row: results.Summary = {
        "name": checkout.plan.name,
        "problem": None,
        **_UNKNOWN,
        **_read_last_change(checkout),
    }
    try:
        with translate_errors():
            return {**row, **_read_standing(call, checkout, Stacks(call.cloud).find(checkout.plan.name))}
    except PackError as error:
        return {**row, "problem": error.message}


def summarize_by_name(call: Call, name: str) -> results.Summary:
    """Also of a plan that does not exist yet."""
    try:
        return summarize_plan(call, open_plans(call).read(name))
    except PlanNotFound:
        return {"name": name, "problem": None, **_UNKNOWN, **_NO_CHANGE, "state": "ABSENT"}


def _list_stacks(call: Call) -> tuple[dict[str, Stack] | None, list[Problem]]:
    try:
        with translate_errors():
            return {stack.name: stack for stack in Stacks(call.cloud).all()}, []
    except PackError as error:
        return None, [Problem(f"The plans' states are not known. {error.message}")]


def _make_row(call: Call, container: Container, stacks: dict[str, Stack] | None) -> results.Summary | None:
    row: results.Summary = {"name": container.name, "problem": None, **_UNKNOWN, **_NO_CHANGE}
    try:
        with translate_errors():
            checkout = Checkout(call.cloud.swift, container.name, container=container)
            if checkout.direct_edits:
                # They may be the work of a writer that came in between, which a full read rules out.
                checkout = open_plans(call).read(container.name)
            row = {**row, **_read_last_change(checkout)}
            if stacks is not None:
                row = {**row, **_read_standing(call, checkout, stacks.get(container.name))}
    except PlanNotFound:
        return None
    except PackError as error:
        row["problem"] = error.message
    return row


def _read_last_change(checkout: Checkout) -> results.LastChange:
    if checkout.direct_edits or checkout.head is None:
        reason = "Direct edit in Swift" if checkout.direct_edits else None
        return {**_NO_CHANGE, "revision": checkout.number, "reason": reason}
    head = checkout.head.summary()
    return {
        "revision": checkout.number,
        "changed_at": head["created_at"],
        "changed_by": head["user"],
        "reason": head["reason"],
    }


def _read_standing(call: Call, checkout: Checkout, stack: Stack | None) -> results.Standing:
    deployments = Deployments(call.cloud.swift, checkout.plan.name)
    current = [records.reconcile(call, record, stack) for record in records.list_current(deployments)]
    running = records.find_running(deployments, stack)
    last_id = stack.deployment_id if stack else None
    last = next((record for record in current if record.id == last_id), None) or deployments.get(last_id)
    deployed = running.revision if running else None
    foreign = stack and not running and not ownership.is_own(PlanContext(call, stack.name), stack)
    state = status.judge_state(None if foreign else stack, current, last)
    return {
        "state": state,
        "setback": status.describe_setback(state, stack, current, last),
        "stack_status": stack.status if stack else None,
        "deployed_revision": deployed,
        "undeployed_changes": _differs(call, checkout, deployed) if stack else False,
        "awaiting_approval": any(record.state == "awaiting_approval" for record in current),
    }


def _differs(call: Call, checkout: Checkout, deployed: int | None) -> bool | None:
    """By content, since a rollback gives the deployed files a new number. None if that is not known."""
    if deployed is None:
        return None
    try:
        return checkout.at(deployed).blobs != checkout.plan.blobs or (
            inputs.VALUES_FILE in checkout.plan and bool(Upstream(call).list_stale(checkout.plan))
        )
    except NotFound:
        return None
