"""Draws a graph from left to right as SVG. grandalf does the layout, and names stay text."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from grandalf.graphs import Edge, Graph, Vertex
from grandalf.layouts import SugiyamaLayout, VertexViewer
from grandalf.routing import EdgeViewer
from rich.cells import cell_len

from overcloud_pack.cli.output.text import visible

SLATE, GREY = "#334155", "#8b95a3"
PALETTE = ("#1d6fc2", "#c2570c", "#15803d", "#9333ea", "#be123c", "#0e7490", "#8a6d00", "#c026a3")

_MARGIN, _HEADING, _LINE, _PADDING = 24, 40, 18, 10
_ROW_GAP, _COLUMN_GAP, _LONE_COLUMN_GAP = 22, 60, 190
# A monospaced font is 0.6 of its size wide, whichever one the viewer has.
_TITLE_SIZE, _TEXT_SIZE, _GLYPH = 14, 12, 0.61
_LONGEST_DETAIL = 48
_FONTS = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace"

Point = tuple[float, float]


@dataclass(eq=False)
class Box:
    """Without a title, it is a link's label."""

    title: str
    details: Sequence[str]
    colour: str
    pill: bool = False
    centre: Point = field(init=False)

    @property
    def lines(self) -> list[tuple[str, int]]:
        """Each with its font size. Names are whole, and long details are cut."""
        most = _LONGEST_DETAIL if self.title else None
        details = [each if each == each[:most] else f"{each[:most]}…" for each in self.details]
        sized = [(self.title, _TITLE_SIZE), *((each, _TEXT_SIZE) for each in details)]
        return [(visible(text).replace("\n", " "), size) for text, size in sized if text]

    @property
    def width(self) -> float:
        text = max(cell_len(text) * size * _GLYPH for text, size in self.lines)
        return text + (4 if self.title else 1) * _PADDING

    @property
    def height(self) -> float:
        return len(self.lines) * _LINE + (2 * _PADDING if self.title else 4)


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    colour: str
    arrow: bool = False
    label: str = ""
    bends: list[Point] = field(default_factory=list, init=False)


def draw(title: str, boxes: Sequence[Box], links: Sequence[Link]) -> str:
    boxes, links = _with_labels(boxes, links)
    right, bottom = _lay_out(boxes, links)
    width = max(right, _MARGIN + cell_len(title) * 16 * _GLYPH) + _MARGIN
    size = {"width": f"{width:.0f}", "height": f"{bottom + _MARGIN:.0f}"}
    svg = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": _FONTS, **size})
    svg.set("viewBox", f"0 0 {size['width']} {size['height']}")
    _add(svg, "title").text = visible(title)
    _add(svg, "rect", fill="white", rx=8, **size)
    heading = _add(svg, "text", x=_MARGIN, y=_MARGIN + 12, font_size=16, font_weight="bold", fill=SLATE)
    heading.text = visible(title)
    for link in links:
        _draw_link(svg, link)
    for box in boxes:
        _draw_box(svg, box)
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"


def _with_labels(boxes: Sequence[Box], links: Sequence[Link]) -> tuple[list[Box], list[Link]]:
    """A label is a box between two links, so that the layout makes room for it."""
    all_boxes, all_links = list(boxes), [link for link in links if not link.label]
    for link in (link for link in links if link.label):
        label = Box("", [link.label], link.colour)
        all_boxes.append(label)
        all_links += [
            Link(link.source, label, link.colour),
            Link(label, link.target, link.colour, link.arrow),
        ]
    return all_boxes, all_links


def _lay_out(boxes: Sequence[Box], links: Sequence[Link]) -> Point:
    """Place each connected part below the last. grandalf works downwards, so its axes are swapped."""
    vertices = {box: Vertex(box) for box in boxes}
    for box, vertex in vertices.items():
        vertex.view = VertexViewer(w=box.height, h=box.width)
    edges = [Edge(vertices[link.source], vertices[link.target], data=link) for link in links]
    for edge in edges:
        edge.view = EdgeViewer()
    right, top = 0.0, float(_MARGIN + _HEADING)
    for part in Graph(list(vertices.values()), edges).C:
        layout = SugiyamaLayout(part)
        layout.init_all()
        layout.xspace = _ROW_GAP
        layout.yspace = _LONE_COLUMN_GAP if len(layout.layers) == 2 else _COLUMN_GAP
        layout.draw()
        part_right, bottom = _place(part, top)
        right, top = max(right, part_right), bottom + _ROW_GAP
    return right, top - _ROW_GAP


def _place(part: Any, top: float) -> Point:
    """Returns the part's lower right corner."""
    centres = {vertex.data: _turned(vertex.view.xy) for vertex in part.V()}
    bends = {edge.data: [_turned(point) for point in edge.view._pts[1:-1]] for edge in part.E()}
    corners = [
        (x + side * box.width / 2, y + side * box.height / 2)
        for box, (x, y) in centres.items()
        for side in (-1, 1)
    ]
    xs, ys = zip(*corners, *itertools.chain(*bends.values()), strict=True)
    across, down = _MARGIN - min(xs), top - min(ys)
    for box, (x, y) in centres.items():
        box.centre = (x + across, y + down)
    for link, points in bends.items():
        link.bends = [(x + across, y + down) for x, y in points]
    return max(xs) + across, max(ys) + down


def _turned(point: Point) -> Point:
    return point[1], -point[0]


def _add(parent: ElementTree.Element, tag: str, **attributes: Any) -> ElementTree.Element:
    spelled = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    return ElementTree.SubElement(parent, tag, spelled)


def _draw_link(svg: ElementTree.Element, link: Link) -> None:
    (x, y), (end_x, end_y) = link.source.centre, link.target.centre
    start, tip = (x + link.source.width / 2, y), end_x - link.target.width / 2
    points = [start, *link.bends, (tip - (9 if link.arrow else 0), end_y)]
    curves = "".join(
        f" C{(x1 + x2) / 2:.1f},{y1:.1f} {(x1 + x2) / 2:.1f},{y2:.1f} {x2:.1f},{y2:.1f}"
        for (x1, y1), (x2, y2) in itertools.pairwise(points)
    )
    _add(svg, "path", d=f"M{start[0]:.1f},{y:.1f}{curves}", fill="none", stroke=link.colour, stroke_width=1.8)
    if link.arrow:
        _add(svg, "path", d=f"M{tip:.1f},{end_y:.1f} l-10,-5 v10 z", fill=link.colour)


def _draw_box(svg: ElementTree.Element, box: Box) -> None:
    (x, y), group = box.centre, _add(svg, "g", text_anchor="middle")
    solid = bool(box.title) and not box.pill
    frame = {"x": x - box.width / 2, "y": y - box.height / 2, "width": box.width, "height": box.height}
    outline = {"stroke": box.colour, "stroke_width": 2} if box.title else {}
    _add(group, "rect", rx=20 if box.pill else 5, fill=box.colour if solid else "white", **frame, **outline)
    baseline = y - len(box.lines) * _LINE / 2 + 13.5
    for row, (text, size) in enumerate(box.lines):
        look = {"font_weight": "bold"} if size == _TITLE_SIZE else {}
        colour = "white" if solid else box.colour
        _add(group, "text", x=x, y=baseline + row * _LINE, font_size=size, fill=colour, **look).text = text
