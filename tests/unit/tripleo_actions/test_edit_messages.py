"""`message` says what changed, what went, and that there are warnings."""

from datetime import datetime, timedelta

import pytest

from tests.support.files import example

NETWORKS, UPDATE = "tripleo.network.update", "tripleo.parameters.update"


@pytest.fixture
def lab(memory):
    memory.create("lab")
    return lambda action, **inputs: memory.run(action, container="lab", **inputs)


@pytest.mark.parametrize("count", [3.9, True, -1, "many", [3]])
def test_a_count_must_be_a_whole_number(memory, lab, count):
    error = memory.fail(UPDATE, container="lab", parameters={"ComputeCount": count}, validate=False)
    assert error["message"].endswith("ComputeCount: must be a whole number, 0 or more")
    assert memory.set("lab", ComputeCount="3", OtherCount=count)["warnings"] == []


def test_true_is_no_number_in_any_input(memory):
    memory.create("lab", example("composed"))
    for action, inputs in [
        ("tripleo.revisions.prune", {"keep": True}),
        ("tripleo.composition.set_parameters", {"counts": {"web": True}}),
    ]:
        assert "true or false is no number" in memory.fail(action, container="lab", **inputs)["message"]


@pytest.mark.parametrize("networks", ["External", ["External"], [{"name": "External"}], "name: External"])
def test_an_available_network_is_added_by_its_name(lab, networks):
    [available] = lab("tripleo.network.list_available")
    assert lab(NETWORKS, networks=networks)["network_data"][-1] == available
    assert lab(NETWORKS, networks=["Storage", {"name": "External"}])["changed"] is False


def test_an_unknown_networks_name_is_refused(memory, lab):
    assert "did you mean 'External'" in memory.fail(NETWORKS, container="lab", networks="Externl")["message"]


def test_an_export_says_when_it_expires_and_what_it_holds(memory, clock):
    secret = "Zq7marker4Kx9value"
    files = example()
    files["plan-environment.yaml"] += f"passwords: {{AdminPassword: {secret}}}  # {secret}\n".encode()
    memory.create("lab", {**files, "files/login.sh": f"login {secret}".encode()})
    output = memory.run("tripleo.plan.export", plan="lab", include_passwords=False)
    expires_at = datetime.fromisoformat(output["expires_at"])
    assert timedelta(minutes=59) < expires_at - datetime.now(expires_at.tzinfo) <= timedelta(hours=1)
    assert (output["message"], output["includes_passwords"]) == (output["tempurl"], False)
    assert [warning["file"] for warning in output["warnings"]] == ["files/login.sh"]
