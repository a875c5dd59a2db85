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
    assert secret.encode() not in b"".join(memory.export("lab", include_passwords=False).values())


def test_creating_a_plan_that_exists_says_so_and_what_changed(memory, lab):
    create = {"validate_stack": False}
    assert lab("tripleo.plan.create", **create)["message"] == (
        "Plan lab existed already. Nothing changed: plan lab is at revision 1."
    )
    memory.swift.put("lab", "files/motd.txt", b"by hand")
    assert lab("tripleo.plan.create", **create)["message"] == (
        "Plan lab existed already. Plan updated. Files: changed files/motd.txt."
    )


def test_a_container_that_a_client_filled_is_a_new_plan_on_every_try(memory):
    memory.run("tripleo.plan.create_container", container="new")
    for path, content in example().items():
        memory.swift.put("new", path, content)
    task = memory.using(task="once")
    for _ in range(2):
        assert (
            task.run("tripleo.plan.create", container="new", validate_stack=False)["message"]
            == "Plan created."
        )


def test_an_edit_names_what_it_changed_and_its_first_warning(memory, lab):
    assert memory.set("lab", TimeZone="CET", New=1)["message"] == (
        "Parameters updated. Parameters: added New; changed TimeZone."
    )
    assert memory.set("lab", New=1)["message"] == "Nothing changed: plan lab is at revision 2."
    message = lab("tripleo.parameters.reset", names=["New", "Nwe", "Other"], dry_run=True)["message"]
    assert message.startswith(
        "Dry run: nothing was stored. See diff. Parameters: removed New. Warning 1 of 2: Nwe"
    )
    assert "Warning: ComputeCount: is empty" in memory.set("lab", ComputeCount=None)["message"]


def test_an_edit_names_what_went(lab):
    assert (
        lab("tripleo.role.select", role_names=["Controller"])["message"]
        == "Roles updated. Roles: removed Compute."
    )
    network = {"name": "Edge", "ip_subnet": "10.7.0.0/24", "vlan": 77}
    lab(NETWORKS, networks={**network, "subnets": {"leaf1": {"ip_subnet": "10.8.0.0/24"}}})
    assert "changed Edge (loses subnets.leaf1)" in lab(NETWORKS, networks=network)["message"]


def test_a_count_in_a_file_that_is_no_whole_number_is_a_warning(memory):
    files = example()
    files["plan-environment.yaml"] += b"derived_parameters: {ComputeCount: 3.9}\n"
    assert "ComputeCount: must be a whole number" in memory.create("lab", files)["message"]
