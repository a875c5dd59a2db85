"""One use of a role: a view of its group in the master template."""

from dataclasses import dataclass
from typing import Any

from tripleo_actions.compose import roles
from tripleo_actions.compose.declaration import Bounds, Constraint, Declaration
from tripleo_actions.compose.expressions import Binding, find_parameter
from tripleo_actions.compose.provider import Interface
from tripleo_actions.plan.secrets.masking import Secrets

GROUP_TYPE = "OS::Heat::ResourceGroup"
OUR_TYPE_PREFIX = "Composed::"
TUSKAR_TYPE_PREFIX = "Tuskar::"

COUNT = "count"
REMOVAL_POLICIES = "removal_policies"
_GROUP_SETTINGS = {
    COUNT: Declaration(type="number", default=1, constraints=[Constraint(range=Bounds(min=0))]),
    REMOVAL_POLICIES: Declaration(type="json", default=[]),
}


@dataclass(frozen=True, eq=False)
class Slot:
    """A place that takes a value: a parameter of the role, or a setting of its group."""

    name: str
    key: str
    declaration: Declaration
    properties: dict[str, Any]
    of_group: bool

    @property
    def expression(self) -> Any:
        return self.properties.get(self.key)

    @property
    def parameter(self) -> str | None:
        """The master parameter that feeds it: its own, or a shared one."""
        return find_parameter(self.expression)

    @property
    def shared_as(self) -> str | None:
        return None if self.parameter == self.name else self.parameter

    @property
    def binding(self) -> Binding | None:
        return Binding.of(self.expression)

    @property
    def is_secret(self) -> bool:
        """Hidden, or text that is named like a password."""
        declared = self.declaration
        return bool(declared.hidden) or (declared.type == "string" and Secrets().is_secret(self.key))

    def feed(self, expression: Any) -> None:
        self.properties[self.key] = expression

    def fault(self, value: Any) -> str | None:
        fault = self.declaration.fault(value)
        if fault or not self.of_group:
            return fault
        if self.key == COUNT:
            return None if float(value).is_integer() else "must be a whole number"
        return None if _is_removal_policies(value) else "must be a list such as [{resource_list: ['1']}]"


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    resource: str
    template: str
    interface: Interface
    group: dict[str, Any]
    """The properties of its ResourceGroup."""

    @property
    def type(self) -> str:
        return str(self.group["resource_def"]["type"])

    @property
    def origin(self) -> roles.Origin:
        return roles.read_origin(self.template)

    @property
    def slots(self) -> list[Slot]:
        return [*map(self.setting, _GROUP_SETTINGS), *self.parameters.values()]

    @property
    def parameters(self) -> dict[str, Slot]:
        properties = self.group["resource_def"]["properties"]
        return {
            key: Slot(self.qualified(key), key, declaration, properties, of_group=False)
            for key, declaration in self.interface.parameters.items()
        }

    def setting(self, key: str) -> Slot:
        """`<instance>::<key>`, unless the role has a parameter of that name."""
        name = self.qualified(f"group::{key}" if key in self.interface.parameters else key)
        return Slot(name, key, _GROUP_SETTINGS[key], self.group, of_group=True)

    def qualified(self, key: str) -> str:
        return f"{self.name}::{key}"


def find_instance_name(resource: Any) -> str | None:
    """The instance that a resource of the master is. Other resources are left as they are."""
    match resource:
        case {"type": str(outer), "properties": {"resource_def": {"type": str(inner)}}} if (
            outer == GROUP_TYPE
        ):
            if inner.startswith((OUR_TYPE_PREFIX, TUSKAR_TYPE_PREFIX)):
                return inner.split("::", 1)[1]
    return None


def _is_removal_policies(value: Any) -> bool:
    policies = _GROUP_SETTINGS[REMOVAL_POLICIES].converted(value)
    return isinstance(policies, list) and all(
        isinstance(policy, dict)
        and set(policy) == {"resource_list"}
        and isinstance(policy["resource_list"], list)
        for policy in policies
    )
