"""Lays out a plan's picture: a box for each group of servers, and a line for each thing that joins them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Entry = Mapping[str, Any]

MOST_BOXES, MOST_LINES = 40, 12
_COLOURS = ("#1d6fc2", "#c2570c", "#15803d", "#9333ea", "#be123c", "#0e7490", "#8a6d00", "#c026a3")
_GREY = "#6b7480"
_TOP, _ROW, _GAP = 84, 56, 14
# The width of a character in the picture's monospaced font.
_GLYPH = 7.4
_LONGEST = 32


@dataclass
class Node:
    title: str
    detail: str
    members: Sequence[str] = ()
    """The boxes that a line joins."""
    source: str | None = None
    """The box that feeds it."""
    muted: bool = False
    x: int = 0
    y: int = 0
    width: int = 0
    colour: str = _GREY
    stops: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.detail = self.detail if len(self.detail) <= _LONGEST else f"{self.detail[:_LONGEST]}…"
        self.width = int(max(len(self.title), len(self.detail)) * _GLYPH) + 28


@dataclass(frozen=True)
class Picture:
    boxes: list[Node]
    lines: list[Node]
    width: int
    height: int
    left_out: int


def subnets(network: Entry) -> list[str]:
    parts = (network, *(network.get("subnets") or {}).values())
    return [part[key] for part in parts if part for key in ("ip_subnet", "ipv6_subnet") if part.get(key)]


def roles_on(network: Entry, roles: Sequence[Entry]) -> list[str]:
    return [role["name"] for role in roles if network["name"] in (role.get("networks") or ())]


def of_roles(plan: Entry) -> Picture:
    boxes = [Node(role["name"], _servers(plan["counts"].get(role["name"]))) for role in plan["roles"]]
    lines = []
    for network in plan["networks"]:
        off = network.get("enabled") is False
        detail = "disabled" if off else next(iter(subnets(network)), "")
        lines.append(Node(network["name"], detail, roles_on(network, plan["roles"]), muted=off))
    return _laid_out(boxes, lines)


def of_instances(described: Entry) -> Picture:
    instances = described["instances"]
    boxes = [
        Node(each["name"], f"{each['role']} v{each['version']}, {_servers(each['count'])}")
        for each in instances
    ]
    owners = {slot["name"]: each["name"] for each in instances for slot in each["parameters"].values()}
    lines = [
        Node(each["name"], "shared value", [owners[member] for member in each["members"]])
        for each in described["shared"]
    ]
    fed: dict[str, list[str]] = {}
    for each in described["bindings"]:
        fed.setdefault(each["output"], []).append(owners[each["parameter"]])
    for output, members in fed.items():
        source, _, name = output.partition("::")
        lines.append(Node(name, f"output of {source}", members, source))
    return _laid_out(boxes, lines)


def _servers(count: Any) -> str:
    return f"{count} server{'' if str(count) == '1' else 's'}"


def _laid_out(all_boxes: list[Node], all_lines: list[Node]) -> Picture:
    """A box's `y` and a line's `x` are its centre."""
    boxes, lines = all_boxes[:MOST_BOXES], all_lines[:MOST_LINES]
    box_width = max((box.width for box in boxes), default=0)
    for row, box in enumerate(boxes):
        box.width, box.x, box.y = box_width, box_width, (_TOP if lines else _ROW // 2) + row * _ROW
    right = box_width
    for column, line in enumerate(lines):
        line.x = right + _GAP + line.width // 2
        right += _GAP + line.width
        line.colour = _GREY if line.muted else _COLOURS[column % len(_COLOURS)]
        for box in boxes:
            if box.title in (*line.members, line.source):
                line.stops.append({"y": box.y, "name": box.title, "feeds": box.title == line.source})
                box.x = line.x
    height = (boxes[-1].y if boxes else _TOP) + _ROW // 2
    return Picture(boxes, lines, right + 2, height, len(all_boxes + all_lines) - len(boxes + lines))
