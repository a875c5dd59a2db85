"""What deploying some files would change and destroy, by Heat's answers and the plan's policy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import Problem, suggestion
from overcloud_pack.framework.action import Call
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.heat.forecast import outcome
from tripleo_actions.heat.forecast.changes import Change, Forecast
from tripleo_actions.heat.forecast.live import LiveStack
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.heat.stacks.real_resources import RealResources
from tripleo_actions.operations.deploying import policies, records
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.operations.deploying.preparation import Prepared, request_for
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan import policy, render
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

    @property
    def losses(self) -> list[Change]:
        return [each for each in self.forecast.changes if each.is_loss]

    @property
    def needs_allow_destroy(self) -> list[Problem]:
        """A doubtful replacement needs no flag, since Heat is told to refuse it."""
        return [*self.prepared.losses, *(each.problem() for each in self.losses if not each.refusable)]

    @property
    def protected(self) -> list[Problem]:
        of_plan = self.prepared.losses if self.policy.protects_stack else []
        changes = (each for each in self.forecast.changes if self._is_protected(each) and not each.refusable)
        return [*of_plan, *(each.problem() for each in changes)]

    def restricted(self) -> dict[str, list[list[str]]]:
        """Heat is told not to replace anything that holds something, but for the losses that are allowed."""
        protected = {each.path for each in self.forecast.changes if self._is_protected(each)}
        always = [*self.forecast.staying, *(path for path in self.forecast.doubtful if path in protected)]
        doubtful = dict.fromkeys(
            [
                *self.forecast.doubtful,
                *(each.path for each in self.losses if each.refusable and each.kind == "replaced"),
            ]
        )
        return {
            "restricted": [list(path) for path in always],
            "restricted_unless_allowed": [list(path) for path in doubtful],
        }

    def lost_ids(self, refusable: bool = False) -> list[str]:
        """Of what leaves the stack or is erased, or else of what Heat replaces only if that is allowed."""
        going = (
            each for each in self.forecast.changes if each.kind in ("deleted", "replaced") or each.is_loss
        )
        return [each.physical_id for each in going if each.physical_id and each.refusable == refusable]

    def key_pairs(self, call: Call) -> dict[str, str]:
        real = RealResources(call.cloud)
        makes_servers = any(each.kind in ("added", "replaced") for each in self.forecast.changes)
        return {
            name: (makes_servers and real.key_fingerprint(name)) or "" for name in self.forecast.key_pairs
        }

    def shown(
        self, revision: int | None, warnings: list[Problem], steps: list[dict[str, Any]]
    ) -> results.Preview:
        prepared, resources = self.prepared, self.forecast.by_kind()
        found = diff(prepared.deployed or Plan(prepared.plan.name), prepared.plan)
        destroys = [each.to_dict() for each in prepared.losses] + [
            {**each.problem().to_dict(), **each.brief()} for each in self.losses
        ]
        unfinished = any(each["servers"] and each["when"] != "always" for each in steps)
        told = dict.fromkeys(
            [*self._idle_protections(), *warnings, *prepared.warnings, *self.forecast.warnings]
        )
        return {
            "message": self._message(revision, resources),
            "preview_id": None,
            "revision": revision,
            "deployed_revision": prepared.deployed_revision,
            "changed": bool(self.forecast.changes or found.keys() - {"layout"} or unfinished),
            "diff": found,
            "resource_changes": dict(resources),
            "destroys": destroys,
            "needs_allow_destroy": bool(self.needs_allow_destroy),
            "protected": [each.to_dict() for each in self.protected],
            "approval": self.policy.approval,
            "has_steps": STEPS_FILE in prepared.plan,
            "steps": steps,
            "warnings": [each.to_dict() for each in told][:MOST_LISTED],
        }

    def _message(self, revision: int | None, resources: Mapping[str, list[Any]]) -> str:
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

    def _idle_protections(self) -> Iterator[Problem]:
        paths = [*(self.live.resources if self.live else ()), *(each.path for each in self.forecast.changes)]
        for entry in dict.fromkeys(self.policy.protect):
            if entry.lower() != policy.WHOLE_STACK and not any(policy.names(entry, path) for path in paths):
                hint = suggestion(entry, {path[-1] for path in paths})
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
    in_force = policies.in_force(PlanContext(call, name), stack, checkout) if checkout else policy.Policy()
    live = LiveStack(stacks, stack) if stack else LiveStack.absent(stacks, name)
    earlier = _list_since_settled(call, checkout, stack) if stack and not stack.settled else []
    forecast = outcome.forecast(
        live,
        _as_sent(call, live, prepared) if stack else Request({}, {}, {}),
        prepared.request,
        RealResources(call.cloud),
        Secrets(prepared.plan, *filter(None, [prepared.deployed]), *earlier),
        order.replace,
        earlier=[request_for(call, plan, stack, "") for plan in earlier],
        goes_to_heat_next=is_guard and STEPS_FILE not in prepared.plan,
    )
    return Assessment(
        prepared,
        live if stack else None,
        forecast,
        policies.with_near_names(policy.load(prepared.plan).with_(in_force), live.resources),
    )


def _list_since_settled(call: Call, checkout: Checkout | None, stack: Stack) -> list[Plan]:
    """The revisions that a resource of a failed stack may have, back to the last that Heat finished.

    None at all, if anything is missing from that history.
    """
    deployments, found = Deployments(call.cloud.swift, stack.name), list[Plan]()
    record = records.running_on(deployments, stack)
    while record and len(found) < _MOST_FAILURES and (plan := records.plan_of(checkout, record)):
        found.append(render.generate(plan))
        if record.stack_before is None or str(record.stack_status).endswith("_COMPLETE"):
            return found
        record = deployments.get(record.follows)
    return []


def unmasked(masked: Request, known: Request) -> Request:
    """Fill in the values that Heat hides. A template's default says nothing of a value that was given."""
    values = {
        name: value
        for each in layers.VALUE_SECTIONS
        for name, value in known.environment.get(each, {}).items()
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
    record = records.running_on(Deployments(call.cloud.swift, prepared.plan.name), live.stack)
    if prepared.deployed is None or record is None or record.stack_changed_at != live.stack.changed_at:
        return live.request
    return unmasked(live.request, request_for(call, prepared.deployed, live.stack, ""))
