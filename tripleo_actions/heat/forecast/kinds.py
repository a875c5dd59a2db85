"""What the forecast has to know of Heat's resource types."""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from overcloud_pack import yaml_io

Effect = Literal["unchanged", "added", "updated", "interrupted", "erased", "replaced", "deleted", "kept"]

SERVER = "OS::Nova::Server"
VOLUME = "OS::Cinder::Volume"
PORT = "OS::Neutron::Port"
GROUP = "OS::Heat::ResourceGroup"
CHAIN = "OS::Heat::ResourceChain"
NONE = "OS::Heat::None"
VALUE = "OS::Heat::Value"
REMOTE_STACK = "OS::Heat::Stack"
SCALING_GROUPS = (
    "OS::Heat::AutoScalingGroup",
    "OS::Heat::InstanceGroup",
    "AWS::AutoScaling::AutoScalingGroup",
)
NESTING = (GROUP, CHAIN, *SCALING_GROUPS)

DEPLOYMENTS = tuple(
    f"OS::Heat::{kind}Deployment{plural}"
    for kind in ("Software", "Structured")
    for plural in ("", "s", "Group")
)

# The properties that decide which resources a nested stack has.
SIZES = ("max_size", "desired_capacity", "MaxSize", "DesiredCapacity", "Size")
SETTINGS = ("count", "removal_policies", "removal_policies_mode", "resources", *SIZES)


class Policy(BaseModel):
    """Another property of the resource chooses what a change does."""

    by: str
    default: str | bool
    effects: dict[str | bool, Effect]


class ResourceType(BaseModel):
    """One entry of resource_types.yaml. Changing a property that Heat cannot update replaces the resource."""

    model_config = ConfigDict(extra="forbid")

    holds: str | None = None
    """What is lost with it."""
    when_gone: str = ""
    """What else follows when it is deleted or replaced."""
    erases: dict[str, str] = {}
    """What a change of each of these properties destroys, although the resource keeps its id."""
    may_erase: dict[str, str] = {}
    erases_if_less: dict[str, str] = {}
    """The same, for a number that falls or a list that loses a name."""
    interrupts: dict[str, str] = {}
    updates: list[str] = []
    """The properties whose change harms nothing."""
    policies: dict[str, Policy] = {}
    always_replaced_by: dict[str, str] = {}
    """With this value of a property, every update of the stack replaces it."""
    survives_failure: bool = False
    """After a failed operation Heat replaces it only if its service says that it is broken."""
    aliases: dict[str, str] = {}
    """Earlier names of properties."""
    by_name_or_id: list[str] = []
    """The properties in which Heat takes a thing's name and its id for the same."""
    attributes: dict[str, list[str]] = {}
    """The only properties that each of these attributes follows. Any other may follow them all."""
    real: str | None = None
    """The service and the collection where it can be looked up."""

    @property
    def updatable(self) -> set[str]:
        return {*self.erases, *self.may_erase, *self.erases_if_less, *self.interrupts, *self.updates}


_NEVER_SEEN = ResourceType(holds="whatever it holds")


@cache
def load_table() -> dict[str, ResourceType]:
    file = resources.files(__package__) / "resource_types.yaml"
    return {name: ResourceType(**entry) for name, entry in yaml_io.load(file.read_bytes(), file.name).items()}


def look_up(kind: str) -> ResourceType:
    return load_table().get(kind, _NEVER_SEEN)


def is_wiring(kind: str) -> bool:
    """Whether it is one of Heat's own values, configs or signals, of which a large stack has thousands."""
    own = kind.startswith(("OS::Heat::", "AWS::CloudFormation::Wait"))
    return own and kind not in NESTING and not look_up(kind).holds


def resolve_type(
    registry: Mapping[str, Any], kind: str, name: str, used: frozenset[str]
) -> tuple[str, set[str]]:
    """The built-in type or the file behind a type, and the registry's names that led there.

    Inside a provider template, the name that led to it no longer does. `used` has those names.
    """
    own = (registry.get("resources") or {}).get(name) or {}
    followed: set[str] = set()
    while kind not in followed and kind not in used:
        followed.add(kind)
        target = own.get(kind) or registry.get(kind) or _resolve_by_pattern(registry, kind)
        if not isinstance(target, str):
            break
        kind = target
    return kind, followed


def _resolve_by_pattern(registry: Mapping[str, Any], kind: str) -> str | None:
    for pattern in sorted(registry.keys() & _list_patterns(kind), reverse=True):
        target = registry[pattern]
        if isinstance(target, str) and kind != target:
            return target[:-1] + kind[len(pattern) - 1 :] if target.endswith("*") else target
    return None


def _list_patterns(kind: str) -> list[str]:
    """There are fewer of these than a large registry has names."""
    return [f"{kind[:length]}*" for length in range(len(kind) + 1)]
