"""The values that a plan's inputs have now, in the plans that they come from."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import Problem, suggest_name
from overcloud_pack.framework.action import Call
from overcloud_pack.values import are_same
from tripleo_actions.errors import DeploymentRefused, PlanNotFound
from tripleo_actions.heat.stacks.api import Stack
from tripleo_actions.operations.deploying import ownership, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import inputs, render
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.checkout import Checkout


class _Unavailable(Exception):
    """Why an input has no value."""


@dataclass
class Source:
    """A plan as its stack runs it, since that is what its dependants must work with."""

    context: PlanContext

    @cached_property
    def checkout(self) -> Checkout:
        return self.context.read()

    @cached_property
    def stack(self) -> Stack | None:
        stack = self.context.find_stack()
        return stack if stack and ownership.is_own(self.context, stack) else None

    @cached_property
    def plan(self) -> Plan:
        running = records.find_running(self.context.deployments, self.stack)
        return render.generate(records.open_revision(self.checkout, running) or self.checkout.plan)

    @cached_property
    def _outputs(self) -> tuple[dict[str, Any], dict[str, str]]:
        if self.stack is None:
            raise _Unavailable(f"plan {self.context.name} is not deployed")
        if self.stack.in_progress or self.stack.action == "DELETE":
            raise _Unavailable(f"the stack of plan {self.context.name} is {self.stack.status}")
        return self.context.stacks.read_outputs_and_errors(self.stack)

    def take(self, reference: inputs.Reference) -> inputs.Taken:
        secrets = Secrets(self.plan)
        if reference.secret:
            values = {
                name: value
                for name, value in layers.read_values(self.plan).items()
                if secrets.is_secret(name)
            }
            errors = dict[str, str]()
        else:
            values, errors = self._outputs
        if reference.key not in values:
            raise _Unavailable(
                f"plan {reference.plan} has no {reference.kind} {reference.key}"
                f"{suggest_name(reference.key, values)}"
            )
        value = values[reference.key]
        # Heat would take a null for no value, and use the template's default.
        if value is None or reference.key in errors:
            raise _Unavailable(f"{reference} has no value. Deploy plan {reference.plan} first")
        is_secret = bool(reference.secret) or not are_same(secrets.redact_value(reference.key, value), value)
        return inputs.Taken(str(reference), value, is_secret)


@dataclass
class Upstream:
    """Reads each source once."""

    call: Call
    _sources: dict[str, Source] = field(default_factory=dict)

    def open(self, name: str) -> Source:
        return self._sources.setdefault(name, Source(PlanContext(self.call, name)))

    def refresh(self, plan: Plan, pending: Collection[str] = ()) -> Plan:
        """The plan with today's value of each input. Those that are `pending` stay as they are."""
        references, problems = inputs.load(plan), list[Problem]()
        if not references:
            return plan
        taken = {name: value for name, value in inputs.read_taken(plan).items() if name in pending}
        for name in references.keys() - {*pending}:
            try:
                taken[name] = self.open(references[name].plan).take(references[name])
            except PlanNotFound:
                problems.append(inputs.locate(plan, name, f"there is no plan {references[name].plan}"))
            except _Unavailable as error:
                problems.append(inputs.locate(plan, name, str(error)))
        if problems:
            raise DeploymentRefused(
                f"Inputs of plan {plan.name} have no value",
                sorted(problems, key=str),
            )
        return inputs.write_taken(plan, taken)

    def list_stale(self, plan: Plan) -> list[str]:
        """The inputs whose source now has another value, or none."""
        stale, taken = [], inputs.read_taken(plan)
        for name, reference in inputs.load_if_valid(plan).items():
            try:
                if name not in taken or not are_same(
                    self.open(reference.plan).take(reference).value, taken[name].value
                ):
                    stale.append(name)
            except (PlanNotFound, _Unavailable):
                stale.append(name)
        return stale

    def warn_of_undeployed_secrets(self, plan: Plan) -> list[Problem]:
        warnings = []
        for name, reference in inputs.load(plan).items():
            if reference.secret and (source := self.open(reference.plan)).stack:
                old, new = (
                    layers.read_values(state).get(reference.key)
                    for state in (source.plan, render.generate(source.checkout.plan))
                )
                if not are_same(old, new):
                    told = (
                        f"keeps the value that plan {reference.plan} runs with. Deploy that plan first to "
                        "pass on the new one"
                    )
                    warnings.append(inputs.locate(plan, name, told))
        return warnings
