"""Where a live stack differs from the request that the pack sent it."""

from collections.abc import Iterator
from typing import Any

from overcloud_pack.values import are_same
from tripleo_actions.heat.forecast.definitions import Definitions, Node, Scope
from tripleo_actions.heat.forecast.live import LiveStack, Path
from tripleo_actions.heat.forecast.symbols import as_type, compute_digest
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.plan.secrets.scrubbing import MASK


def compare_parameters(sent: Request, actual: Request) -> dict[str, tuple[Any, Any]]:
    """The deployed and the live value of each that differs. A hidden one cannot be compared."""
    declared, old, new = actual.template.get("parameters") or {}, sent.values, actual.values
    return {
        name: (old.get(name), new.get(name))
        for name in sorted({*old, *new})
        if new.get(name) != MASK
        and not are_same(
            *(as_type(entry.get(name), (declared.get(name) or {}).get("type")) for entry in (old, new))
        )
    }


def compare_resources(live: LiveStack, sent: Request, actual: Request) -> Iterator[dict[str, Any]]:
    old, new = Definitions(sent, live), Definitions(actual, live)
    for path, resource in live.resources.items():
        before, after = old.at(path), new.at(path)
        if before is None and after is not None:
            yield _describe_difference(path, resource.type, "added")
        elif before and after and (changed := _find_changed(before, after)):
            message = f"has another {', '.join(changed)} in Heat"
            yield {
                **_describe_difference(path, resource.type, "changed"),
                "message": message,
                "properties": changed,
            }
        if before and after and before.inside and after.inside:
            yield from _find_removed(before.inside, after.inside)
    yield from _find_removed(old.root, new.root)


def _find_changed(before: Node, after: Node) -> list[str]:
    """A provider template's own resources tell what changed in it."""
    if before.is_file and after.is_file:
        return []
    if before.type != after.type:
        return ["type"]
    names = {
        name for node in (before, after) if isinstance(node.properties, dict) for name in node.properties
    }
    return sorted(
        name
        for name in names
        if compute_digest(_drop_types(before, name)) != compute_digest(_drop_types(after, name))
    )


def _drop_types(node: Node, name: str) -> Any:
    """An adopted stack knows its files by other URLs than the plan does."""
    value = node.get(name)
    return {**value, "type": None} if name == "resource_def" and isinstance(value, dict) else value


def _find_removed(before: Scope, after: Scope) -> Iterator[dict[str, Any]]:
    for name, written in before.section("resources").items():
        if name not in after.section("resources"):
            yield _describe_difference((*before.path, name), written.get("type"), "removed")


def _describe_difference(path: Path, kind: str, change: str) -> dict[str, Any]:
    return {
        "resource": path[-1],
        "path": "/".join(path),
        "type": kind,
        "change": change,
        "message": f"was {change} in Heat",
    }
