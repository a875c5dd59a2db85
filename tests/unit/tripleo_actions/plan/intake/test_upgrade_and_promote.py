"""A plan takes another release of its templates, or the files of another plan."""

import pytest
import yaml

from tests.support.commands import command_line, write
from tests.support.files import example
from tripleo_actions.operations import reading
from tripleo_actions.plan.environments import layers

HEAD = "heat_template_version: rocky\n"
REGISTRY = "overcloud-resource-registry-puppet.yaml"
INSTALLED = "/usr/share/openstack-tripleo-heat-templates"
ROLES = "- {name: Edge, tags: [primary], ServicesDefault: [Services::Old, Services::Kept]}\n"
OLD = {
    "overcloud.j2.yaml": HEAD + "description: old {{ roles[0].name }}\n",
    REGISTRY: "resource_registry: {Services::Old: No::Op, Services::Kept: No::Op, A::Hook: No::Op}\n",
    "roles_data.yaml": "- {name: Stock, tags: [primary]}\n",
    "environments/dropped.j2.yaml": "resource_registry: {A::Dropped: ../dropped.yaml}\n",
    "environments/aging.yaml": "parameter_defaults: {Aging: old}\n",
    "dropped.yaml": HEAD,
    "port.yaml": HEAD,
    "unused.yaml": HEAD,
}
NEW = {
    "overcloud.j2.yaml": HEAD + "description: new {{ roles[0].name }}\n",
    REGISTRY: "resource_registry: {Services::Kept: OS::Heat::None}\n",
    "roles_data.yaml": "- {name: NewStock, tags: [primary]}\n",
    "plan-environment.yaml": "template: overcloud.yaml\n",
    "environments/aging.yaml": "# DEPRECATED: use another.\nparameter_defaults: {Aging: new}\n",
}


@pytest.fixture
def cli(memory, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    run = command_line(memory, monkeypatch)
    return lambda *arguments, **options: run(*arguments, "--no-validate", **options)


def plan_of(memory, name):
    return reading.read_rendered(memory.call(), name)[0]


@pytest.fixture
def site(cli, tmp_path):
    write(tmp_path / "old", OLD), write(tmp_path / "new", NEW)
    registry = f"resource_registry: {{A::Hook: hook.yaml, A::Port: {INSTALLED}/port.yaml}}\n"
    write(tmp_path / "mine", {"roles.yaml": ROLES, "site.yaml": registry, "hook.yaml": HEAD})
    chosen = [
        "-e",
        "old/environments/dropped.yaml",
        "-e",
        "old/environments/aging.yaml",
        "-e",
        "mine/site.yaml",
    ]
    cli("push", "lab", "old", "-r", "mine/roles.yaml", *chosen, "--set", "Size=3")


def test_an_upgrade_keeps_the_site_and_reports_what_the_release_lacks(site, memory):
    before = plan_of(memory, "lab")
    source = memory.source({path: text.encode() for path, text in NEW.items()})
    inputs = {"container": "lab", "source_url": source, "validate_stack": False}
    result = memory.run("tripleo.plan.upgrade_templates", **inputs)
    plan = plan_of(memory, "lab")
    assert b"description: new Edge" in plan["overcloud.yaml"]
    assert "unused.yaml" not in plan
    assert layers.read_values(plan) == layers.read_values(before) | {"Aging": "new"}
    assert all(plan[path] == before[path] for path in ("plan-environment.yaml", "site/mine/hook.yaml"))
    assert [(entry["file"], entry["field"]) for entry in result["missing"]] == [
        ("dropped.yaml", None),
        ("environments/dropped.yaml", None),
        ("port.yaml", None),
        ("roles_data.yaml", "Edge"),
        ("site/mine/site.yaml", "resource_registry.A::Hook"),
    ]
    assert result["missing"][3]["message"].endswith(": Services::Old")
    assert [entry["file"] for entry in result["deprecated"]] == ["environments/aging.yaml"]
    assert not memory.run("tripleo.plan.upgrade_templates", **inputs)["changed"]


def test_an_upgrade_brings_new_site_files_in_the_same_revision(site, cli, memory, tmp_path):
    write(tmp_path / "mine", {"roles.yaml": ROLES.replace("Services::Old, ", ""), "site.yaml": "{}"})
    flags = ["-r", "mine/roles.yaml", "-e", "mine/site.yaml"]
    assert "Dry run" in cli("upgrade", "lab", "new", *flags, "--dry-run").stdout
    told = cli("upgrade", "lab", "new", *flags).stderr
    assert "dropped.yaml: the release has no such file" in told
    assert not any(gone in told for gone in ("Services::Old", "A::Hook", "port.yaml"))
    assert "port.yaml" not in plan_of(memory, "lab")


def test_a_source_that_is_no_release_is_refused(site, cli, memory):
    assert "has no overcloud.yaml" in cli("upgrade", "lab", "mine", status=1).stderr
    assert "[PlanNotFound]" in cli("upgrade", "other", "new", status=1).stderr
    assert memory.run("tripleo.revisions.history", container="lab")["revision"] == 1


def test_promoting_takes_the_files_and_keeps_choices_values_and_secrets(cli, memory, tmp_path):
    def push(name, common):
        write(tmp_path / "repo", {"common.yaml": yaml.safe_dump({"parameter_defaults": common})})
        flags = ["-n", f"{name}/net.yaml", "-e", "repo/common.yaml", "-e", f"{name}/env.yaml"]
        cli("push", name, "repo", *flags, "--set", f"Name={name}")

    write(tmp_path / "repo", {"main.yaml": HEAD + "description: one\n", "gone.txt": ""})
    for name in ("staging", "prod"):
        own = "resource_registry: {A::B: nic/b.yaml}\n"
        own += f"parameter_defaults: {{Size: {name}, ApiToken: {name}-token}}\n"
        files = {
            "env.yaml": own,
            "nic/b.yaml": HEAD + f"description: {name}\n",
            "net.yaml": f"- name: {name}\n",
        }
        write(tmp_path / name, files)
    push("prod", {"Shared": 1, "DbPassword": "prod-password"})
    before = plan_of(memory, "prod")
    (tmp_path / "repo/gone.txt").unlink()
    write(tmp_path / "repo", {"main.yaml": HEAD + "description: two\n"})
    push("staging", {"Shared": 2, "DbPassword": "staging-password", "NewSecret": "staging-secret"})
    write(tmp_path / "repo", {"main.yaml": HEAD + "description: untested\n"})
    push("staging", {})

    told = cli("promote", "staging", "prod", "--revision", 1).stderr
    plan = plan_of(memory, "prod")
    assert (b"two" in plan["main.yaml"], "gone.txt" in plan) == (True, False)
    assert layers.read_values(plan) == layers.read_values(before) | {"Shared": 2}
    assert all(plan[path] == before[path] for path in ("network_data.yaml", "site/prod/nic/b.yaml"))
    assert not [
        path
        for path in plan
        for kind in ("token", "password", "secret")
        if f"staging-{kind}".encode() in plan[path]
    ]
    assert all(
        item in told for item in ("also uses site/staging/env.yaml", "NewSecret: is or holds a secret")
    )
    again = memory.run(
        "tripleo.plan.promote", container="prod", source="staging", revision=1, validate_stack=False
    )
    assert (again["changed"], again["source_revision"]) == (False, 1)


def test_a_composed_plan_keeps_its_values_when_promoted_to(cli, memory):
    files = example("composed")
    memory.create("prod", files)
    before = layers.read_values(plan_of(memory, "prod"))
    changed = (
        files["environment.yaml"].replace(b"debian-db", b"other").replace(b"change-me-first", b"of-staging")
    )
    memory.create("staging", files | {"environment.yaml": changed, "notes.txt": b""})
    cli("promote", "staging", "prod")
    assert ("notes.txt" in plan_of(memory, "prod"), layers.read_values(plan_of(memory, "prod"))) == (
        True,
        before,
    )


def test_what_cannot_be_promoted(cli, memory):
    memory.create("a"), memory.create("b", example("composed"))
    for arguments, cause in [
        (["a", "a"], "use rollback"),
        (["a", "b"], "is composed"),
        (["a", "c"], "[PlanNotFound]"),
        (["c", "a"], "[PlanNotFound]"),
        (["b", "a", "--revision", 9], "9"),
    ]:
        assert cause in cli("promote", *arguments, status=1).stderr
