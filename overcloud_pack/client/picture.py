"""A plan's picture: a box for each group of servers, and a line for each thing that joins them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any
from xml.etree import ElementTree

Entry = Mapping[str, Any]

MOST_BOXES, MOST_LINES = 40, 12
_COLOURS = ("#1d6fc2", "#c2570c", "#15803d", "#9333ea", "#be123c", "#0e7490", "#8a6d00", "#c026a3")
_GREY = "#6b7480"
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
_TOP, _ROW, _GAP, _MARGIN = 84, 56, 14, 4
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

    def draw(self, title: str) -> str:
        """As SVG, in which names stay text."""
        size = {"width": self.width + 2 * _MARGIN, "height": self.height + 2 * _MARGIN}
        svg = _add(
            None,
            "svg",
            xmlns="http://www.w3.org/2000/svg",
            role="img",
            font_family=_FONTS,
            font_size=12,
            **size,
        )
        _add(svg, "title", title)
        _add(svg, "rect", fill="white", **size)
        for box in self.boxes:
            group = _add(svg, "g", transform=f"translate({_MARGIN} {_MARGIN + box.y})", fill="white")
            _add(group, "line", x2=box.x, stroke="#8b95a3", stroke_width=2)
            _add(group, "rect", y=-22, width=box.width, height=44, rx=5, fill="#334155")
            _add(group, "text", box.title, x=14, y=-3, font_weight="bold")
            _add(group, "text", box.detail, x=14, y=13)
        for line in self.lines:
            place, stroke = (
                f"translate({_MARGIN + line.x} {_MARGIN})",
                {"stroke": line.colour, "stroke_width": 3},
            )
            group = _add(svg, "g", transform=place, fill=line.colour, text_anchor="middle")
            _add(group, "line", y1=44, y2=self.height, **stroke)
            _add(
                group,
                "rect",
                x=-line.width // 2,
                y=1,
                width=line.width,
                height=44,
                rx=22,
                fill="white",
                **stroke,
            )
            _add(group, "text", line.title, y=20, font_weight="bold")
            _add(group, "text", line.detail, y=36)
            for stop in line.stops:
                dot = _add(
                    group,
                    "circle",
                    cy=stop["y"],
                    r=8,
                    fill="white" if stop["feeds"] else line.colour,
                    **stroke,
                )
                _add(dot, "title", f"{stop['name']} {'gives' if stop['feeds'] else 'uses'} {line.title}")
        ElementTree.indent(svg)
        return ElementTree.tostring(svg, encoding="unicode") + "\n"


def _add(
    parent: ElementTree.Element | None, tag: str, /, *text: str, **attributes: Any
) -> ElementTree.Element:
    element = ElementTree.Element(
        tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    )
    # XML has no way to write most control characters.
    element.text = "".join(
        letter if letter.isprintable() else ascii(letter)[1:-1] for letter in "".join(text)
    )
    if parent is not None:
        parent.append(element)
    return element


def list_subnets(network: Entry) -> list[str]:
    parts = (network, *(network.get("subnets") or {}).values())
    return [part[key] for part in parts if part for key in ("ip_subnet", "ipv6_subnet") if part.get(key)]


def list_roles_on(network: Entry, roles: Sequence[Entry]) -> list[str]:
    return [role["name"] for role in roles if network["name"] in (role.get("networks") or ())]


def lay_out_roles(plan: Entry, whole: bool = False) -> Picture:
    boxes = [Node(role["name"], _count_servers(plan["counts"].get(role["name"]))) for role in plan["roles"]]
    lines = []
    for network in plan["networks"]:
        off = network.get("enabled") is False
        vlan = [f"VLAN {network['vlan']}"] if network.get("vlan") else []
        detail = "disabled" if off else ", ".join([*list_subnets(network)[:1], *vlan])
        lines.append(Node(network["name"], detail, list_roles_on(network, plan["roles"]), muted=off))
    named = dict.fromkeys(str(name) for role in plan["roles"] for name in role.get("networks") or ())
    for name in (name for name in named if all(line.title != name for line in lines)):
        lines.append(Node(name, "not in the plan", list_roles_on({"name": name}, plan["roles"]), muted=True))
    return lay_out(boxes, lines, whole)


def lay_out_instances(described: Entry, whole: bool = False) -> Picture:
    instances = described["instances"]
    boxes = [
        Node(
            instance["name"],
            f"{instance['role']} v{instance['version']}, {_count_servers(instance['count'])}",
        )
        for instance in instances
    ]
    owners = {
        slot["name"]: instance["name"] for instance in instances for slot in instance["parameters"].values()
    }
    lines = [
        Node(entry["name"], "shared value", [owners[member] for member in entry["members"]])
        for entry in described["shared"]
    ]
    fed: dict[str, list[str]] = {}
    for binding in described["bindings"]:
        fed.setdefault(binding["output"], []).append(owners[binding["parameter"]])
    for output, members in fed.items():
        source, _, name = output.partition("::")
        lines.append(Node(name, f"output of {source}", members, source))
    return lay_out(boxes, lines, whole)


def lay_out_uses(uses: Sequence[Entry], own: str) -> Picture:
    """A box for each plan, sources first, and a line for each value that one takes from another."""
    fed: dict[tuple[str, str, str], list[str]] = {}
    order: TopologicalSorter[str] = TopologicalSorter()
    for use in uses:
        fed.setdefault((use["source"], use["kind"], use["name"]), []).append(use["plan"])
        order.add(use["plan"], use["source"])
    try:
        names = list(order.static_order())
    except CycleError:
        # A plan's newest revision may point the other way than its deployed one.
        names = sorted({use[key] for use in uses for key in ("plan", "source")})
    lines = [Node(name, kind, users, source) for (source, kind, name), users in fed.items()]
    lines.sort(key=lambda line: names.index(str(line.source)))
    return lay_out([Node(name, "this plan" if name == own else "") for name in names], lines, whole=False)


def _count_servers(count: Any) -> str:
    return f"{count} server{'' if str(count) == '1' else 's'}"


def lay_out(all_boxes: list[Node], all_lines: list[Node], whole: bool) -> Picture:
    """A box's `y` and a line's `x` are its centre. Unless `whole`, it is cut to fit a page."""
    boxes, lines = (all_boxes, all_lines) if whole else (all_boxes[:MOST_BOXES], all_lines[:MOST_LINES])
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
