"""A composed plan, opened for editing.

Operations edit the master template and the environment in place, so whatever else people or a
Tuskar seed put there stays.
"""

import posixpath
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ValidationError
from typing_extensions import Self

from overcloud_pack.errors import InvalidFile, NotFound, suggest_name
from tripleo_actions.compose import layout, provider
from tripleo_actions.compose.declaration import Declaration
from tripleo_actions.compose.errors import InvalidRole, NotComposed
from tripleo_actions.compose.expressions import list_used_parameters
from tripleo_actions.compose.instance import Instance, Slot, find_instance_name
from tripleo_actions.compose.layout import ENVIRONMENT, MASTER, Fault
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.files import Plan


class Composition:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.master = layout.read(plan, MASTER)
        self.environment = layout.read(plan, ENVIRONMENT)
        self.parameters: dict[str, Any] = self.master["parameters"]
        self.resources: dict[str, Any] = self.master["resources"]
        self.outputs: dict[str, Any] = self.master["outputs"]
        self.values: dict[str, Any] = self.environment["parameters"]
        self.registry: dict[str, Any] = self.environment["resource_registry"]
        self.file_changes: dict[str, bytes | None] = {}
        self.instances: dict[str, Instance] = {}
        self._declarations: dict[str, Declaration] = {}
        if faults := [*self._read_declarations(), *self._read_instances()]:
            raise layout.make_invalid_error(plan, faults)

    @classmethod
    def of(cls, plan: Plan) -> Self:
        if not layout.is_composed(plan):
            raise NotComposed(
                f"Plan {plan.name} is not a composed plan. tripleo.composition.v1.create_plan makes one."
            )
        layout.require_known_format(plan)
        return cls(plan)

    def to_plan(self) -> Plan:
        return self.plan.changed(
            {
                **self.file_changes,
                MASTER: layout.write_file(self.plan, MASTER, self.master),
                ENVIRONMENT: layout.write_file(self.plan, ENVIRONMENT, self.environment),
            }
        )

    def interface(self, template: str) -> provider.Interface:
        return provider.read_interface(self.file_changes.get(template) or self.plan[template], template)

    def instance(self, name: str) -> Instance:
        """By its name or its Heat resource's, which differ in a plan from Tuskar."""
        found = self.instances.get(name) or self.find_instance_at(name)
        if found is None:
            raise NotFound(f"The plan has no instance {name!r}{suggest_name(name, self.instances)}.")
        return found

    def find_instance_at(self, resource: str) -> Instance | None:
        return self.instances.get(find_instance_name(self.resources.get(resource)) or "")

    def title(self, resource: str) -> str:
        """What people call a resource."""
        return find_instance_name(self.resources.get(resource)) or resource

    def slots(self) -> dict[str, Slot]:
        return {slot.name: slot for instance in self.instances.values() for slot in instance.slots}

    def consumers(self) -> dict[str, list[Slot]]:
        """The slots that each master parameter feeds."""
        found: dict[str, list[Slot]] = {}
        for slot in self.slots().values():
            if name := slot.parameter:
                found.setdefault(name, []).append(slot)
        return found

    def shares(self) -> dict[str, list[Slot]]:
        return {name: slots for name, slots in self.consumers().items() if "::" not in name}

    def declaration(self, name: str) -> Declaration:
        return self._declarations[name]

    def declare(self, name: str, declaration: Declaration) -> None:
        self._declarations[name] = declaration
        self.parameters[name] = declaration.to_hot()

    def separate(self, slot: Slot, *, hidden: bool | None = None) -> None:
        """Feed the slot from a master parameter of its own. A value that was hidden stays so."""
        declaration = slot.declaration.model_copy(update={"hidden": True}) if hidden else slot.declaration
        self.declare(slot.name, declaration)
        slot.feed({"get_param": slot.name})

    def release(self, names: Iterable[str | None]) -> None:
        """Drop those of these parameters that nothing uses any more, with their values."""
        for name in set(filter(None, names)).difference(list_used_parameters(self.master)):
            for section in (self.parameters, self._declarations, self.values):
                section.pop(name, None)

    def effective(self, name: str) -> Any:
        """The value that was set, or else the default, or None."""
        value = self.values.get(name)
        return self.declaration(name).default if value is None and name in self.parameters else value

    def value_in(self, slot: Slot) -> Any:
        """What a slot that is not bound gets."""
        if slot.parameter:
            return self.effective(slot.parameter)
        return slot.declaration.default if slot.expression is None else slot.expression

    def _read_declarations(self) -> Iterator[Fault]:
        for name, declared in self.parameters.items():
            try:
                self._declarations[name] = Declaration.model_validate(declared)
            except ValidationError as error:
                for location, message in provider.find_faults(error):
                    yield MASTER, ("parameters", name, *location), message

    def _read_instances(self) -> Iterator[Fault]:
        for resource, definition in self.resources.items():
            if name := find_instance_name(definition):
                yield from self._read_instance(name, resource, definition["properties"])

    def _read_instance(self, name: str, resource: str, group: dict[str, Any]) -> Iterator[Fault]:
        member, place = group["resource_def"], ("resources", resource, "properties", "resource_def")
        member["properties"] = member.get("properties") or {}
        template = posixpath.normpath(str(self.registry.get(member["type"])))
        if name in self.instances:
            yield MASTER, (*place, "type"), f"{self.instances[name].resource} has this type already"
        elif not isinstance(member["properties"], dict):
            yield MASTER, (*place, "properties"), "must be a mapping"
        elif member["type"] not in self.registry:
            yield MASTER, (*place, "type"), f"{ENVIRONMENT} does not register {member['type']}"
        elif template not in self.plan:
            yield ENVIRONMENT, ("resource_registry", member["type"]), f"the plan has no file {template}"
        else:
            try:
                self.instances[name] = Instance(name, resource, template, self.interface(template), group)
            except (InvalidFile, InvalidRole) as error:
                raise InvalidPlan("Invalid composed plan", error.problems) from None
