"""What a plan takes from a source, and what it keeps of its own."""

import pytest
import yaml

from tests.support.files import example
from tripleo_actions.operations import reading
from tripleo_actions.plan.environments import layers

UPDATE = "tripleo.plan.update"
MAIN = b"""\
heat_template_version: rocky
parameters:
  Size: {type: string, default: unset}
  DbPass: {type: string, hidden: true, default: ''}
"""


def values_file(**values):
    return yaml.safe_dump({"parameter_defaults": values}).encode()


def tree(*environments, **sections):
    settings = {
        "template": "main.yaml",
        "environments": [{"path": environment} for environment in environments],
        **sections,
    }
    sizes = {f"{size}.yaml": values_file(Size=size) for size in ("small", "large")}
    return {"main.yaml": MAIN, "plan-environment.yaml": yaml.safe_dump(settings).encode(), **sizes}


class Lab:
    def __init__(self, project):
        self.project = project

    def create(self, files, **inputs):
        return self.project.create("lab", files, **inputs)

    def push(self, files, run=None, **inputs):
        inputs = {"source_url": self.project.source(files), "remove_missing": True, **inputs}
        return (run or self.project.run)(UPDATE, container="lab", validate_stack=False, **inputs)

    @property
    def plan(self):
        return reading.read_rendered(self.project.call(), "lab")[0]

    @property
    def values(self):
        return layers.read_values(self.plan)

    @property
    def settings(self):
        return yaml.safe_load(self.plan["plan-environment.yaml"])

    @property
    def environments(self):
        return [environment["path"] for environment in self.settings["environments"]]


@pytest.fixture
def lab(memory):
    return Lab(memory)


def warned(result):
    return "\n".join(
        f"{warning['file']} {warning['field']} {warning['message']}" for warning in result["warnings"]
    )


@pytest.mark.parametrize("first", [["small.yaml"], ["large.yaml", "small.yaml"]])
def test_the_sources_list_wins_over_an_environment_that_stays(lab, first):
    lab.create(tree(*first))
    result = lab.push(tree("large.yaml"))
    assert (lab.environments, lab.values["Size"]) == (["small.yaml", "large.yaml"], "large")
    assert "small.yaml" in warned(result)
    assert not lab.push(tree("large.yaml"))["changed"]
    assert not lab.push(tree("large.yaml"), exact=True)["warnings"]
    assert lab.environments == ["large.yaml"]


def test_an_environment_enabled_by_hand_stays_above_the_base_registry(lab, memory):
    lab.create(example())
    enabled = "environments/monitoring.yaml"
    memory.run("tripleo.heat_capabilities.update", container="lab", environments={enabled: True})
    assert not lab.push(example())["changed"]
    assert lab.environments == ["overcloud-resource-registry.yaml", enabled]


def test_what_left_the_files_stays_with_a_warning_and_goes_with_exact(lab):
    extras = {"resource_registry": {"My::Thing": "OS::Heat::None"}, "derived_parameters": {"Cores": 4}}
    extras["plan_rules"] = "tripleo"
    lab.create(tree(parameter_defaults={"Size": "debug"}, **extras))
    passwords = lab.settings["passwords"]
    assert all(name in warned(lab.push(tree())) for name in ("Size", "My::Thing", "Cores", "--exact"))
    assert lab.values["Size"] == "debug"
    assert lab.push(tree(), exact=True)["diff"]["parameters"]["removed"] == {"Size": "debug", "Cores": 4}
    assert "resource_registry" not in lab.settings
    assert lab.settings["passwords"] == passwords


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("files", [tree(), tree("small.yaml", name="other"), {"main.yaml": MAIN}, example()])
def test_the_same_files_again_make_no_revision(lab, files, exact):
    lab.create(files)
    result = lab.push(files, exact=exact)
    assert (result["changed"], result["revision"], result["warnings"]) == (False, 1, [])


def test_a_value_set_in_between_does_not_make_the_same_files_a_change(lab, memory):
    lab.create(tree())
    memory.set("lab", Size="x")
    assert not lab.push(tree())["changed"]
    commented = tree() | {"plan-environment.yaml": b"# Why\n" + tree()["plan-environment.yaml"]}
    assert lab.push(commented)["changed"]


def test_the_only_root_template_is_taken(lab):
    nested = MAIN + b"resources: {a: {type: child.yaml}, b: {type: My::Thing}}\n"
    registry = b"resource_registry: {My::Thing: thing.yaml}\n"
    lab.create({"web.yaml": nested, "child.yaml": MAIN, "thing.yaml": MAIN, "env.yaml": registry})
    assert lab.settings["template"] == "web.yaml"
    lab.push({"renamed.yaml": MAIN})
    assert lab.settings["template"] == "renamed.yaml"


def test_among_several_root_templates_the_user_chooses(lab, memory):
    files = {"a.yaml": MAIN, "b.yaml": MAIN}
    error = memory.fail("tripleo.plan.create", container="lab", source_url=memory.source(files))
    assert "a.yaml, b.yaml. Choose one with the input template" in error["message"]
    assert "overcloud.yaml" not in error["message"]
    lab.create(files, template="b.yaml")
    assert not lab.push(files)["changed"]
    assert "did you mean 'a.yaml'" in lab.push(files, memory.fail, template="aa.yaml")["message"]


def test_a_workflow_chooses_among_the_sources_files(lab):
    files = example() | {
        "one.yaml": b"- {name: Controller, tags: [primary]}\n",
        "env/a.yaml": values_file(A=1),
    }
    installed = "/usr/share/openstack-tripleo-heat-templates/env/a.yaml"
    lab.create(files, roles_file="one.yaml", environments=[installed], parameters={"B": 2})
    assert lab.plan["roles_data.yaml"] == files["one.yaml"]
    assert (lab.values["A"], lab.values["B"]) == (1, 2)

    assert "roles_data.yaml None stays the site's own, from one.yaml" in warned(lab.push(files))
    assert lab.plan["roles_data.yaml"] == files["one.yaml"]
    lab.push(files, roles_file="roles_data.yaml")
    assert lab.plan["roles_data.yaml"] == files["roles_data.yaml"]
    assert "roles_data.yaml" not in warned(lab.push(files))


def test_an_environment_whose_file_left_leaves_the_list(lab):
    lab.create({"main.yaml": MAIN, "a.yaml": values_file(Size="a")}, environments=["a.yaml"])
    assert "a.yaml is not in the plan" in str(
        lab.push({"main.yaml": MAIN}, lab.project.fail, environments=["a.yaml"])
    )
    assert lab.push({"main.yaml": MAIN})["diff"]["environments"] == {"removed": ["a.yaml"]}


def test_exact_keeps_secrets_wherever_they_were(lab, memory):
    first = values_file(
        DbPass="from-a-file",
        Db={"host": "a", "password": "in-a-map"},
        Users=[{"name": "u", "token": "in-a-list"}],
    )
    lab.create(
        tree("site.yaml", "own.yaml") | {"site.yaml": first, "own.yaml": values_file(AdminPassword="mine")}
    )
    memory.set("lab", ApiToken="set-by-hand", Size="big")
    later = tree("site.yaml") | {
        "site.yaml": values_file(Db={"host": "b"}, Users=[{"name": "v"}, {"name": "u"}])
    }
    result = lab.push(later, exact=True)
    assert {
        name: lab.values.get(name) for name in ("DbPass", "Db", "Users", "AdminPassword", "ApiToken", "Size")
    } == {
        "DbPass": "from-a-file",
        "Db": {"host": "b", "password": "in-a-map"},
        "Users": [{"name": "v"}, {"name": "u", "token": "in-a-list"}],
        "AdminPassword": "mine",
        "ApiToken": "set-by-hand",
        "Size": None,
    }
    assert "DbPass, AdminPassword" in warned(result)
    assert not any(
        secret in str(result) for secret in ("from-a-file", "in-a-map", "in-a-list", "set-by-hand")
    )
    assert not lab.push(later, exact=True)["changed"]


def test_a_secret_that_comes_back_to_git_takes_effect(lab):
    lab.create(tree("site.yaml") | {"site.yaml": values_file(DbPass="the-first")})
    lab.push(tree(), exact=True)
    lab.push(tree("site.yaml") | {"site.yaml": values_file(DbPass="the-second")}, exact=True)
    assert lab.values["DbPass"] == "the-second"


def test_exact_is_refused_if_a_secret_that_stays_would_hide_the_files(lab, memory):
    lab.create(tree())
    memory.set("lab", DbPass="set-by-hand")
    error = lab.push(
        tree("site.yaml") | {"site.yaml": values_file(DbPass="from-git")}, memory.fail, exact=True
    )
    assert lab.values["DbPass"] == "set-by-hand"
    assert "DbPass: a value that was set on the plan hides it" in error["message"]


@pytest.mark.parametrize(
    "files", [tree("site.yaml") | {"site.yaml": values_file(DbPass="hidden-one")}, example("composed")]
)
def test_exact_with_an_export_without_passwords_changes_nothing(lab, memory, files):
    lab.create(files)
    assert not lab.push(memory.export("lab", include_passwords=False), exact=True)["changed"]


def test_exact_keeps_secrets_through_a_broken_direct_edit(lab, memory):
    lab.create(tree())
    memory.set("lab", DbPass="set-by-hand")
    before = lab.values
    memory.swift.put("lab", "plan-environment.yaml", b"[")
    lab.push(tree(), exact=True)
    assert lab.values == before


def test_exact_needs_a_source(lab, memory):
    lab.create(tree())
    assert "needs source_url" in memory.fail(UPDATE, container="lab", exact=True)["message"]


def test_an_empty_plan_environment_names_what_it_loses(lab):
    lab.create(tree("small.yaml", parameter_defaults={"Size": "x"}))
    result = lab.push(tree() | {"plan-environment.yaml": b"# Nothing\n"}, keep_settings=False)
    assert "is empty, so the plan loses small.yaml, Size" in warned(result)


def test_a_release_that_replaces_the_sites_roles_points_to_upgrade(lab, memory):
    lab.create(example())
    memory.run("tripleo.role.delete", container="lab", role_names=["Compute"])
    memory.run("tripleo.role.update", container="lab", roles=[{"name": "Edge"}])
    release = example() | {"overcloud.j2.yaml": b"# Newer\n" + example()["overcloud.j2.yaml"]}
    assert "upgrade" not in warned(lab.push(example(), dry_run=True))
    text = warned(lab.push(release, remove_missing=False))
    assert "Edge" in text
    assert "upgrade_templates" in text


def test_a_sources_planignore_applies_but_not_to_what_is_chosen(lab, memory):
    files = tree() | {".planignore": b"*.md\n/large.yaml\n/small.yaml\n", "docs/a.md": b""}
    lab.create(files, environments=["large.yaml"])
    assert {*lab.plan} == {".planignore", "large.yaml", "main.yaml", "plan-environment.yaml"}
    error = lab.push(files | {".planignore": b"ok\n!\n"}, memory.fail)
    assert (error["code"], error["problems"][0]["line"]) == ("InvalidFile", 2)


def test_a_pattern_that_takes_for_ever_is_refused(lab, memory, monkeypatch):
    monkeypatch.setattr("tripleo_actions.plan.archives.ignore._SECONDS", 1)
    files = tree() | {".planignore": b"*a" * 20 + b"*b\n", "a" * 200: b""}
    error = memory.fail("tripleo.plan.create", container="lab", source_url=memory.source(files))
    assert error["code"] == "LimitExceeded"
