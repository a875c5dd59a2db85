"""The forecast of one update: its changes, or the reasons for which it would fail."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from overcloud_pack.errors import InvalidInput, Problem, suggest_name
from overcloud_pack.values import are_same
from tripleo_actions.errors import DeploymentRefused
from tripleo_actions.heat.forecast import named_things, quotas, refusals
from tripleo_actions.heat.forecast.changes import Forecast
from tripleo_actions.heat.forecast.explanations import Explanations
from tripleo_actions.heat.forecast.live import LiveStack, Path
from tripleo_actions.heat.forecast.symbols import Pending, compute_digest, resolve
from tripleo_actions.heat.forecast.validation import CreatePreview
from tripleo_actions.heat.forecast.walk import Walk
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.real_resources import RealResources
from tripleo_actions.plan.secrets.masking import Secrets


def forecast_update(
    live: LiveStack,
    sent: Request,
    request: Request,
    real: RealResources,
    secrets: Secrets,
    to_replace: Collection[str] = (),
    *,
    earlier: Sequence[Request] = (),
    goes_to_heat_next: bool = False,
    outputs: Collection[str] = (),
) -> Forecast:
    """`sent` is the live stack's request, with as many of its hidden values as are known. After a failed
    update, `earlier` has every request that a resource may still be as, if they are all known.

    If the request goes to Heat next, and nothing is touched before, Heat's own validation is not done twice.
    """
    created = CreatePreview(live, request, secrets)
    walk = Walk(live, sent, earlier, request, created, real, _find_paths(live, to_replace))
    try:
        found = _examine(walk, real, secrets)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        # The templates may be invalid, and Heat says how.
        created.validate()
        raise
    if not goes_to_heat_next or any(change.is_loss or change.kind == "replaced" for change in found.changes):
        created.validate()
    return replace(found, changing_outputs=_list_changing_outputs(walk, outputs))


def _list_changing_outputs(walk: Walk, names: Collection[str]) -> list[str]:
    live, old, new = walk.old.live, walk.old.root, walk.verdicts.new.root
    if not (names and live.exists and live.stack.is_complete):
        return sorted(names)

    def stays(name: str) -> bool:
        if name not in old.section("outputs") or name not in new.section("outputs"):
            return False
        if compute_digest(old.output(name)) == compute_digest(new.output(name)):
            return True
        with suppress(Pending):
            return are_same(resolve(new.output(name)), live.stacks.outputs(live.stack).get(name))
        return False

    return sorted(name for name in names if not stays(name))


def _examine(walk: Walk, real: RealResources, secrets: Secrets) -> Forecast:
    walk.run()
    _refuse(
        "Heat would ignore a removal policy's entry, and remove other members. Correct the policy",
        walk.unknown_members,
        secrets,
    )
    # First, since the other checks grow with a group that is far too large.
    _refuse("The project's quota is too small", list(quotas.check(walk, real)), secrets)
    named = named_things.collect(
        filter(None, map(walk.verdicts.new.at, walk.afterwards)),
        {change.path for change in walk.found.changes},
    )
    problems = [
        *refusals.check_immutable_parameters(walk, secrets),
        *named_things.check(walk.old.live.stacks, named, secrets),
        *refusals.check_changes(walk, real),
    ]
    _refuse("The deployment would fail half-way", problems, secrets)
    return replace(
        walk.found,
        changes=[
            replace(change, cause=secrets.redact(change.cause), label=secrets.redact(change.label))
            for change in walk.found.changes
        ],
        shown_properties=Explanations(walk, secrets).describe_all(),
        key_pairs=[name for constraint, name in named if constraint == named_things.KEY_PAIR],
    )


def _find_paths(live: LiveStack, names: Collection[str]) -> set[Path]:
    """A member also goes by the name that steps give it, such as `web-1` for `web/1`."""
    known = {resource.name: path for path, resource in live.resources.items()}
    members = {"-".join(path): path for path in live.resources if len(path) == 2 and path[1].isdecimal()}
    found = {name: known.get(name.strip().strip("/")) or members.get(name.strip()) for name in names}
    if unknown := [name for name, path in found.items() if path is None]:
        problems = (
            Problem(f"the stack has no {name}{suggest_name(name, known)}", field="replace")
            for name in unknown
        )
        raise InvalidInput("Invalid input", problems)
    return set(filter(None, found.values()))


def _refuse(message: str, problems: list[Problem], secrets: Secrets) -> None:
    if problems:
        raise DeploymentRefused(
            message, [replace(problem, message=secrets.redact(problem.message)) for problem in problems]
        )
