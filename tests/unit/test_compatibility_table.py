"""docs/tripleo.md says what the workbooks and the entry points offer."""

import configparser
import re
from pathlib import Path

from overcloud_pack.client.install import list_shipped_workbooks

CHECKOUT = Path(__file__).parents[2]


def rows():
    """Each name in the table, with its verdict and note."""
    lines = (CHECKOUT / "docs/tripleo.md").read_text().partition("## Workflows and actions")[2].splitlines()
    for line in (line for line in lines if line.startswith("| `")):
        names, verdict, note = (cell.strip() for cell in line.strip("|").split("|"))
        first, *others = re.findall(r"`(.+?)`", names)
        for name in (first, *(f"{first.rpartition('.')[0]}.{other}" for other in others)):
            yield f"tripleo.{name}", verdict, note


def offered():
    setup = configparser.ConfigParser()
    setup.read(CHECKOUT / "setup.cfg")
    actions = re.findall(r"(\S+) =", setup["options.entry_points"]["mistral.actions"])
    return {*actions, *(name for workbook in list_shipped_workbooks() for name in workbook.workflows)}


def test_each_name_has_one_verdict_and_each_difference_a_note():
    table = list(rows())
    assert len({name for name, _, _ in table}) == len(table) > 60
    assert {verdict for _, verdict, _ in table} == {"same", "extended", "not offered"}
    assert [name for name, verdict, note in table if verdict != "same" and not note] == []


def test_the_verdicts_match_what_is_offered():
    listed = {name for name, _, _ in rows()}
    assert listed & offered() == {name for name, verdict, _ in rows() if verdict != "not offered"}
