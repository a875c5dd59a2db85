"""The plans that take inputs from a plan."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from overcloud_pack.errors import Problem
from tripleo_actions.errors import DamagedHistory, PlanInUse, PlanNotFound
from tripleo_actions.operations import input_sources
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.deploying.upstream import Source
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import inputs
from tripleo_actions.plan.system_file import MOST_PLANS


@dataclass(frozen=True)
class Use:
    plan: str
    input: str
    reference: inputs.Reference
    is_deployed: bool

    def to_dict(self) -> dict[str, str]:
        return {
            "plan": self.plan,
            "input": self.input,
            "kind": self.reference.kind,
            "name": self.reference.key,
        }


def list_uses(context: PlanContext) -> list[Use]:
    """By each dependant's newest revision, and by the one that its stack runs."""
    users = input_sources.list_possible_users(context.call.cloud.swift, context.name)
    return [
        use for user in users for use in _list_uses_by(Source(PlanContext(context.call, user)), context.name)
    ]


def list_joined_uses(context: PlanContext) -> list[Use]:
    context.read()
    names, found = [context.name], list[Use]()
    for name in islice(names, MOST_PLANS):
        other = PlanContext(context.call, name)
        found += (uses := list_uses(other))
        joined = [use.plan for use in uses]
        with suppress(PlanNotFound, DamagedHistory):
            joined += [reference.plan for reference in inputs.load_if_valid(other.read().plan).values()]
        names += [other_name for other_name in dict.fromkeys(joined) if other_name not in names]
    return found


def _list_uses_by(user: Source, source: str) -> Iterator[Use]:
    with suppress(PlanNotFound, DamagedHistory):
        references = inputs.load_if_valid(user.checkout.plan) | inputs.load_if_valid(user.plan)
        claimed = records.list_current(user.context.deployments)
        is_deployed = bool(user.stack) or any(
            record.was_cleared and records.is_live(user.context.call, record) for record in claimed
        )
        for name, reference in references.items():
            if reference.plan == source:
                yield Use(user.context.name, name, reference, is_deployed)


def refuse_undeploying(context: PlanContext, going_first: Collection[str] = ()) -> None:
    uses = [use for use in list_uses(context) if use.is_deployed and use.plan not in going_first]
    _refuse(
        uses,
        f"Other plans run on plan {context.name}. Undeploy them first, or deploy them without these inputs",
    )


def refuse_deleting(context: PlanContext) -> None:
    _refuse(
        list_uses(context), f"Other plans use plan {context.name}. Delete them first, or remove these inputs"
    )


def _refuse(uses: list[Use], message: str) -> None:
    if uses:
        raise PlanInUse(
            message, [Problem(f"takes {use.reference}", field=f"{use.plan}.{use.input}") for use in uses]
        )
