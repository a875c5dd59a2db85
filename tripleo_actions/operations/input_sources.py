"""Which plans use which. A marker for each use spares reading every plan, and is checked when it is read."""

from contextlib import suppress

from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.objects import Upload
from tripleo_actions.errors import DamagedHistory, InvalidPlan, PlanNotFound
from tripleo_actions.plan import inputs
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.names import SYSTEMS
from tripleo_actions.store.plans import Plans


def note_use(store: ObjectStore, plan: Plan) -> None:
    sources = {reference.plan for reference in inputs.load(plan).values()}
    if sources:
        store.put_many(SYSTEMS, [Upload(f"uses/{source}/{plan.name}", b"", {}) for source in sorted(sources)])


def list_possible_users(store: ObjectStore, name: str) -> list[str]:
    return [entry.name.rpartition("/")[2] for entry in store.listing(SYSTEMS, f"uses/{name}/") or ()]


def refuse_new_cycle(plans: Plans, plan: Plan, before: Plan) -> None:
    if inputs.load(plan) == inputs.load_if_valid(before):
        return
    seen: set[str] = set()
    for name, reference in inputs.load(plan).items():
        ahead = [[plan.name, reference.plan]]
        while ahead:
            if (chain := ahead.pop())[-1] == plan.name:
                problem = inputs.locate(plan, name, f"makes a cycle: {' uses '.join(chain)}")
                raise InvalidPlan("Plans cannot use each other in a circle", [problem])
            if chain[-1] not in seen:
                seen.add(chain[-1])
                with suppress(PlanNotFound, DamagedHistory):
                    further = inputs.load_if_valid(plans.read(chain[-1]).plan).values()
                    ahead += [[*chain, source.plan] for source in further]
