"""One plan, as one run of an action reaches it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from overcloud_pack.framework.action import Call
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployments
from tripleo_actions.store.records.previews import Previews


@dataclass(frozen=True)
class PlanContext:
    call: Call
    name: str

    @property
    def stacks(self) -> Stacks:
        return Stacks(self.call.cloud)

    @property
    def deployments(self) -> Deployments:
        return Deployments(self.call.cloud.swift, self.name)

    @property
    def previews(self) -> Previews:
        return Previews(self.call.cloud.swift, self.name)

    def find_stack(self) -> Stack | None:
        return self.stacks.find(self.name)

    def read(self) -> Checkout:
        return open_plans(self.call).read(self.name)

    def lock(self, optional: bool = False) -> AbstractContextManager[None]:
        return open_plans(self.call).lock(self.name, optional)
