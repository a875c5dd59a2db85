"""What the command prints of a preview, and of a refusal."""

import re

import pytest

from overcloud_pack.cli.errors import report_errors
from overcloud_pack.cli.output.text import Failure
from overcloud_pack.client import Refused
from tests.support.commands import command_line
from tests.support.deploying import Site
from tests.support.heat import MemoryHeat
from tests.support.project import Project


@pytest.fixture
def site():
    site = Site(Project.in_memory(MemoryHeat())).create()
    site.deploy()
    return site


def test_a_change_shows_its_property_its_effect_and_its_parameter(site, monkeypatch):
    site.set(length=9)
    lines = command_line(site.project, monkeypatch)("preview", "lab").stdout.splitlines()
    at = lines.index("  -/+ key (OS::Heat::RandomString)")
    assert lines[at + 1] == "      length: 8 -> 9   (forces replacement; from parameter length)"
    assert "  ~ length: 8 (default) -> 9" in lines


def test_markdown_leads_with_the_losses_and_keeps_users_text_in_its_blocks(site, monkeypatch):
    site.set(length=9, note="one\n````\n# @everyone <img src=x>", db_password="marker-secret")
    text = command_line(site.project, monkeypatch)("preview", "lab", "--format", "Markdown").stdout
    fence, outside = None, []
    for line in text.splitlines():
        if fence is None and line.startswith("```"):
            fence = re.match("`+", line)[0]
        elif fence is None:
            outside.append(line)
        elif line.strip().startswith(fence):
            fence = None
    assert [line for line in outside if line.startswith("#")][:2] == ["### Plan `lab`", "#### Losses"]
    assert ("@everyone" in text, "@everyone" in "".join(outside), "marker-secret" in text) == (
        True,
        False,
        False,
    )


def test_a_refusal_prints_the_command_that_deploys_its_preview(site):
    site.set(length=9)
    error = site.deploy().error
    with pytest.raises(Failure) as failure, report_errors():
        raise Refused(error)
    assert failure.value.message.endswith(
        f"deploy lab --preview {error['details']['preview_id']} --allow-destroy"
    )
