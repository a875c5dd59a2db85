"""Names that Mistral's database holds across an upgrade."""

import inspect
import json
from pathlib import Path

import pytest
from oslo_utils import importutils

from tools import interface

ACTION_FUNCTIONS = json.loads((Path(__file__).parents[1] / "released/action-functions.json").read_text())


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("overcloud_pack.watchdog.look", ["root_id"]),
        ("overcloud_pack.engine.watchdog.look_again", ["root_id"]),
        ("overcloud_pack.engine.trust_jobs.make", ["root_id", "sealed"]),
    ],
)
def test_a_stored_job_finds_its_function_as_the_scheduler_looks_for_it(name, arguments):
    assert list(inspect.signature(importutils.import_class(name)).parameters) == arguments


def test_an_action_keeps_the_function_name_that_its_task_keys_are_made_from():
    """Otherwise a task that is retried across an upgrade would not find its own work."""
    today = {name: kind.__name__ for name, kind in interface.entry_points("mistral.actions").items()}
    kept = ACTION_FUNCTIONS.keys() & today.keys()
    assert kept
    assert {name: today[name] for name in kept} == {name: ACTION_FUNCTIONS[name] for name in kept}
