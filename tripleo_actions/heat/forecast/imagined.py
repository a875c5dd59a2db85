"""Heat's preview of a new stack, made to tell what it normally leaves out."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.definitions import Node
from tripleo_actions.heat.forecast.live import Path
from tripleo_actions.heat.forecast.symbols import is_late, plain
from tripleo_actions.heat.request import Request, template_in
from tripleo_actions.heat.stacks import AT_QUOTA, PREVIEW_NAME, Stacks
from tripleo_actions.plan.secrets import Secrets

_PROBE = "overcloud-pack.probe."
_CACHED_BYTES = 16 * 2**20


class Imagined:
    """The preview shows neither a group's settings nor a nested stack that is empty.

    So each template is sent with more values in it: one that marks the template, and one beside each
    resource that has settings or a condition.
    """

    def __init__(self, stacks: Stacks, request: Request, secrets: Secrets, exists: bool) -> None:
        files: dict[str, str] = {}
        found = [_types_in([request.template, request.environment])]
        for texts in found:
            for key in texts & request.files.keys() - files.keys():
                if nested := _probed_file(request.files[key]):
                    files[key] = nested[0]
                    found.append(nested[1])
        probed = replace(request, template=_probed(request.template), files=request.files | files)
        try:
            listed = stacks.imagine(probed, secrets)
        except StackRejected as error:
            if _PROBE in error.message:
                # The same fault again, under the name of the user's own resource.
                stacks.imagine(request, secrets)
            if not (exists and AT_QUOTA in error.message):
                raise
            # The project may update its stacks, but not preview a new one. Less is known without it.
            listed = []
        keys = [(each["stack_name"], each["resource_name"]) for each in listed]
        # Heat joins names with hyphens, so two stacks can get one name.
        shared = {stack for (stack, _), count in Counter(keys).items() if count > 1}
        self._properties: dict[tuple[str, str], Mapping[str, Any]] = {
            key: each.get("properties") or {}
            for key, each in zip(keys, listed, strict=True)
            if key[0] not in shared
        }
        self._stacks = {stack for stack, _ in self._properties}

    def properties(self, path: Path) -> Mapping[str, Any] | None:
        return self._properties.get(("-".join([PREVIEW_NAME, *path[:-1]]), path[-1]))

    def has(self, path: Path) -> bool:
        """Whether the preview lists the resource, or anything inside it."""
        return self.properties(path) is not None or "-".join([PREVIEW_NAME, *path]) in self._stacks

    def exists(self, node: Node) -> bool | None:
        """Whether the resource's condition holds. None if Heat cannot tell yet."""
        if isinstance(node.condition, bool):
            return node.condition
        if is_late(node.condition) or self.properties((*node.path[:-1], _PROBE)) is None:
            return None
        return self._probe(node.path) is not None

    def setting(self, node: Node, name: str) -> Any:
        """Raises LookupError if Heat cannot tell yet."""
        try:
            return plain(node.get(name))
        except LookupError:
            probe = self._probe(node.path)
            if probe is None or is_late(node.get(name)) or name not in (probe["value"] or {}):
                raise
            return probe["value"][name]

    def _probe(self, path: Path) -> Mapping[str, Any] | None:
        return self.properties((*path[:-1], _PROBE + path[-1]))


@cached(LRUCache(_CACHED_BYTES, getsizeof=lambda each: 3 * len(each[0]) if each else 1000), lock=Lock())
def _probed_file(text: str) -> tuple[str, set[str]] | None:
    """A template's text with its probes, and the types in it. Most files are as in the last preview."""
    template = template_in(text)
    return (json.dumps(_probed(template)), _types_in(template)) if template else None


def _probed(template: Mapping[str, Any]) -> dict[str, Any]:
    if "heat_template_version" not in template:
        return dict(template)
    resources = template.get("resources") or {}
    probes: dict[str, Any] = {_PROBE: {"type": kinds.VALUE, "properties": {"value": {}}}}
    for name, written in resources.items() if isinstance(resources, dict) else ():
        if isinstance(written, dict) and isinstance(given := written.get("properties") or {}, dict):
            settings = {key: given[key] for key in kinds.SETTINGS if key in given}
            condition = {"condition": written["condition"]} if "condition" in written else {}
            if settings or condition:
                probes[_PROBE + name] = {"type": kinds.VALUE, "properties": {"value": settings}, **condition}
    return {**template, "resources": {**resources, **probes} if isinstance(resources, dict) else resources}


def _types_in(data: Any) -> set[str]:
    """Every text that could name a template. What `get_file` reads must stay as it is."""
    texts, waiting = set(), [data]
    for each in waiting:
        if isinstance(each, str):
            texts.add(each)
        elif isinstance(each, dict):
            waiting += [value for key, value in each.items() if key != "get_file"]
        elif isinstance(each, list):
            waiting += each
    return texts
