"""A composed plan's instances, shared values and bindings."""

from collections.abc import Mapping, Sequence
from typing import Any

from overcloud_pack.client.handle import Handle
from overcloud_pack.client.results import Change

_COMPOSITION = "tripleo.composition.v1"


class Composition(Handle):
    def describe(self) -> dict[str, Any]:
        return dict(self._read("composition.describe"))

    def create(self, description: str | None = None) -> Change:
        return self._change(f"{_COMPOSITION}.create_plan", description=description)

    def add(self, role: str, name: str | None = None, version: int | None = None, count: int = 1) -> Change:
        return self._change(f"{_COMPOSITION}.add_role", role=role, name=name, version=version, count=count)

    def remove(self, instance: str) -> Change:
        return self._change(f"{_COMPOSITION}.remove_role", name=instance)

    def upgrade(self, instance: str, version: int | None = None) -> Change:
        return self._change(f"{_COMPOSITION}.upgrade_role", name=instance, version=version)

    def scale(self, instance: str, count: int, remove_members: Sequence[str] = ()) -> Change:
        leaving: Mapping[str, list[str]] | None = {instance: list(remove_members)} if remove_members else None
        return self._change(
            f"{_COMPOSITION}.set_parameters", counts={instance: count}, remove_members=leaving
        )

    def share(
        self, name: str, members: Sequence[str] = (), value: Any = None, value_from: str | None = None
    ) -> Change:
        inputs = {"name": name, "members": list(members) or None, "value": value, "value_from": value_from}
        return self._change(f"{_COMPOSITION}.share_parameter", **inputs)

    def unshare(self, name: str, members: Sequence[str] = ()) -> Change:
        return self._change(f"{_COMPOSITION}.unshare_parameter", name=name, members=list(members) or None)

    def bind(self, parameter: str, output: str, take: str | None = None) -> Change:
        return self._change(f"{_COMPOSITION}.bind_parameter", parameter=parameter, output=output, take=take)

    def unbind(self, parameter: str) -> Change:
        return self._change(f"{_COMPOSITION}.unbind_parameter", parameter=parameter)
