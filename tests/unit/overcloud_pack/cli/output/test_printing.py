"""What people read: diffs, errors and pictures."""

import itertools
import random
from xml.etree import ElementTree

import pytest
import yaml

from overcloud_pack.cli.output import printing
from overcloud_pack.cli.output.overview import Composed, RolesAndNetworks
from overcloud_pack.errors import InvalidFile, Problem
from tools.interface import CHECKOUT
from tripleo_actions.compose import description
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.files import Plan

SVG = "{http://www.w3.org/2000/svg}"
ODD = "[bold]<b>&:smile:\x1b[2J\u202e"
ODD_SPELLED = "[bold]<b>&:smile:\\x1b[2J\\u202e"


def test_a_diff_reads_by_meaning_then_by_file(capsys):
    diff = {
        "roles": {
            "added": ["C"],
            "changed": {"A": {"tags": {"old": None, "new": ["x"]}}},
            "order": ["B", "A"],
        },
        "parameters": {"removed": {"Zone": "é"}, "changed": {"old": {"old": 1, "new": "1"}}},
        "generated_files": {"added": ["a", "b", "c"], "not_listed": 7},
        "layout": {"old": "plain", "new": "compact"},
    }
    printing.print_diff(diff, most_files=2)
    assert capsys.readouterr().out.splitlines() == [
        *("Roles", "  + C", '  ~ A.tags: null -> ["x"]', "  ~ order: B, A"),
        *("Parameters", '  - Zone: "é"', '  ~ old: 1 -> "1"'),
        *(
            "Generated files",
            "  + a",
            "  + b",
            "  + and 1 more",
            "    and 7 more that the workflow does not list",
        ),
        *("Layout", '  ~ "plain" -> "compact"'),
    ]


def test_a_terminal_gets_our_colours_and_none_of_the_users(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    printing.print_diff({"files": {"added": [ODD]}})
    printing.print_table("Table", ["Column"], [[ODD]])
    printing.print_warnings([{"message": ODD}])
    printed = "".join(capsys.readouterr())
    assert f"\x1b[32m  + {ODD_SPELLED}\x1b[0m" in printed
    assert printed.count(ODD_SPELLED) == 3


@pytest.mark.parametrize("count", [0, 1, 7])
def test_each_problem_of_an_error_is_printed_once(count):
    problems = [Problem(f"Fault {line}.", "a.yaml", line, "name") for line in range(1, count + 1)]
    lines = printing.describe_error(InvalidFile("Cannot read: a.yaml", problems).to_dict()).splitlines()
    assert lines == ["Cannot read: a.yaml [InvalidFile]", *(f"  {problem}" for problem in problems)]


def test_names_stay_text_in_a_picture():
    view = RolesAndNetworks(1, [{"name": ODD, "networks": ["Gone"]}], [{"name": "Off", "enabled": False}], {})
    texts = {item.text for item in ElementTree.fromstring(view.lay_out().draw(ODD)).iter(f"{SVG}text")}
    assert texts == {ODD_SPELLED, "0 servers", "Gone", "not in the plan", "Off", "disabled"}


@pytest.mark.parametrize("seed", range(12))
def test_boxes_lie_inside_the_picture_and_apart(seed):
    chance = random.Random(seed)
    names = [f"Net{'x' * chance.randrange(20)}{number}" for number in range(seed)]
    roles = [
        {"name": f"R{n}", "networks": chance.sample(names, chance.randint(0, seed) // 2)} for n in range(seed)
    ]
    view = RolesAndNetworks(1, roles, [{"name": name, "vlan": 1} for name in names], {})
    svg = ElementTree.fromstring(view.lay_out().draw("Plan"))
    frames = []
    for group in svg.findall(f"{SVG}g"):
        left, top = map(float, group.get("transform")[len("translate(") : -1].split())
        x, y, width, height = (
            float(group.find(f"{SVG}rect").get(key, 0)) for key in ("x", "y", "width", "height")
        )
        frames.append([left + x, top + y, width, height])
    assert len(frames) == 2 * seed
    for x, y, width, height in frames:
        assert 0 < x < x + width < float(svg.get("width"))
        assert 0 < y < y + height < float(svg.get("height"))
    for one, other in itertools.combinations(frames, 2):
        assert any(one[i] + one[i + 2] < other[i] or other[i] + other[i + 2] < one[i] for i in (0, 1))


def two_tier(files):
    return RolesAndNetworks(
        1, *(yaml.safe_load(files[f"{item}_data.yaml"]) for item in ("roles", "network")), {}
    )


def composed(files):
    found = description.describe(Plan("composed").changed(files))
    return Composed(1, found["instances"], found["shared"], found["bindings"], found["missing"])


@pytest.mark.parametrize(("name", "view"), [("two-tier", two_tier), ("composed", composed)])
def test_the_manuals_pictures_are_those_of_the_examples(name, view):
    picture = view(archive.read_folder(CHECKOUT / "examples" / name)).lay_out().draw(f"Plan {name}")
    assert picture == (CHECKOUT / f"docs/images/{name}.svg").read_text("utf-8"), (
        "Draw it again with show --svg."
    )
