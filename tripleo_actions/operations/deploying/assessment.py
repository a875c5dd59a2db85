"""What deploying some files would change and destroy, by Heat's answers and the plan's policy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import Problem, suggest_name
from overcloud_pack.framework.action import Call
from overcloud_pack.values import are_same
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.heat.forecast import outcome
from tripleo_actions.heat.forecast.changes import Change, Forecast
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.heat.stacks.real_resources import RealResources
from tripleo_actions.operations.deploying import dependants, policies, records
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.operations.deploying.preparation import Prepared, build_deployment_request
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import inputs, policy, render
from tripleo_actions.plan.diff.semantic import MOST_LISTED, diff
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployments

_MOST_FAILURES = 10


@dataclass(frozen=True)
class Assessment:
    prepared: Prepared
    live: LiveStack | None
    forecast: Forecast
    policy: policy.Policy
    uses: list[dependants.Use]

    @property
    def losses(self) -> list[Change]:
        return [change for change in self.forecast.changes if change.is_loss]

    @property
    def needs_allow_destroy(self) -> list[Problem]:
        """A doubtful replacement needs no flag, since Heat is told to refuse it."""
        return [*self.prepared.losses, *(loss.problem() for loss in self.losses if not loss.refusable)]

    @property
    def protected(self) -> list[Problem]:
        of_plan = self.prepared.losses if self.policy.protects_stack else []
        changes = (
            change for change in self.forecast.changes if self._is_protected(change) and not change.refusable
        )
        return [*of_plan, *(change.problem() for change in changes)]

    def would_change(self, reference: inputs.Reference) -> bool:
        """Whether another plan's input may get a new value from this deployment."""
        if reference.output:
            return reference.key in self.forecast.changing_outputs
        plan, deployed = self.prepared.plan, self.prepared.deployed
        if deployed is None or reference.key in self.prepared.request.pending:
            return True
        return not are_same(*(layers.read_values(state).get(reference.key) for state in (deployed, plan)))

    def restricted(self) -> dict[str, list[list[str]]]:
        """Heat is told not to replace anything that holds something, but for the losses that are allowed."""
        protected = {change.path for change in self.forecast.changes if self._is_protected(change)}
        always = [*self.forecast.staying, *(path for path in self.forecast.doubtful if path in protected)]
        doubtful = dict.fromkeys(
            [
                *self.forecast.doubtful,
                *(loss.path for loss in self.losses if loss.refusable and loss.kind == "replaced"),
            ]
        )
        return {
            "restricted": [list(path) for path in always],
            "restricted_unless_allowed": [list(path) for path in doubtful],
        }

    def lost_ids(self, refusable: bool = False) -> list[str]:
        """Of what leaves the stack or is erased, or else of what Heat replaces only if that is allowed."""
        going = (
            change
            for change in self.forecast.changes
            if change.kind in ("deleted", "replaced") or change.is_loss
        )
        return [
            change.physical_id for change in going if change.physical_id and change.refusable == refusable
        ]

    def key_pairs(self, call: Call) -> dict[str, str]:
        real = RealResources(call.cloud)
        makes_servers = any(change.kind in ("added", "replaced") for change in self.forecast.changes)
        return {
            name: (makes_servers and real.find_key_fingerprint(name)) or ""
            for name in self.forecast.key_pairs
        }

    def shown(
        self, revision: int | None, warnings: list[Problem], steps: list[dict[str, Any]]
    ) -> results.Preview:
        prepared, resources = self.prepared, self.forecast.group_by_kind()
        found = diff(prepared.deployed or Plan(prepared.plan.name), prepared.plan)
        # A role's own entry would count its members twice.
        emptied = {loss.path[0] for loss in self.losses if loss.kind == "deleted"}
        destroys = [loss.to_dict() for loss in prepared.losses if loss.field not in emptied] + [
            {**loss.problem().to_dict(), **loss.brief()} for loss in self.losses
        ]
        unfinished = any(step["servers"] and step["when"] != "always" for step in steps)
        told = dict.fromkeys(
            [*self._list_idle_protections(), *warnings, *prepared.warnings, *self.forecast.warnings]
        )
        return {
            "message": self._summarize(revision, resources),
            "preview_id": None,
            "revision": revision,
            "deployed_revision": prepared.deployed_revision,
            "changed": bool(
                prepared.request.pending or self.forecast.changes or found.keys() - {"layout"} or unfinished
            ),
            "diff": found,
            "resource_changes": dict(resources),
            "destroys": destroys,
            "needs_allow_destroy": bool(self.needs_allow_destroy),
            "protected": [problem.to_dict() for problem in self.protected],
            "approval": self.policy.approval,
            "has_steps": STEPS_FILE in prepared.plan,
            "steps": steps,
            "pending_inputs": sorted(prepared.request.pending),
            "dependants": [use.to_dict() for use in self.uses if self.would_change(use.reference)],
            "warnings": [problem.to_dict() for problem in told][:MOST_LISTED],
        }

    def _summarize(self, revision: int | None, resources: Mapping[str, list[Any]]) -> str:
        what = f"Deploying revision {revision}" if revision else "Deploying these files"
        tally = ", ".join(f"{len(listed)} {kind}" for kind, listed in resources.items())
        message = (
            f"{what} changes resources: {tally}." if self.forecast.changes else f"{what} changes no resource."
        )
        if self.protected:
            return f"{message} The plan's policy forbids it: see `protected`."
        if self.needs_allow_destroy:
            return f"{message} It needs allow_destroy."
        if self.losses:
            return f"{message} Some may have to be replaced, which Heat will refuse without allow_destroy."
        return message

    def _is_protected(self, change: Change) -> bool:
        if change.is_loss and self.policy.protects_stack:
            return True
        goes = change.is_loss or (change.effect in ("deleted", "replaced") and bool(change.physical_id))
        named = self.policy.protects(change.path)
        # Inside a protected resource, values and software configs come and go as usual.
        return goes and named and (change.is_loss or not self.policy.protects(change.path[:-1]))

    def _list_idle_protections(self) -> Iterator[Problem]:
        paths = [
            *(self.live.resources if self.live else ()),
            *(change.path for change in self.forecast.changes),
        ]
        for entry in dict.fromkeys(self.policy.protect):
            if entry.lower() != policy.WHOLE_STACK and not any(
                policy.is_named_by(entry, path) for path in paths
            ):
                hint = suggest_name(entry, {path[-1] for path in paths})
                yield Problem(f"{entry} names no resource{hint}", PLAN_ENVIRONMENT, field="policy.protect")


def assess(
    call: Call,
    checkout: Checkout | None,
    prepared: Prepared,
    stack: Stack | None,
    order: Order,
    is_guard: bool,
) -> Assessment:
    """A guard's preview is read by nobody, unless it refuses."""
    name, stacks = prepared.plan.name, Stacks(call.cloud)
    in_force = (
        policies.find_in_force(PlanContext(call, name), stack, checkout) if checkout else policy.Policy()
    )
    live = LiveStack(stacks, stack) if stack else LiveStack.absent(stacks, name)
    earlier = _list_since_settled(call, checkout, stack) if stack and not stack.is_complete else []
    uses = dependants.list_uses(PlanContext(call, name)) if stack else []
    forecast = outcome.forecast_update(
        live,
        _as_sent(call, live, prepared) if stack else Request({}, {}, {}),
        prepared.request,
        RealResources(call.cloud),
        Secrets(prepared.plan, *filter(None, [prepared.deployed]), *earlier),
        order.replace,
        earlier=[build_deployment_request(call, plan, stack, "") for plan in earlier],
        goes_to_heat_next=is_guard and STEPS_FILE not in prepared.plan,
        outputs=order.watched_outputs | {use.reference.key for use in uses if use.reference.output},
    )
    return Assessment(
        prepared,
        live if stack else None,
        forecast,
        policies.add_near_names(policy.load(prepared.plan).with_(in_force), live.resources),
        uses,
    )


def _list_since_settled(call: Call, checkout: Checkout | None, stack: Stack) -> list[Plan]:
    """The revisions that a resource of a failed stack may have, back to the last that Heat finished.

    None at all, if anything is missing from that history.
    """
    deployments, found = Deployments(call.cloud.swift, stack.name), list[Plan]()
    record = records.find_running(deployments, stack)
    while record and len(found) < _MOST_FAILURES and (plan := records.open_revision(checkout, record)):
        found.append(render.generate(plan))
        if record.stack_before is None or str(record.stack_status).endswith("_COMPLETE"):
            return found
        record = deployments.get(record.follows)
    return []


def fill_hidden_values(masked: Request, known: Request) -> Request:
    """Fill in the values that Heat hides. A template's default says nothing of a value that was given."""
    values = {
        name: value
        for section in layers.VALUE_SECTIONS
        for name, value in known.environment.get(section, {}).items()
    }
    sections = {
        section: {
            name: values.get(name, MASK) if value == MASK else value
            for name, value in (masked.environment.get(section) or {}).items()
        }
        for section in layers.VALUE_SECTIONS
    }
    return replace(masked, environment={**masked.environment, **sections})


def _as_sent(call: Call, live: LiveStack, prepared: Prepared) -> Request:
    """The deployed revision has the values that Heat hides, unless someone has touched the stack since."""
    record = records.find_running(Deployments(call.cloud.swift, prepared.plan.name), live.stack)
    if prepared.deployed is None or record is None or record.stack_changed_at != live.stack.changed_at:
        return live.request
    return fill_hidden_values(live.request, build_deployment_request(call, prepared.deployed, live.stack, ""))
