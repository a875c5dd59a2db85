"""Remembers what a plan was last pushed, so that the same files need not be sent and checked again.

The note is in the cache. Without it, the push is made in full and has the same result.
"""

from dataclasses import replace
from importlib.metadata import version

from overcloud_pack import results
from overcloud_pack.framework.action import Call
from tripleo_actions.operations.changes import Outcome, open_plans
from tripleo_actions.store.cache import Cache
from tripleo_actions.store.checkout import Checkout


def note(outcome: Outcome, digest: str, validated: bool, options: dict[str, bool] | None) -> None:
    """`options` is None if the files made the plan, since it then has nothing else to keep or remove."""
    unchanged = replace(outcome, before=outcome.plan, earlier=outcome.plan)
    entry = {
        "digest": digest,
        "validated": validated,
        "options": options,
        "result": unchanged.result(""),
    }
    Cache(outcome.call.cloud.swift).put(_make_key(outcome.plan.name), entry)


def find_repeated(
    call: Call, name: str, digest: str, validate: bool, options: dict[str, bool]
) -> results.Change | None:
    """An update's result, if this very upload was the last and nothing has happened since."""
    last = Cache(call.cloud.swift).get(_make_key(name))
    if not last or last["digest"] != digest or last["options"] not in (None, options):
        return None
    if validate and not last["validated"]:
        return None
    checkout = open_plans(call).read(name)
    is_same = checkout.is_settled and checkout.revision_id() == last["result"]["revision_id"]
    unchanged: results.Change = last["result"]
    return unchanged if is_same else None


def _make_key(name: str) -> str:
    # Another release may render the same files differently.
    return f"last upload {version('overcloud-pack')} {name}"


def note_in_place(call: Call, name: str, digest: str, revision_id: str) -> None:
    """For a system, which sends its files through a preview, and needs no update's result."""
    Cache(call.cloud.swift).put(f"system {_make_key(name)}", [digest, revision_id])


def is_in_place(call: Call, checkout: Checkout, digest: str) -> bool:
    noted = Cache(call.cloud.swift).get(f"system {_make_key(checkout.plan.name)}")
    return checkout.is_settled and noted == [digest, checkout.revision_id()]
