"""The images, flavors, networks and keys that templates name, and whether the cloud has them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.live import LiveStack, Path
from tripleo_actions.heat.forecast.properties import Schema, find_custom_constraint, get_value, list_names
from tripleo_actions.heat.forecast.symbols import Pending, Unknown, is_late, resolve
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.plan.secrets.masking import Secrets

KEY_PAIR = "nova.keypair"

Named = dict[tuple[str, str], str]
"""Each thing as its constraint and its name or id, with the first property that names it."""


def collect(nodes: Iterable[Node], changing: Collection[Path] | None = None) -> Named:
    """Heat looks each up on every update. What the `changing` resources will make is left out."""
    found, made = Named(), set[str]()
    for node in nodes:
        if node.is_file or node.type.startswith("OS::Heat::") or "external_id" in node.written:
            continue
        schema = node.world.live.stacks.schema(node.type)
        if node.type != kinds.SERVER and (changing is None or node.path in changing):
            made.add(str(get_value(node, "name")))
        for name in list_names(node):
            for place, thing in _find(
                node.get(name), schema.get(name) or {}, f"{'/'.join(node.path)}.{name}"
            ):
                found.setdefault(thing, place)
    return {thing: place for thing, place in found.items() if thing[1] not in made}


def check(stacks: Stacks, named: Named, secrets: Secrets) -> list[Problem]:
    """Heat itself checks those of a nested stack only when that stack's turn has come."""
    # Heat's reason quotes the parameter's name, so each is named after its place.
    declared = {
        place: [{"type": "string", "constraints": [{"custom_constraint": constraint}]}]
        for (constraint, _), place in named.items()
    }
    values = {place: value for (_, value), place in named.items()}
    return [Problem(reason) for reason in stacks.find_bad_values(declared, values, secrets).values()]


def check_edit(
    stacks: Stacks, name: str, request: Request, values: Mapping[str, Any], secrets: Secrets
) -> None:
    """Raise for a new value that names nothing, although its parameter has no constraint."""
    texts = {value for value in values.values() if isinstance(value, str)}
    if texts:
        root = Definitions(request, LiveStack.absent(stacks, name), is_live=False).root
        named = collect(_walk(map(root.resource, root.section("resources"))))
        if problems := check(
            stacks, {thing: place for thing, place in named.items() if thing[1] in texts}, secrets
        ):
            raise StackRejected("Heat refuses these values", problems)


def _walk(nodes: Iterable[Node | None]) -> Iterator[Node]:
    """One member stands for its group."""
    for node in filter(None, nodes):
        with suppress(Pending):
            if resolve(node.condition) and str(get_value(node, "count")) != "0":
                yield node
                yield from _walk(map(node.child, node.inside.section("resources") if node.inside else ["0"]))


def _find(traced: Any, schema: Schema, place: str) -> Iterator[tuple[str, tuple[str, str]]]:
    inner, constraint = schema.get("schema") or {}, find_custom_constraint(schema)
    # Those without a dot only check a value's form.
    asks_service = constraint is not None and "." in constraint
    if isinstance(traced, Unknown) and not is_late(traced) and (inner or asks_service):
        with suppress(Pending):
            traced = resolve(traced)
    if isinstance(traced, dict | list):
        for key, part in traced.items() if isinstance(traced, dict) else enumerate(traced):
            yield from _find(part, inner.get(key) or inner.get("*") or {}, f"{place}.{key}")
    elif constraint and asks_service and isinstance(traced, str) and traced:
        yield place, (constraint, traced)
