"""What is generated and checked in matches its source."""

import pytest

from tools import reference, workbooks


@pytest.mark.parametrize(
    "generated", [workbooks.generate_workbooks, reference.generate_pages], ids=["workbooks", "reference"]
)
def test_generated_files_are_fresh(generated):
    pages = generated()
    assert len(pages) > 5
    assert [path.name for path, text in pages.items() if path.read_text() != text] == [], (
        "Run: python -m tools"
    )


def test_a_one_task_workflow_follows_its_actions_signature():
    short = workbooks.OneTask(
        action="tripleo.revisions.history",
        renamed={"container": "plan"},
        fixed={"limit": 1},
        without=["activity"],
    )
    spec = short.spec()
    assert spec["input"] == ["plan", {"before": None}]
    assert spec["tasks"]["history"]["input"] == {
        "container": "<% $.plan %>",
        "before": "<% $.before %>",
        "limit": 1,
    }
    assert spec["output"]["more"] == "<% $.result.more %>"
    assert "activity" not in spec["output"]
