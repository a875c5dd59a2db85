"""What the forecast has to know of Heat's resource types."""

from collections.abc import Mapping
from typing import Any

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

# Any other type may hold state, except for a nested stack's own wrapper.
STATELESS = frozenset(
    f"OS::Heat::{name}"
    for name in (
        *("None", "Value", "Delay", "CloudConfig", "MultipartMime", "SoftwareComponent"),
        *("SoftwareConfig", "SoftwareDeployment", "SoftwareDeployments", "SoftwareDeploymentGroup"),
        *("StructuredConfig", "StructuredDeployment", "StructuredDeployments", "StructuredDeploymentGroup"),
        *("WaitCondition", "WaitConditionHandle", "UpdateWaitConditionHandle"),
        *("SwiftSignal", "SwiftSignalHandle"),
    )
) | {"AWS::CloudFormation::WaitCondition", "AWS::CloudFormation::WaitConditionHandle"}

# Heat's schemas call these updatable, but a policy among the resource's properties may replace it instead.
REPLACED_BY_POLICY = {
    "OS::Nova::Server": {"user_data", "image", "flavor"},
    "OS::Heat::TestResource": {"value"},
}

# The properties that decide which resources a nested stack has.
SIZES = ("max_size", "desired_capacity", "MaxSize", "DesiredCapacity", "Size")
SETTINGS = ("count", "removal_policies", "removal_policies_mode", "resources", *SIZES)


def resolved(registry: Mapping[str, Any], kind: str, name: str, used: frozenset[str]) -> tuple[str, set[str]]:
    """The built-in type or the file behind a type, and the registry's names that led there.

    Inside a provider template, the name that led to it no longer does. `used` has those names.
    """
    own = (registry.get("resources") or {}).get(name) or {}
    followed: set[str] = set()
    while kind not in followed and kind not in used:
        followed.add(kind)
        target = own.get(kind) or registry.get(kind) or _by_pattern(registry, kind)
        if not isinstance(target, str):
            break
        kind = target
    return kind, followed


def _by_pattern(registry: Mapping[str, Any], kind: str) -> str | None:
    for pattern in sorted(registry.keys() & _patterns_of(kind), reverse=True):
        target = registry[pattern]
        if isinstance(target, str) and kind != target:
            return target[:-1] + kind[len(pattern) - 1 :] if target.endswith("*") else target
    return None


def _patterns_of(kind: str) -> list[str]:
    """There are fewer of these than a large registry has names."""
    return [f"{kind[:length]}*" for length in range(len(kind) + 1)]
