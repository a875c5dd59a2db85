"""Adding, removing and upgrading instances."""

import posixpath
from dataclasses import dataclass, field, replace
from typing import Any

from overcloud_pack.values import are_same
from tripleo_actions.compose import bindings, merging, sharing
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.errors import InstanceExists, ParameterClash
from tripleo_actions.compose.expressions import Binding, redirect_parameters
from tripleo_actions.compose.instance import COUNT, GROUP_TYPE, OUR_TYPE_PREFIX, Instance, Slot
from tripleo_actions.compose.roles import RoleFiles


@dataclass
class Upgrade:
    """How the parameters of two versions differ, by the role's own names for them."""

    added: list[str]
    removed: list[str]
    retyped: dict[str, dict[str, str]]
    dropped_values: list[str] = field(default_factory=list)
    """Parameters whose value the new version would refuse."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Group settings that made way for a parameter of the role, or got their name back."""

    def __str__(self) -> str:
        parts = {
            "New parameters": self.added,
            "Gone": self.removed,
            "Of another type": self.retyped,
            "Values that no longer fit and were dropped": self.dropped_values,
            "Renamed": [f"{old} to {new}" for old, new in self.renamed.items()],
        }
        return " ".join(f"{title}: {', '.join(names)}." for title, names in parts.items() if names)


def add(composition: Composition, name: str, role: RoleFiles, count: int = 1) -> Instance:
    """Add an instance of a role, whose files are placed for a plan."""
    member_type = OUR_TYPE_PREFIX + name
    if name in composition.instances or name in composition.resources or member_type in composition.registry:
        raise InstanceExists(f"The plan has {name} already. Give the new instance another `name`.")
    _copy_in(composition, role)
    group = {COUNT: None, "removal_policies": None, "resource_def": {"type": member_type, "properties": {}}}
    instance = Instance(name, name, role.template, composition.interface(role.template), group)
    composition.resources[name] = {"type": GROUP_TYPE, "properties": group}
    composition.registry[member_type] = role.template
    composition.instances[name] = instance
    for slot in instance.slots:
        composition.separate(slot)
    composition.values[instance.setting(COUNT).name] = count
    promote_outputs(composition, instance)
    return instance


def remove(composition: Composition, name: str) -> None:
    instance = composition.instance(name)
    bindings.require_unused(composition, instance, "removed")
    del composition.instances[instance.name], composition.resources[instance.resource]
    del composition.registry[instance.type]
    for output in instance.interface.outputs:
        composition.outputs.pop(instance.qualified(output), None)
    sharing.refresh(composition, [slot.parameter for slot in instance.slots])
    _drop_files(composition, instance)


def upgrade(composition: Composition, name: str, role: RoleFiles) -> Upgrade:
    """Move an instance to another version. Its resource and its type keep their names."""
    old = composition.instance(name)
    _copy_in(composition, role)
    new = replace(old, template=role.template, interface=composition.interface(role.template))
    report = _compare(old, new)
    if new.template == old.template:
        return report
    lost_outputs = old.interface.outputs.keys() - new.interface.outputs.keys()
    bindings.require_unused(composition, old, "moved to a version without these outputs", lost_outputs)
    for output in lost_outputs:
        composition.outputs.pop(old.qualified(output), None)
    composition.instances[new.name] = new
    composition.registry[new.type] = new.template
    _move_parameters(composition, old, new, report)
    promote_outputs(composition, new)
    _drop_files(composition, old)
    return report


def promote_outputs(composition: Composition, instance: Instance) -> None:
    for key, output in instance.interface.outputs.items():
        value = Binding(instance.resource, key, "all").to_hot()
        composition.outputs[instance.qualified(key)] = {
            **output.model_dump(exclude_none=True),
            "value": value,
        }


def find_held_role(composition: Composition, role: str, version: int | None) -> RoleFiles | None:
    """The plan's own copy of a version, or of the highest version that it holds."""
    held = {
        instance.origin.version or 0: instance.template
        for instance in composition.instances.values()
        if instance.origin.role == role and version in (None, instance.origin.version)
    }
    return RoleFiles(held[max(held)], {}) if held else None


def _compare(old: Instance, new: Instance) -> Upgrade:
    before, after = old.interface.parameters, new.interface.parameters
    return Upgrade(
        added=[key for key in after if key not in before],
        removed=[key for key in before if key not in after],
        retyped={
            key: {"from": before[key].type, "to": after[key].type}
            for key in after
            if key in before and before[key].type != after[key].type
        },
    )


def _move_parameters(composition: Composition, old: Instance, new: Instance, report: Upgrade) -> None:
    """In this order, since a group setting may take over the name of a parameter, or yield its own."""
    went = [old.parameters[key] for key in report.removed]
    feeding = [slot.parameter for slot in went]
    for slot in went:
        del slot.properties[slot.key]
    composition.release(feeding)
    for before, after in zip(old.slots, new.slots, strict=False):
        if before.of_group and before.name != after.name and before.parameter == before.name:
            _rename(composition, before, after)
            report.renamed[before.name] = after.name
    for key, slot in new.parameters.items():
        if key in report.added:
            composition.separate(slot)
        elif slot.parameter == slot.name:
            if not _redeclare(composition, slot):
                report.dropped_values.append(key)
        elif slot.shared_as and not are_same(
            slot.declaration.model_dump(), old.interface.parameters[key].model_dump()
        ):
            _require_still_shareable(composition, slot)
            feeding.append(slot.shared_as)
        else:
            bindings.require_list_fits(slot)
    sharing.refresh(composition, feeding)


def _rename(composition: Composition, before: Slot, after: Slot) -> None:
    composition.separate(after)
    redirect_parameters(composition.master, {before.name: after.name})
    if before.name in composition.values:
        composition.values[after.name] = composition.values[before.name]
    composition.release([before.name])


def _redeclare(composition: Composition, slot: Slot) -> bool:
    """Return whether the value, if one is set, could be kept."""
    value: Any = composition.values.get(slot.name)
    was = composition.declaration(slot.name)
    composition.separate(slot, hidden=value is not None and was.hidden)
    if value is None or (was.type == slot.declaration.type and not slot.fault(value)):
        return True
    if slot.fault(value):
        del composition.values[slot.name]
        return False
    composition.values[slot.name] = slot.declaration.converted(value)
    return True


def _require_still_shareable(composition: Composition, slot: Slot) -> None:
    name = str(slot.shared_as)
    members = composition.consumers()[name]
    try:
        together = merging.merge_declarations(members)
        merging.require_common_ground(members, together)
        merging.require_fit(members, together, composition.effective(name))
    except ParameterClash as clash:
        message = f"In that version {slot.name} no longer fits the shared {name}, so unshare it first"
        raise ParameterClash(message, clash.problems) from None


def _copy_in(composition: Composition, role: RoleFiles) -> None:
    for path, content in role.files.items():
        if path in composition.plan:
            composition.file_changes.pop(path, None)
        else:
            composition.file_changes[path] = content


def _drop_files(composition: Composition, gone: Instance) -> None:
    if gone.template in (posixpath.normpath(str(path)) for path in composition.registry.values()):
        return
    folder = gone.origin.folder
    for path in [*composition.plan, *composition.file_changes]:
        if path == gone.template or (folder and path.startswith(folder)):
            composition.file_changes[path] = None
