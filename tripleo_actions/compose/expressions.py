"""The HOT expressions that join the parts of a master template."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from typing_extensions import Self

Members = Literal["first", "all"]

# A group answers for these names itself, instead of asking its members.
_GROUP_ATTRIBUTES = {"attributes", "refs", "refs_map", "removed_rsrc_list", "show"}
# Heat evaluates these while it validates, when there is no data yet.
_IN_MEMBER_ORDER = "coalesce($.data, {}).items().orderBy(int($[0])).select($[1])"
_FIRST = "coalesce($.data, []).first(null)"


def list_mappings(node: Any) -> Iterator[dict[Any, Any]]:
    """Every mapping in a tree, in the order of the file."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending += reversed(node.values())
        elif isinstance(node, list):
            pending += reversed(node)


def find_parameter(expression: Any) -> str | None:
    """The parameter whose whole value the expression is."""
    match expression:
        case {"get_param": str(name) | [str(name)]}:
            return name
    return None


def list_used_parameters(node: Any) -> Iterator[str]:
    for mapping in list_mappings(node):
        match mapping:
            case {"get_param": str(name) | [str(name), *_]} if len(mapping) == 1:
                yield name


def redirect_parameters(node: Any, new_names: dict[str, str]) -> None:
    for mapping in list_mappings(node):
        match mapping:
            case {"get_param": str(name) | [str(name)]} if name in new_names:
                mapping["get_param"] = new_names[name]
            case {"get_param": [str(name), *path]} if name in new_names:
                mapping["get_param"] = [new_names[name], *path]


def list_used_resources(node: Any) -> Iterator[tuple[str, str | None]]:
    """Each resource that the tree waits for, with the members' output that it reads, if any."""
    for mapping in list_mappings(node):
        match mapping:
            case {"get_attr": [str(resource), *path]} if len(mapping) == 1:
                yield resource, _find_member_output(path)
            case {"get_resource": str(resource)} if len(mapping) == 1:
                yield resource, None
    match node:
        case {"depends_on": str(resource)}:
            yield resource, None
        case {"depends_on": list(resources)}:
            yield from ((str(resource), None) for resource in resources)


def _find_member_output(path: list[Any]) -> str | None:
    match path:
        case ["attributes", str(output), *_]:
            return output
        case [str(key), *_] if key.startswith("resource."):
            return "".join(key.split(".", 2)[2:]) or None
        case [str(key), *_] if key not in _GROUP_ATTRIBUTES:
            return key
    return None


@dataclass(frozen=True)
class Binding:
    """An output of a group: that of its first member, or the list of all members' values."""

    resource: str
    output: str
    members: Members

    @classmethod
    def of(cls, expression: Any) -> Self | None:
        for resource, output in list_used_resources(expression):
            for members in get_args(Members):
                if output and (binding := cls(resource, output, members)).to_hot() == expression:
                    return binding
        return None

    def to_hot(self) -> dict[str, Any]:
        every: dict[str, Any] = {"get_attr": [self.resource, self.output]}
        if self.output in _GROUP_ATTRIBUTES or self.output.startswith("resource."):
            every = _make_yaql(_IN_MEMBER_ORDER, {"get_attr": [self.resource, "attributes", self.output]})
        # `resource.0` would break once member 0 is removed.
        return every if self.members == "all" else _make_yaql(_FIRST, every)


def _make_yaql(expression: str, data: Any) -> dict[str, Any]:
    return {"yaql": {"expression": expression, "data": data}}
