"""What may be deployed only on purpose: by a preview that someone has read, or with an approval."""

from collections.abc import Iterator
from typing import Any

from overcloud_pack.errors import Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.values import are_same
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.deploying import ownership, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployment, Deployments

# These say where values came from, and change with edits of any other value.
_BOOKKEEPING = ("last_push", "passwords_set_by_hand")


def find(call: Call, checkout: Checkout, files: Plan, stack: Stack | None) -> list[Problem]:
    name = checkout.plan.name
    foreign = (
        [ownership.describe_foreign(name)]
        if stack and not ownership.is_own(PlanContext(call, name), stack)
        else []
    )
    rejected = [
        f"This has the changes of revision {record.revision}, and {record.message}"
        for record in _list_rejections(call, checkout, files, stack)
    ]
    return [Problem(message) for message in dict.fromkeys([*foreign, *rejected])]


def _list_rejections(
    call: Call, checkout: Checkout, files: Plan, stack: Stack | None
) -> Iterator[Deployment]:
    """A later edit of something else does not make a rejected change welcome."""
    deployments = Deployments(call.cloud.swift, checkout.plan.name)
    if not (rejected := list(records.list_rejected(deployments))):
        return
    deployed = _split_parts(records.open_revision(checkout, records.find_running(deployments, stack)))
    wanted = _split_parts(files)
    for record in rejected:
        if plan := records.open_revision(checkout, record):
            proposed = _split_parts(plan)
            changed = {
                key for key in {*proposed, *deployed} if not are_same(proposed.get(key), deployed.get(key))
            }
            # A list as a whole counts only where nothing but its order changed.
            changed -= {(key[0], None) for key in changed if len(key) > 1 and key[1] is not None}
            if changed and all(are_same(proposed.get(key), wanted.get(key)) for key in changed):
                yield record


def _split_parts(plan: Plan | None) -> dict[tuple[Any, ...], Any]:
    """Each file's digest, but the plan environment by its values, since every `set` changes that file."""
    if plan is None:
        return {}
    parts: dict[tuple[Any, ...], Any] = {
        (path,): plan.digest(path) for path in plan.keys() - plan.rendering.outputs
    }
    if plan_environment.load_if_valid(plan):
        parts.pop((PLAN_ENVIRONMENT,), None)
        for section, content in plan_environment.read_document(plan).items():
            if section in _BOOKKEEPING:
                continue
            entries = content if isinstance(content, dict) else {None: content}
            if isinstance(content, list):
                entries |= dict.fromkeys(map(repr, content), True)
            parts |= {(section, name): value for name, value in entries.items()}
    return parts
