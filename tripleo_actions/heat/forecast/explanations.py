"""The properties that a preview shows: old and new without secrets, and the parameters behind each change."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from overcloud_pack.values import find_differing
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.changes import Change
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.live import Path
from tripleo_actions.heat.forecast.properties import NOT_KNOWN, PropertyChange, get_as_written, list_names
from tripleo_actions.heat.forecast.symbols import OMITTED, compute_digest, make_plain, resolve
from tripleo_actions.heat.forecast.walk import PER_DEPLOYMENT, Walk
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

MOST_RESOURCES = 500
_MOST_PARAMETERS = 20
_LONGEST_TEXT = 10_000


class Explanations:
    def __init__(self, walk: Walk, secrets: Secrets) -> None:
        self._walk, self._secrets, self._new = walk, secrets, walk.verdicts.new
        self._masked_new = replace(self._new, hides=secrets.is_secret)
        self._olds = [
            (world, replace(world, hides=secrets.is_secret)) for world in walk.applied or [walk.old]
        ]
        old, new = self._olds[-1][0].request.values, self._new.request.values
        added = () if self._new.request.is_plain else PER_DEPLOYMENT
        changed = [name for name in find_differing(old, new) if name not in added and old.get(name) != MASK]
        # A property follows a parameter if it would differ with that parameter's old value.
        self._undone = {
            name: replace(self._new, request=_set_value(self._new.request, name, old.get(name)))
            for name in changed[:_MOST_PARAMETERS]
        }

    def describe_all(self) -> dict[Path, list[dict[str, Any]]]:
        """Of the losses first, and of Heat's own wiring last."""
        changes = [
            change for change in self._walk.found.changes if change.properties or change.kind == "added"
        ]
        changes.sort(key=lambda change: (not change.is_loss, change.type.startswith("OS::Heat::")))
        return {change.path: self._describe(change) for change in changes[:MOST_RESOURCES]}

    def _describe(self, change: Change) -> list[dict[str, Any]]:
        new = self._masked_new.at(change.path)
        if new is None or new.is_file or new.type in kinds.NESTING:
            return []
        if change.kind == "added":
            added = (
                PropertyChange(name, OMITTED, NOT_KNOWN, "added", True)
                for name in list_names(new)
                if _show_value(new, name) is not OMITTED
            )
            return [] if kinds.is_wiring(new.type) else [self._entry(new, change) for change in added]
        return [self._entry(new, change) for change in change.properties]

    def _entry(self, node: Node, change: PropertyChange) -> dict[str, Any]:
        name, is_added = change.name, change.effect == "added"
        new = _show_value(node, name)
        if new is NOT_KNOWN and change.new is not NOT_KNOWN:
            # It is known, but a function of the masks in it is not.
            new = MASK
        return {
            "name": name,
            "old": None if is_added else self._redact(name, self._old_value(node.path, change)),
            "new": None if new is NOT_KNOWN else self._redact(name, new),
            "known": new is not NOT_KNOWN,
            "effect": change.effect,
            "certain": change.certain,
            "note": change.note,
            "parameters": [] if is_added else self._list_parameters_behind(node.path, name),
        }

    def _old_value(self, path: Path, change: PropertyChange) -> Any:
        """A text that Heat stored may hold a secret that no template tells of any more."""
        for world, masked in self._olds:
            with suppress(LookupError):
                old = world.at(path)
                if old and (
                    change.old is NOT_KNOWN or resolve(get_as_written(old, change.name)) == change.old
                ):
                    shown = _show_value(masked.at(path), change.name)
                    return MASK if shown is NOT_KNOWN else shown
        old = self._walk.old.at(path)
        schema = self._new.live.stacks.schema(old.type).get(change.name) or {} if old else {}
        is_harmless = (
            change.old is OMITTED or schema.get("constraints") or isinstance(change.old, int | float)
        )
        return change.old if is_harmless and change.old is not NOT_KNOWN else MASK

    def _list_parameters_behind(self, path: Path, name: str) -> list[str]:
        def trace(world: Definitions) -> str:
            node = world.at(path)
            return compute_digest(get_as_written(node, name)) if node else ""

        return [parameter for parameter, world in self._undone.items() if trace(world) != trace(self._new)]

    def _redact(self, name: str, value: Any) -> Any:
        shown = self._secrets.redact_value(name, None if value is OMITTED else value)
        text = shown if isinstance(shown, str) else str(shown)
        return f"{text[:_LONGEST_TEXT]}..." if len(text) > _LONGEST_TEXT else shown


def _show_value(node: Node | None, name: str) -> Any:
    """Heat is not asked for the values of its own wiring."""
    with suppress(LookupError):
        if node:
            return (make_plain if kinds.is_wiring(node.type) else resolve)(get_as_written(node, name))
    return NOT_KNOWN


def _set_value(request: Request, name: str, value: Any) -> Request:
    sections = {section: {**(request.environment.get(section) or {})} for section in layers.VALUE_SECTIONS}
    sections["parameters" if name in sections["parameters"] else "parameter_defaults"][name] = value
    return replace(request, environment={**request.environment, **sections})
