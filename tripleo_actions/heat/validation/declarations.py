"""Heat's tree of parameters without the plan's values, so that it holds for other values too."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.validation import validation_inputs
from tripleo_actions.heat.validation.tree import Tree
from tripleo_actions.heat.validation.validation_inputs import ValidationInputs
from tripleo_actions.plan.environments.layers import DEFAULTS, PARAMETERS, VALUE_SECTIONS
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

# Raise this when the same request comes to give another entry.
_FORMAT = 1


class Question:
    """A request, reduced to what Heat's validation depends on."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._templates = _compute_digest(
            json.dumps(request.template), *map("\0".join, request.files.items())
        )
        self.inputs = _find_validation_inputs(self._templates, request)

    @property
    def key(self) -> str:
        """Requests with the same key get the same answer, but for the values that it shows."""
        environment = dict(self._request.environment)
        # Heat refuses a name under `parameters` that the root template does not declare.
        names = sorted(map(str, environment.get(PARAMETERS, ())))
        for section in VALUE_SECTIONS:
            environment[section] = self.inputs.reduced(environment.get(section, {}))
        return _compute_digest(f"declarations {_FORMAT}", self._templates, json.dumps([names, environment]))

    def entry(self, tree: Tree, secrets: Secrets) -> dict[str, Any]:
        """What can be kept of Heat's answer. It has no given value and no secret default."""
        given = self._given(DEFAULTS)

        def bare(name: str, schema: Mapping[str, Any]) -> dict[str, Any]:
            kept = dict(schema)
            hidden = str(schema.get("NoEcho")).lower() == "true"
            if name in given or (kept.get("Default") and hidden):
                kept["Default"] = MASK
            elif kept.get("Default"):
                kept["Default"] = secrets.redact_value(name, kept["Default"])
            return kept | {"Value": MASK} if "Value" in kept else kept

        return {"given": list(given), "tree": _replace_parameters(tree, bare)}

    def answer(self, entry: Mapping[str, Any]) -> dict[str, Any] | None:
        """The tree with this request's values. What a parent passes to a nested template stays masked.

        None if a value that hid a template's own default has gone since.
        """
        defaults, at_root = self._given(DEFAULTS), self._given(PARAMETERS)
        if not defaults.keys() >= {*entry["given"]}:
            return None
        tree = _replace_parameters(
            entry["tree"],
            lambda name, schema: {**schema, "Default": defaults[name]} if name in defaults else schema,
        )
        for name in at_root.keys() & tree.get("Parameters", {}).keys():
            schema = {key: value for key, value in tree["Parameters"][name].items() if key != "Value"}
            tree["Parameters"][name] = schema | {"Value": at_root[name]} if at_root[name] else schema
        return tree

    def _given(self, section: str) -> dict[str, Any]:
        values = self._request.environment.get(section, {})
        return {str(name): value for name, value in values.items() if value is not None}


def _replace_parameters(tree: Tree, changed: Callable[[str, Any], Any]) -> dict[str, Any]:
    result = dict(tree)
    if "Parameters" in tree:
        result["Parameters"] = {name: changed(name, schema) for name, schema in tree["Parameters"].items()}
    if "NestedParameters" in tree:
        children = tree["NestedParameters"].items()
        result["NestedParameters"] = {name: _replace_parameters(child, changed) for name, child in children}
    return result


@cached(LRUCache(64), key=lambda digest, request: digest, lock=Lock())
def _find_validation_inputs(digest: str, request: Request) -> ValidationInputs:
    templates = [request.template]
    for text in request.files.values():
        with suppress(ValueError, RecursionError):
            if text.startswith("{") and isinstance(data := json.loads(text), dict):
                templates.append(data)
    return validation_inputs.find_inputs(templates)


def _compute_digest(*texts: str) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(f"{len(text)} {text}".encode(errors="surrogatepass"))
    return digest.hexdigest()
