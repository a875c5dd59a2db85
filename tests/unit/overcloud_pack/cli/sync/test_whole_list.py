"""A push's flags are the whole list, and what people chose on the plan stays."""

import json
import random

import pytest
import yaml

from tests.formats.capture_requests import PLANS, load
from tests.formats.stored import FOLDER
from tests.support.commands import command_line, write
from tripleo_actions.heat.request import stack_request
from tripleo_actions.operations import reading

MAIN = """\
heat_template_version: rocky
parameters:
  Size: {type: string, default: small}
  Debug: {type: boolean, default: false}
  Zone: {type: string, default: a}
  Rules: {type: json, default: {}}
  DbPassword: {type: string, default: changeme}
"""


def environment(**values):
    return yaml.safe_dump({"parameter_defaults": values})


class Web:
    """The plan `web`, and the folder `app` that it is pushed from."""

    def __init__(self, project, cli, folder):
        self.project, self.cli, self.folder = project, cli, folder
        self.write(main=MAIN, prod=environment(Size="medium"), debug=environment(Debug=True))

    def write(self, **files):
        write(self.folder, {f"{name.replace('_', '-')}.yaml": content for name, content in files.items()})

    def push(self, *arguments, **options):
        return self.cli("push", "web", *arguments, "--no-validate", **options)

    def set(self, *assignments):
        self.cli("set", "web", *assignments, "--no-validate")

    @property
    def request(self):
        return stack_request.build(reading.read_rendered(self.project.call(), "web")[0], "swift:")

    def values(self, *names):
        return [self.request.values[name] for name in names]


@pytest.fixture
def web(memory, monkeypatch, tmp_path):
    (tmp_path / "app").mkdir()
    monkeypatch.chdir(tmp_path / "app")
    return Web(memory, command_line(memory, monkeypatch), tmp_path / "app")


TREES = pytest.mark.parametrize("tree", [["."], ["-t", "main.yaml"]], ids=["DIR", "-t"])


@TREES
def test_a_flag_that_was_dropped_does_not_linger(web, tree):
    web.push(*tree, "-e", "prod.yaml", "-e", "debug.yaml", "--set", "Size=tiny")
    web.write(prod=environment(Size="large"))
    pushed = web.push(*tree, "-e", "prod.yaml")
    assert web.values("Size", "Debug") == ["large", False]
    assert "- debug.yaml" in pushed.stdout
    assert "Warning" not in pushed.stderr


@pytest.mark.parametrize(
    "beside",
    [{"plan_environment": "\ufeffpolicy: {protect: stack}\r\n"}, {"configuration_steps": "steps: []"}],
)
def test_a_template_alone_does_not_leave_a_policy_or_steps_behind(web, beside):
    web.write(**beside)
    assert "give its folder as DIR" in web.push("-t", web.folder / "main.yaml", status=1).output


def test_flags_alone_add_to_the_plan_until_the_next_tree(web):
    web.push(".", "-e", "prod.yaml")
    web.push("-e", "debug.yaml", "--set", "Zone=b")
    assert web.values("Size", "Debug", "Zone") == ["medium", True, "b"]
    web.push(".", "-e", "prod.yaml")
    assert web.values("Size", "Debug", "Zone") == ["medium", False, "a"]


def test_keep_settings_keeps_them_and_a_secret_always_stays(web):
    web.push(".", "-e", "debug.yaml", "--set", "Size=tiny", "--set", "DbPassword=once-only")
    web.push(".", "--keep-settings")
    assert web.values("Size", "Debug") == ["tiny", True]
    web.push(".")
    assert web.values("Size", "Debug", "DbPassword") == ["small", False, "once-only"]


def test_what_leaves_the_trees_own_settings_leaves_the_plan(web):
    inline = {"data": {"parameter_defaults": {"Rules": {"ssh": 1}}}}
    settings = {"environments": ["debug.yaml", inline], "parameter_defaults": {"Zone": "b"}}
    web.write(plan_environment=yaml.safe_dump({**settings, "resource_registry": {"A::B": "OS::Heat::None"}}))
    web.push(".")
    web.write(plan_environment="template: main.yaml\n")
    web.push(".")
    assert web.request.environment == {}


SOURCES = {
    "an environment": lambda web, size: web.write(prod=environment(Size=size)) or ["-e", "prod.yaml"],
    "the tree's settings": lambda web, size: web.write(plan_environment=environment(Size=size)) or [],
    "--set": lambda web, size: ["--set", f"Size={size}"],
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_chosen_value_stays_until_the_push_changes_what_it_hides(web, source):
    web.push(".", *SOURCES[source](web, "medium"))
    web.set("Size=chosen")
    for _ in range(2):
        assert "has no effect" in web.push(".", *SOURCES[source](web, "medium")).stderr
        assert web.values("Size") == ["chosen"]
    changed = SOURCES[source](web, "large")
    said = web.push(".", *changed, status=1).stderr
    assert all(words in said for words in ("Size", "To deploy the new value, unset", "To keep the plan's"))
    assert web.values("Size") == ["chosen"]
    web.cli("unset", "web", "Size")
    web.push(".", *changed)
    assert web.values("Size") == ["large"]


@pytest.mark.parametrize("source", ["an environment", "the tree's settings"])
@pytest.mark.parametrize("way", [["--keep-settings"], ["--set", "Size=chosen"]])
def test_the_other_way_on_keeps_the_chosen_value_from_then_on(web, source, way):
    web.push(".", *SOURCES[source](web, "medium"))
    web.set("Size=chosen")
    changed = SOURCES[source](web, "large")
    web.push(".", *changed, *way)
    web.push(".", *changed)
    assert web.values("Size") == ["chosen"]
    web.push(".", *changed, "--exact")
    assert web.values("Size") == ["large"]


def test_setting_the_pushed_value_makes_it_a_choice(web):
    web.push(".", "--set", "Size=tiny")
    web.set("Size=tiny")
    web.push(".")
    assert web.values("Size") == ["tiny"]


def test_an_environment_that_was_enabled_stays_on_top_and_hides_no_change(web):
    web.write(debug=environment(Debug=True, Size="roomy"))
    web.push(".", "-e", "prod.yaml")
    web.cli("environment", "enable", "web", "debug.yaml")
    assert "Nothing to change" in web.push(".", "-e", "prod.yaml").stdout
    web.write(prod=environment(Size="large"))
    assert "debug.yaml, which was enabled" in web.push(".", "-e", "prod.yaml", status=1).stderr


def test_where_maps_merge_only_a_hidden_key_counts(web):
    web.write(plan_environment="plan_rules: tripleo\n", prod=environment(Rules={"ssh": 1, "http": 1}))
    web.push(".", "-e", "prod.yaml")
    web.set("Rules={ssh: 2}")
    web.write(prod=environment(Rules={"ssh": 1, "http": 3}))
    web.push(".", "-e", "prod.yaml")
    assert web.values("Rules") == [{"ssh": 2, "http": 3}]
    web.write(prod=environment(Rules={"ssh": 4, "http": 3}))
    web.push(".", "-e", "prod.yaml", status=1)


@pytest.mark.parametrize(("rules", "merged"), [("heat", {"b": 2}), ("tripleo", {"a": 1, "b": 2})])
@pytest.mark.parametrize("exact", [[], ["--exact"]])
def test_an_environment_of_a_flag_wins_over_what_came_with_the_tree(web, rules, merged, exact):
    own = {"parameter_defaults": {"Size": "old", "Rules": {"a": 1}}, "resource_registry": {"A::B": "A::Old"}}
    site = environment(Size="new", Rules={"b": 2}) + "resource_registry: {'A::B': 'A::New'}\n"
    web.write(plan_environment=yaml.safe_dump({**own, "plan_rules": rules}), prod=site)
    assert "Warning" not in web.push(".", "-e", "prod.yaml", *exact).stderr
    assert web.values("Size", "Rules") == ["new", merged]
    assert web.request.environment["resource_registry"] == {"A::B": "A::New"}
    web.set("Size=old")
    assert web.values("Size") == ["old"]


def test_in_a_plain_plan_set_is_heats_parameter_flag(web):
    web.push(".", "-e", "prod.yaml", "--set", "Size=tiny")
    assert web.request.environment == {
        "parameter_defaults": {"Size": "medium"},
        "parameters": {"Size": "tiny"},
    }


def test_a_pulled_folder_edits_the_plan_and_leaves_its_choices_as_choices(web):
    web.push(".", "-e", "prod.yaml")
    web.set("Zone=b", "Debug=true")
    web.cli("pull", "web", "../pulled")
    settings = web.folder.parent / "pulled/plan-environment.yaml"
    web.push("../pulled", "--set", "Size=tiny")
    settings.write_text(settings.read_text().replace("Zone: b", "Zone: c").replace("  Debug: true\n", ""))
    web.push("../pulled")
    assert web.values("Size", "Zone", "Debug") == ["medium", "c", False]
    web.push(".")
    assert web.values("Size", "Zone") == ["small", "c"]


def test_a_plan_without_a_record_drops_no_environment_on_a_guess(web):
    load(web.project, json.loads((FOLDER / "requests/0.2.json").read_text())["plain"]["containers"])
    write(web.folder, PLANS["plain"][0])
    push = ["push", "plain", "-t", "main.yaml", "--no-validate", "-e", "base.yaml"]
    assert "prod.yaml" in web.cli(*push, status=1).stderr
    web.cli(*push, "-e", "prod.yaml")
    assert "- prod.yaml" in web.cli(*push).stdout


@pytest.mark.parametrize("seed", range(6))
def test_after_any_history_a_push_gives_its_own_values_under_the_chosen_ones(web, seed):
    rng, chosen = random.Random(seed), {}

    def some():
        return {name: rng.choice("xyz") for name in ("Size", "Zone") if rng.random() < 0.5}

    web.push(".")
    for _ in range(10):
        if (values := some()) and rng.random() < 0.3:
            web.set(*(f"{name}=chosen-{value}" for name, value in values.items()))
            chosen |= {name: f"chosen-{value}" for name, value in values.items()}
        tree, site, flags = some(), some(), some()
        web.write(plan_environment=environment(**tree), prod=environment(**site))
        arguments = [
            ".",
            *(f"--set={name}={value}" for name, value in flags.items()),
            *["-eprod.yaml"] * bool(site),
        ]
        before = web.request
        if web.cli("push", "web", *arguments, "--no-validate", status=None).exit_code:
            assert (web.request, bool(chosen)) == (before, True)
            web.cli("unset", "web", *chosen)
            chosen = {}
            web.push(*arguments)
        expected = {"Size": "small", "Zone": "a"} | tree | site | flags | chosen
        assert web.values("Size", "Zone") == [expected["Size"], expected["Zone"]]
