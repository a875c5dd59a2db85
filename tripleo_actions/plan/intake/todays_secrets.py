"""An older revision's files, with the secrets that the plan has today."""

import re
from collections.abc import Iterator
from typing import Any

from overcloud_pack.errors import Problem
from overcloud_pack.values import are_same, find_differing
from overcloud_pack.yaml_io.yaml_edit import rewrite
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment, render
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.raw_values import read_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake.carry_over_settings import VALUE_SECTIONS
from tripleo_actions.plan.secrets import precedence, secret_shapes
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import SHORTEST_UNMISTAKABLE

# Such a text needs no quoting, in a script or in any other file.
_PLAIN = re.compile(r"[\w.+/=-]+", re.ASCII)


def _is_distinct(secret: str) -> bool:
    return len(secret) >= SHORTEST_UNMISTAKABLE or secret_shapes.looks_like_password(secret)


class Renewal:
    """The environments of both plans can be read."""

    def __init__(self, old: Plan, today: Plan) -> None:
        self._old, self._today, self._secrets = old, today, Secrets(old, today)
        self._values = layers.read_values(today)
        self._successors = dict(self._replaced(layers.read_values(old), self._values))

    def outdated(self) -> list[str]:
        """The parameters that the old files would deploy with another secret than today's."""
        return list(self._wanted(self._old))

    def renewed(self, in_file: str | None) -> Plan:
        """Each secret changes where it stands. One that has moved is stored, or goes `in_file`."""
        old, now = plan_environment.load(self._old), plan_environment.load(self._today)
        sections = {
            part: self._renew(None, getattr(old, part), getattr(now, part)) for part in VALUE_SECTIONS
        }
        if not are_same(entries := self._renew(None, old.entries, now.entries), old.entries):
            sections["environments"] = entries
        plan = self._old.changed({path: self._renew_file(path) for path in self._list_differing_files()})
        plan = plan_environment.update(plan, **sections, passwords=old.passwords | now.passwords)
        plan = render.generate(precedence.copy_choices_of(plan, self._today))
        if not (wanted := self._wanted(plan)):
            return plan
        if in_file:
            data = read_environment(plan, in_file) or {}
            data = {**data, layers.DEFAULTS: {**(data.get(layers.DEFAULTS) or {}), **wanted}}
            return plan.changed({in_file: rewrite(plan[in_file], data, in_file)})
        whole = {name: value for name, value in wanted.items() if self._secrets.is_secret(name)}
        plan = precedence.put_in_force(plan, whole)
        parts = {name: value for name, value in wanted.items() if name not in whole}
        return plan_environment.update(
            plan, parameter_defaults=plan_environment.load(plan).parameter_defaults | parts
        )

    def renew_copies(self) -> dict[str, bytes]:
        """The files that are no environments and repeat a secret, such as scripts."""
        others = (path for path in self._list_differing_files() if not read_environment(self._old, path))
        return {path: new for path in others if (new := self._renew_file(path)) != self._old[path]}

    def _list_differing_files(self) -> list[str]:
        own = self._old.keys() - self._old.rendering.outputs - {PLAN_ENVIRONMENT}
        return [path for path in own if self._old.digest(path) != self._today.digest(path)]

    def _wanted(self, plan: Plan) -> dict[str, Any]:
        values = layers.read_values(plan)
        wanted = self._renew(None, values, self._values)
        # Without a value, the template's default would be the password.
        for name in self._values.keys() - values.keys():
            is_set = self._secrets.is_secret(name) and self._values[name] not in (*layers.EMPTY, True, False)
            if is_set and any(name.encode() in plan[path] for path in plan if path != PLAN_ENVIRONMENT):
                wanted[name] = self._values[name]
        return {name: wanted[name] for name in find_differing(values, wanted)}

    def _renew(self, name: Any, old: Any, new: Any) -> Any:
        if self._is_secret(name, new):
            return new
        if isinstance(old, dict):
            theirs = new if isinstance(new, dict) else {}
            return {key: self._renew(key, value, theirs.get(key)) for key, value in old.items()}
        if isinstance(old, list):
            return [self._renew(None, *pair) for pair in self._list_pairs(old, new)]
        if not isinstance(old, str):
            return old
        if isinstance(new, str) and are_same(self._secrets.redact(old), self._secrets.redact(new)):
            return new
        for outdated, successor in self._successors.items():
            old = old.replace(outdated, successor)
        return secret_shapes.put_back_secrets(old, new) if isinstance(new, str) else old

    def _replaced(self, old: Any, new: Any, secret: bool = False) -> Iterator[tuple[str, str]]:
        """Each old secret that can be told by its text, with the one that took its place."""
        if isinstance(old, dict) and isinstance(new, dict):
            for key in old.keys() & new.keys():
                yield from self._replaced(old[key], new[key], secret or self._is_secret(key, new[key]))
        elif isinstance(old, list):
            for pair in self._list_pairs(old, new):
                yield from self._replaced(*pair, secret)
        elif secret and isinstance(old, str) and isinstance(new, str) and old != new and _is_distinct(old):
            yield old, new

    def _list_pairs(self, old: list[Any], new: Any) -> Iterator[tuple[Any, Any]]:
        theirs = new if isinstance(new, list) else []
        for index, item in enumerate(old):
            in_its_place = theirs[index] if len(theirs) == len(old) and not isinstance(item, dict) else None
            yield item, find_counterpart(item, theirs, self._secrets) or in_its_place

    def _is_secret(self, name: Any, value: Any) -> bool:
        is_value = value not in layers.EMPTY and not isinstance(value, bool)
        return name is not None and is_value and self._secrets.is_secret(name)

    def _renew_file(self, path: str) -> bytes:
        content, todays = self._old[path], self._today.get(path, b"")
        if data := read_environment(self._old, path):
            theirs = read_environment(self._today, path) or {}
            sections = (section for section in layers.VALUE_SECTIONS if section in data)
            renewed = {section: self._renew(None, data[section], theirs.get(section)) for section in sections}
            return rewrite(content, data | renewed, path)
        for outdated, successor in self._successors.items():
            if outdated.encode() in content and outdated.encode() not in todays:
                if not _PLAIN.fullmatch(successor):
                    fault = "repeats a secret, and the one to take its place needs quoting. Push it yourself"
                    raise InvalidPlan("Today's secrets cannot be kept", [Problem(fault, path)])
                content = content.replace(outdated.encode(), successor.encode())
        return content


def find_counterpart(item: Any, old: list[Any], secrets: Secrets) -> Any:
    """An item's other self: the one that is equal but for secrets, or else the one of its name."""
    if not isinstance(item, dict):
        return None
    maps, plain = [entry for entry in old if isinstance(entry, dict)], secrets.stripped(item)
    equal = (entry for entry in maps if are_same(secrets.stripped(entry), plain))
    namesakes = (entry for entry in maps if "name" in item and entry.get("name") == item["name"])
    return next(equal, None) or next(namesakes, None)
