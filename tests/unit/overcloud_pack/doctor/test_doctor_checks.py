"""What doctor says of clouds that the sandbox is not."""

from types import SimpleNamespace

import pytest

from overcloud_pack.client import Execution
from overcloud_pack.doctor import node_checks, service_checks, trials
from overcloud_pack.doctor.installation import Installation, NodeInventory
from overcloud_pack.doctor.node import ACTIONS, VERSION, Node

HEALTHY = {
    "version": VERSION,
    "actions": sorted(ACTIONS),
    "contested_actions": [],
    "keys": ["key"],
    "recovery_seconds": 39,
    "scheduler": "default",
    "field_limit_kb": 1024,
    "publishers": [],
    "mistral": "23.0.0",
}


def installation(executors=1, call=None, **differences):
    made = Installation(SimpleNamespace(mistral=None))
    nodes = (Node(name=f"executor {number}", **{**HEALTHY, **differences}) for number in range(executors))
    made.inventory, made.call = NodeInventory(executors={node.name: node for node in nodes}), call
    return made


def said(check, examined):
    return " ".join(f"{'FAULT' if f.is_fault else 'warning'} {f.problem} {f.cure}" for f in check(examined))


@pytest.mark.parametrize(("version", "warns"), [("17.0.0", True), ("18.1.0", False), ("24.0.0.dev3", True)])
def test_an_untested_release_is_a_warning(version, warns):
    found = said(node_checks.check_release, installation(mistral=version))
    assert found.startswith(f"warning The executor 0 runs Mistral {version}") if warns else not found


def test_cures_fit_the_release(monkeypatch):
    monkeypatch.setattr(service_checks, "_does_trigger_fire", lambda mistral, name: False)
    old, new = installation(mistral="20.2.0", version="0.0.1"), installation()
    assert "on the APIs" in said(service_checks.check_cron, old) and "periodic" not in said(
        service_checks.check_cron, old
    )
    assert "--server periodic" in said(service_checks.check_cron, new)
    assert "constraints of OpenStack 2025.1" in said(node_checks.check_actions, old)


def test_an_ambiguous_region_is_found():
    assert (
        said(service_checks.check_region, installation(call=lambda *_, **__: {"endpoints": ["east"]})) == ""
    )
    risky = installation(call=lambda *_, **__: {"endpoints": ["east", "west"]})
    assert "endpoints of swift: east, west. Set region_name" in said(service_checks.check_region, risky)


def test_a_workflow_that_hangs_or_fails_without_the_packs_error_is_a_fault():
    examined = installation()
    ends = iter(
        [Execution("1", "", "RUNNING", None, {}), Execution("2", "", "ERROR", "No function.\nAt…", {})]
    )
    examined.run = lambda workflow, **inputs: next(ends)
    found = said(trials.try_workflows, examined)
    assert "FAULT list_plans should succeed, but it was still RUNNING" in found
    assert "should be refused, but it ended as ERROR. No function. Read" in found
