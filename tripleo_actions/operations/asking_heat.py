"""Heat's request for a plan and Heat's validation of it, without doing again what some executor has done."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from cachetools import TTLCache

from overcloud_pack.framework.action import Call
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.request import stack_request
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.heat.validation.declarations import Question
from tripleo_actions.plan.environments import container_images
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.store.cache import Cache

_recent: TTLCache[tuple[str, str], Any] = TTLCache(maxsize=8, ttl=600)
_recent_lock = Lock()


def build_request(call: Call, plan: Plan) -> stack_request.Request:
    return stack_request.build(plan, call.cloud.swift.url)


def fetch_whole_tree(call: Call, plan: Plan, built: stack_request.Request | None = None) -> dict[str, Any]:
    """Heat's own answer, unmasked."""
    built, secrets = built or build_request(call, plan), Secrets(plan)
    try:
        tree = Stacks(call.cloud).validate(built, secrets)
    except StackRejected as error:
        named = container_images.NAME.findall(error.message)
        if named and container_images.relies_on_prepare(plan, named):
            raise StackRejected("The plan has no container images", [container_images.NOT_PREPARED]) from None
        raise
    question = Question(built)
    if _find_kept_answer(call, question) is None:
        entry = question.entry(tree, secrets)
        _remember(call, question.key, entry)
        Cache(call.cloud.swift).put(question.key, entry)
    return tree


def fetch_declarations(
    call: Call,
    plan: Plan,
    built: stack_request.Request | None = None,
    exact: Callable[[str], bool] | None = None,
) -> dict[str, Any]:
    """The same, but that secret defaults, and values that a parent template passes on, may be masked.

    For the names that `exact` chooses, the first declaration shows the value that is passed to it.
    """
    question = Question(built := built or build_request(call, plan))
    if (tree := _find_kept_answer(call, question)) is not None:
        nested = trees.collect_declared(tree).keys() - tree.get("Parameters", {}).keys() if exact else ()
        if not any(map(question.inputs.may_be_passed, filter(exact, nested))):
            return tree
    return fetch_whole_tree(call, plan, built)


def _find_kept_answer(call: Call, question: Question) -> dict[str, Any] | None:
    key = question.key
    with _recent_lock:
        entry = _recent.get((call.cloud.swift.identity, key))
    if entry is None and (entry := Cache(call.cloud.swift).get(key)):
        _remember(call, key, entry)
    return question.answer(entry) if entry else None


def _remember(call: Call, key: str, entry: Any) -> None:
    with _recent_lock:
        _recent[call.cloud.swift.identity, key] = entry
