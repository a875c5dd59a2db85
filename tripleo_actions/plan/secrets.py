"""Which of a plan's values are secret, and keeping them out of what is shown."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from overcloud_pack import yaml_io
from overcloud_pack.errors import PackError
from tripleo_actions.plan import environment, layers, passwords
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.parsed import parsed
from tripleo_actions.plan.yaml_edit import rewrite

MASK = "******"

_SECRET_NAME = re.compile(r"(password|passwd|passphrase|secret|token|private_?key)s?$", re.IGNORECASE)
_TEMPLATE_SUFFIXES = (".yaml", ".yml", ".template", ".json")
_PARAMETERS_SECTION = re.compile(rb"^parameters:.*\n(?:(?:[ #].*|\r)?\n)*(?: .*)?", re.MULTILINE)
# Shorter values occur by chance in ordinary text.
_SHORTEST_SCRUBBED = 5


class Secrets:
    """A name is secret if it is a generated password, sounds like one, or is `hidden` in any template."""

    def __init__(self, *plans: Plan) -> None:
        self._plans = plans

    def is_secret(self, name: Any) -> bool:
        return name in self._names or bool(_SECRET_NAME.search(str(name)))

    def masked(self, data: Any) -> Any:
        """Mask the values of secret keys, at any depth."""
        if isinstance(data, dict):
            return {key: self.shown(key, value) for key, value in data.items()}
        return [self.masked(item) for item in data] if isinstance(data, list) else data

    def shown(self, name: Any, value: Any) -> Any:
        return MASK if self._hides(name, value) else self.masked(value)

    def scrubbed(self, data: Any) -> Any:
        """Mask the secret values themselves, wherever a service repeats them."""
        if isinstance(data, str):
            return self._pattern.sub(MASK, data) if self._pattern else data
        if isinstance(data, dict):
            return {key: self.scrubbed(value) for key, value in data.items()}
        return [self.scrubbed(item) for item in data] if isinstance(data, list) else data

    def stripped(self, data: Any) -> Any:
        """Leave out secret keys, at any depth."""
        if isinstance(data, dict):
            return {key: self.stripped(value) for key, value in data.items() if not self._hides(key, value)}
        return [self.stripped(item) for item in data] if isinstance(data, list) else data

    def _hides(self, name: Any, value: Any) -> bool:
        return not isinstance(value, bool) and value not in (None, "") and self.is_secret(name)

    @cached_property
    def _names(self) -> set[str]:
        names = {*passwords.NAMES}
        for plan in self._plans:
            with suppress(PackError):
                names |= environment.load(plan).passwords.keys()
            for path in plan:
                if path.endswith(_TEMPLATE_SUFFIXES):
                    names |= _hidden_names(plan, path)
        return names

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        texts: set[str] = set()
        for plan in self._plans:
            with suppress(PackError):
                for layer in layers.layers(plan):
                    texts.update(self._secret_texts([layer.data.get(each) for each in layers.VALUE_SECTIONS]))
        long_first = sorted(
            (text for text in texts if len(text) >= _SHORTEST_SCRUBBED), key=len, reverse=True
        )
        return re.compile("|".join(map(re.escape, long_first))) if long_first else None

    def _secret_texts(self, data: Any, secret: bool = False) -> Iterator[str]:
        if isinstance(data, dict):
            for key, value in data.items():
                yield from self._secret_texts(value, secret or self.is_secret(key))
        elif isinstance(data, list):
            for item in data:
                yield from self._secret_texts(item, secret)
        elif secret and data is not None and not isinstance(data, bool):
            yield str(data)


def without_secrets(plan: Plan) -> Plan:
    """The plan with no secret value in its plan environment or in its chosen environments."""
    secrets, settings = Secrets(plan), environment.load(plan)

    def cleaned(data: Any) -> Any:
        return {
            key: secrets.stripped(part) if key in layers.VALUE_SECTIONS else part
            for key, part in data.items()
        }

    files = {
        path: rewrite(plan[path], cleaned(data), path)
        for path in settings.paths
        if (data := parsed(plan, path))
    }
    return environment.updated(
        plan.changed(files),
        passwords=None,
        derived_parameters=secrets.stripped(settings.derived_parameters),
        parameter_defaults=secrets.stripped(settings.parameter_defaults),
        environments=[
            {"data": cleaned(each["data"])} if "data" in each else each for each in settings.entries
        ],
    )


@cached(LRUCache(50_000), key=lambda plan, path: plan.digest(path), lock=Lock())
def _hidden_names(plan: Plan, path: str) -> frozenset[str]:
    content = plan[path]
    if b"hidden" not in content:
        return frozenset()
    # A real tree has hundreds of such templates, and their parameters are a small part of each.
    section = _PARAMETERS_SECTION.search(content)
    for text in (section[0], content) if section else (content,):
        with suppress(PackError, AttributeError):
            declared = yaml_io.load(text, path, unique_keys=False).get("parameters").items()
            return frozenset(name for name, schema in declared if _is_hidden(schema))
    return frozenset()


def _is_hidden(schema: Any) -> bool:
    return isinstance(schema, dict) and str(schema.get("hidden")).lower() in ("true", "yes", "on", "1")
