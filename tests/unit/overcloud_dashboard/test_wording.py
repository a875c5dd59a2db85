"""The pack's messages in the panel's words."""

import pytest

from overcloud_dashboard.wording import reword


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "Run undeploy_plan first, or set keep_stack to leave it.",
            "Use Undeploy first, or set “Leave the stack to Heat” to leave it.",
        ),
        (
            "ann is deploying plan a, in execution 0b0e3c1c-7d0c-4a56-9d0e-0123456789ab. "
            "Or run cancel_deployment.",
            "ann is deploying plan a. Or use Cancel Deployment.",
        ),
        ("Deployment 9999999998-ab12 has ended.", "Deployment has ended."),
        ("Run adopt_stack first.", "Run the command `overcloud-pack adopt` first."),
        (
            "scripts/undeploy_plan.sh and 'set_secrets' stay.",
            "scripts/undeploy_plan.sh and 'set_secrets' stay.",
        ),
    ],
)
def test_names_of_workflows_and_ids_give_way(message, shown):
    assert reword(message) == shown
