"""A push with -t, -r, -n, -e and --set, from files as people keep them."""

import json
import shutil
import subprocess

import pytest
import yaml

from overcloud_pack.cli.options import parse_values
from tests.support.commands import command_line, write
from tests.support.files import EXAMPLES
from tripleo_actions.heat.request import stack_request
from tripleo_actions.operations import reading

HEAD = "heat_template_version: rocky\n"
INSTALLED = "/usr/share/openstack-tripleo-heat-templates"
ROLES = "- {name: Edge, tags: [primary], networks: [Lan]}\n"
NETWORKS = "- {name: Lan, name_lower: lan, ip_subnet: 10.0.0.0/24}\n"


@pytest.fixture
def cli(memory, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return command_line(memory, monkeypatch)


@pytest.fixture
def push(cli):
    return lambda *arguments, **options: cli("push", "lab", *arguments, "--no-validate", **options)


def plan_of(memory):
    return reading.read_rendered(memory.call(), "lab")[0]


def sent(memory):
    return stack_request.build(plan_of(memory), "swift:")


def mapped(memory, name):
    built = sent(memory)
    return json.loads(built.files[built.environment["resource_registry"][name]])


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


def saved(text, style):
    return text.encode() if style == "plain" else text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize("style", ["plain", "windows"])
def test_a_site_outside_the_tree_comes_with_all_that_it_refers_to(cli, push, memory, tmp_path, style):
    tree = shutil.copytree(EXAMPLES / "two-tier", tmp_path / "the tree")
    write(
        tree,
        {"environments/made.j2.yaml": "parameter_defaults: {Made: {{ roles[0].name }}}\n", "in.yaml": HEAD},
    )
    files = {
        "my site/roles.yaml": ROLES,
        "my site/networks.yaml": NETWORKS,
        "my site/env/site.yaml": f"""\
resource_registry:
  My::Relative: ../nic configs/edge.yaml
  My::Absolute: {tmp_path}/elsewhere/edge.yaml
  My::Installed: {INSTALLED}/in.yaml
  My::InTree: ../../the tree/in.yaml
parameter_defaults: {{Size: site, Kept: 1}}
""",
        "my site/nic configs/edge.yaml": HEAD + "outputs: {a: {value: {get_file: ../../scripts/run.sh}}}\n",
        "elsewhere/edge.yaml": HEAD + "description: absolute\n",
        "my site/unrelated.yaml": HEAD,
    }
    write(
        tmp_path, {path: saved(text, style) for path, text in files.items()} | {"scripts/run.sh": "echo hi"}
    )
    flags = ["-r", "my site/roles.yaml", "-n", "my site/networks.yaml", "-e", "my site/env/site.yaml"]
    flags += ["-e", f"{INSTALLED}/environments/made.yaml", "--set", "Size=flag"]
    push(tree, *flags)

    plan, built = plan_of(memory), sent(memory)
    assert {name: built.values[name] for name in ("Size", "Kept", "Made")} == {
        "Size": "flag",
        "Kept": 1,
        "Made": "Edge",
    }
    assert built.files[mapped(memory, "My::Relative")["outputs"]["a"]["value"]["get_file"]] == "echo hi"
    assert mapped(memory, "My::Absolute")["description"] == "absolute"
    assert {built.environment["resource_registry"][name] for name in ("My::Installed", "My::InTree")} == {
        "swift:/lab/in.yaml"
    }
    assert plan["site/env/site.yaml"] == (tmp_path / "my site/env/site.yaml").read_bytes()
    assert plan["network_data.yaml"] == saved(NETWORKS, style)
    assert not [path for path in plan if "unrelated" in path or "request" in path]
    assert "flag" not in str(cli.client.started)
    assert "Nothing to change" in push(tree, *flags).stdout
    assert "Nothing to change" in push(tree, *flags, "--exact").stdout

    forgotten = push(tree, "--keep-settings")
    assert all(
        item in forgotten.stderr
        for item in ("site/env/site.yaml", "Size", "roles_data.yaml", "network_data.yaml")
    )
    assert "Nothing to change" in forgotten.stdout
    push(tree, "--exact")
    assert not [path for path in plan_of(memory) if path.startswith("site/")]
    assert plan_of(memory)["roles_data.yaml"] == (tree / "roles_data.yaml").read_bytes()


def test_a_template_alone_brings_only_what_it_refers_to(push, memory, tmp_path):
    files = {
        "heat/main.yaml": HEAD + "resources: {a: {type: lib/a.yaml}, b: {type: ../shared/b.yaml}}\n",
        "heat/lib/a.yaml": HEAD,
        "heat/id_rsa": "private",
        "heat/prod.yaml": "parameter_defaults: {Size: prod}\n",
        "shared/b.yaml": HEAD,
    }
    write(tmp_path, files)
    push("-t", "heat/main.yaml", "-e", "heat/prod.yaml")
    assert "id_rsa" not in plan_of(memory)
    assert (len(sent(memory).files), sent(memory).values["Size"]) == (2, "prod")

    assert "- prod.yaml" in push("-t", "heat/main.yaml").stdout
    assert not push("--set", "Size=set").stderr.count("Warning")
    assert sent(memory).values["Size"] == "set"

    for path in ("heat/lib/a.yaml", "shared/b.yaml"):
        (tmp_path / path).unlink()
    said = push("-t", "heat/main.yaml", status=1).stderr
    assert all(f"{path}: there is no such file" in said for path in ("heat/lib/a.yaml", "shared/b.yaml"))


def test_a_folder_of_environments_goes_by_name_among_the_other_flags(push, memory, tmp_path):
    names = (
        "first.yaml",
        "d/20-b.yml",
        "d/10-a.yaml",
        "d/.hidden.yaml",
        "d/old.yaml",
        "d/sub/x.yaml",
        "last.yaml",
    )
    write(tmp_path, {name: f"parameter_defaults: {{Last: {name}}}\n" for name in names})
    write(
        tmp_path, {"main.yaml": HEAD, "d/README.md": "", "d/.planignore": "old.yaml\n", "d/roles.yaml": ROLES}
    )
    push("-t", "main.yaml", "-r", "d/roles.yaml", "-e", "last.yaml")
    push("-t", "main.yaml", "-r", "d/roles.yaml", "-e", "first.yaml", "-e", "d", "-e", "last.yaml")
    listed = yaml.safe_load(plan_of(memory)["plan-environment.yaml"])["environments"]
    assert [entry["path"] for entry in listed] == ["first.yaml", "d/10-a.yaml", "d/20-b.yml", "last.yaml"]


def test_outside_files_of_one_name_stay_apart(push, memory, tmp_path):
    write(tmp_path, {f"{top}/env/a.yaml": f"parameter_defaults: {{{top}: 1}}\n" for top in ("X", "Y")})
    write(tmp_path, {"tree/main.yaml": HEAD + "parameters: {X: {type: number}, Y: {type: number}}\n"})
    write(tmp_path, {"tree/site/env/a.yaml": "the tree's own"})
    push("tree", "-e", "X/env/a.yaml", "-e", "Y/env/a.yaml")
    assert {"X", "Y"} <= sent(memory).values.keys()
    assert plan_of(memory)["site/env/a.yaml"] == b"the tree's own"


def test_another_checkout_of_the_same_commit_is_no_change(push, tmp_path, monkeypatch):
    write(
        tmp_path,
        {
            "tree/main.yaml": HEAD,
            "one/site.yaml": "resource_registry: {A::B: x/b.yaml}\n",
            "one/x/b.yaml": HEAD,
        },
    )
    commit(tmp_path / "one")
    push("tree", "-e", "one/site.yaml")
    monkeypatch.chdir(shutil.copytree(tmp_path / "one", tmp_path / "builds/two"))
    assert "Nothing to change" in push("../../tree", "-e", "site.yaml").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tree", "-e", "nope.yaml"], "-e nope.yaml: there is no such file"),
        (["tree", "-e", "tree/nope.yaml"], "there is no such file"),
        (["tree", "-e", f"{INSTALLED}/nope.yaml"], "nope.yaml is not in the plan"),
        (["tree", "-e", ""], "a file is needed"),
        (["tree", "-e", "empty"], "the folder has no environment"),
        (["tree", "-r", "empty"], "-r empty: a file is needed"),
        (["tree", "-r", "bad/roles.yaml"], "bad/roles.yaml:2"),
        (["tree", "-e", "bad/env.yaml"], "\n  bad/env.yaml:1"),
        (["-t", "nope.yaml"], "there is no such file"),
        (["-e", "bad/env.yaml"], "To create it, give DIR or -t"),
        (["-t", "bad/main.yaml"], "missing.yaml, which is not in the plan"),
        (["-t", "bad/sized.yaml", "-e", "bad/a.yaml", "-e", "bad/b.yaml"], "Heat refuses to merge"),
        (["-t", "bad/broken.yaml"], "bad/broken.yaml:"),
        (["tree", "-e", "bad/mapping.yaml"], "\n  nics/web.yaml: there is no such file"),
        (["--set", "A=1", "--exact"], "needs DIR or -t"),
    ],
)
def test_a_wrong_flag_names_its_cause_and_makes_nothing(push, memory, tmp_path, arguments, cause):
    bad = {"bad/roles.yaml": ROLES + "- {name: Edge}\n", "bad/env.yaml": "parameter_default: {}\n"}
    bad["bad/main.yaml"], bad["bad/broken.yaml"] = (
        HEAD + "resources: {a: {type: missing.yaml}}\n",
        HEAD + "a: [",
    )
    bad["bad/sized.yaml"] = HEAD + "parameters: {A: {type: string}}\n"
    for name, strategy in (("a", "merge"), ("b", "overwrite")):
        bad[f"bad/{name}.yaml"] = (
            f"parameter_merge_strategies: {{A: {strategy}}}\nparameter_defaults: {{A: x}}\n"
        )
    bad["bad/mapping.yaml"] = "resource_registry: {A::B: ../nics/web.yaml}\n"
    write(tmp_path, {"tree/main.yaml": HEAD, "empty/notes.txt": "", **bad})
    said = push(*arguments, status=1).stderr
    assert cause in said
    assert "site/" not in said
    assert memory.run("tripleo.plan.list") == []


@pytest.mark.parametrize("command", ["push", "preview", "deploy", "upgrade"])
@pytest.mark.parametrize(
    ("arguments", "way"),
    [
        (["--templates"], "as DIR"),
        (["lab", "--templates", "/nowhere", "-e", "a.yaml"], "as DIR"),
        (["--stack=lab"], "first argument"),
        (["lab", "--answers-file", "a.yaml"], "with -e"),
        (["lab", ".", "--environment-directory", "envs"], "with -e"),
        (["lab", ".", "--parameter", "A=hunter2"], "--set KEY=VALUE"),
    ],
)
def test_a_flag_of_the_other_clients_gets_the_way_to_say_it(cli, command, arguments, way):
    said = cli(command, *arguments, status=2).stderr
    assert way in said
    assert "hunter2" not in said


def test_a_users_own_names_stay_as_they_are_in_a_message(push, tmp_path):
    paths = ["scripts/repair_plan.sh", "allow_destroy", "run undeploy_plan first.txt"]
    write(tmp_path, {"main.yaml": HEAD + yaml.safe_dump({"outputs": [{"get_file": path} for path in paths]})})
    said = push("-t", "main.yaml", status=1).stderr
    assert all(f"{path} names {path}, which" in said for path in paths)
    assert "overcloud-pack repair" not in said


def test_a_value_is_text_unless_it_is_plainly_something_else():
    typed = [
        "a=3",
        "b=1.10",
        "c=0755",
        "d=no",
        "e=true",
        "f=[x, 1]",
        "g={k: v}",
        "h='3'",
        "i=",
        "j=x=y",
        "a=-4",
    ]
    assert [*parse_values(typed).values()] == [
        -4,
        "1.10",
        "0755",
        "no",
        True,
        ["x", 1],
        {"k": "v"},
        "3",
        "",
        "x=y",
    ]


@pytest.mark.parametrize("typed", ["hunter2", "=hunter2", "A={hunter2"])
def test_a_wrong_value_is_not_repeated(push, typed):
    assert "hunter2" not in push("--set", typed, status=2).output


@pytest.mark.parametrize("style", ["plain", "windows"])
def test_planignore_leaves_out_what_git_would(push, memory, tmp_path, style):
    rules = ".env\n# A comment\n\n*.log\n!keep.log\n/top.txt\n"
    rules += "my notes/\n!my notes/back.txt\ndocs/**/*.md\n\\#x \n"
    paths = [
        ".env",
        "a/.env",
        "a/b.log",
        "keep.log",
        "top.txt",
        "a/top.txt",
        "my notes/back.txt",
        "docs/x/y.md",
    ]
    paths += ["docs/y.txt", "#x", "sub/c.log", "sub/d.txt", "a/my notes"]
    folder = write(tmp_path / "tree", dict.fromkeys(paths, "x") | {"main.yaml": HEAD})
    for name in (".planignore", ".gitignore"):
        write(folder, {name: saved(rules, style), f"sub/{name}": saved("!c.log\nd.txt\n", style)})
    (folder / "my notes/link").symlink_to("/nowhere")
    assert "Warning" not in push(folder).stderr
    commit(folder)
    assert {*plan_of(memory)} - {"plan-environment.yaml"} == {
        *git(folder, "ls-files", "-z").strip("\0").split("\0")
    }


@pytest.mark.parametrize("rules", ["tree/.gitignore", ".gitignore", ".git/info/exclude"])
def test_what_git_ignores_stays_behind_unless_the_plan_leads_to_it(push, memory, tmp_path, rules):
    needed = {
        "build/web.yaml": HEAD + "outputs: {a: {value: {get_file: setup.sh}}}\n",
        "build/setup.sh": "",
        "made.gen": HEAD,
        "flagged.gen": "{}",
        "asked.gen": "",
        "plan-environment.yaml": "template: main.yaml\n",
    }
    own = {
        "main.yaml": HEAD + "resources: {a: {type: build/web.yaml}}\n",
        "spare.yaml": "resource_registry: {A::B: made.gen}\n",
        "README.md": "Put your login into .env and clouds.yaml.",
        ".planignore": "!asked.gen\n",
    }
    personal = dict.fromkeys([".env", "clouds.yaml", "build/id_rsa", "lib/.env"], "TOKEN=x")
    write(tmp_path / "tree", own | {"tracked.gen": ""})
    if rules != "tree/.gitignore":
        commit(tmp_path)
        own["tracked.gen"] = ""
    write(tmp_path, {rules: ".env\nclouds.yaml\nbuild/\n*.gen\n!\nplan-environment.yaml\n"})
    write(tmp_path / "tree", needed | personal)
    assert "clouds.yaml" in push("tree", "-e", "tree/flagged.gen").stderr
    assert plan_of(memory).keys() - {".gitignore"} == {*own, *needed}


@pytest.mark.parametrize("folder", ["out", "out/deep/tree"])
def test_a_folder_that_git_ignores_whole_is_pushed_without_its_logins(push, memory, tmp_path, folder):
    write(tmp_path, {".gitignore": "out/\n.env\n"})
    commit(tmp_path)
    write(tmp_path / folder, {"main.yaml": HEAD, "notes.txt": "", ".env": "TOKEN=x"})
    push(folder)
    assert {*plan_of(memory)} == {"main.yaml", "notes.txt", "plan-environment.yaml"}


@pytest.mark.parametrize("settings", [{}, {"app/plan-environment.yaml": "template: main.yaml\n"}])
def test_a_folders_root_template_brings_its_outside_files(push, memory, tmp_path, settings):
    main = HEAD + "resources: {a: {type: ../lib/server.yaml}}\n"
    write(tmp_path, {"app/main.yaml": main, "lib/server.yaml": HEAD + "description: outside\n", **settings})
    assert "lib/server.yaml" in push("app").stderr
    assert "outside" in str(sent(memory).files)


def test_a_root_template_is_found_whatever_the_case_of_its_suffix(push, memory, tmp_path):
    write(tmp_path, {"app/Main.YAML": HEAD + "description: mine\n"})
    push("app")
    assert sent(memory).template["description"] == "mine"


def test_in_a_plain_project_overcloud_yaml_is_a_template_like_any_other(push, memory, tmp_path):
    write(
        tmp_path,
        {"app/main.yaml": HEAD + "resources: {a: {type: overcloud.yaml}}\n", "app/overcloud.yaml": HEAD},
    )
    push("app")
    assert "a" in sent(memory).template["resources"]


def test_another_releases_roles_replace_the_plans_only_when_they_are_named(push, memory, tmp_path):
    tree = shutil.copytree(EXAMPLES / "two-tier", tmp_path / "tree")
    write(tree, {"overcloud-resource-registry-puppet.yaml": "{}"})
    push(tree)
    memory.run("tripleo.role.update", container="lab", roles=[{"name": "Edge"}])
    write(tree, {"overcloud.j2.yaml": "# Newer\n" + (tree / "overcloud.j2.yaml").read_text()})
    assert "removes or changes Edge" in push(tree, status=1).stderr
    assert "- Edge" in push(tree, "-r", "roles_data.yaml").stdout


def test_a_pulled_plan_cannot_choose_files_of_this_machine(cli, push, memory, tmp_path):
    write(tmp_path, {"app/main.yaml": HEAD, "private.txt": "mine"})
    push("app")
    cli("pull", "lab", "pulled")
    write(tmp_path, {"pulled/main.yaml": HEAD + "outputs: {a: {value: {get_file: ../private.txt}}}\n"})
    cli("push", "lab", "pulled", status=1)
    assert not [path for path in plan_of(memory) if "private" in path]


@pytest.mark.parametrize("path", ["roles_data.yaml", "configuration-steps.yaml"])
def test_an_empty_file_of_roles_or_steps_gets_a_warning(push, tmp_path, path):
    write(tmp_path, {"tree/main.yaml": HEAD, f"tree/{path}": "# Nothing yet\n"})
    assert f"{path}: is empty" in push("tree").stderr


def test_an_unrelated_link_out_of_the_tree_is_left_out(push, memory, tmp_path):
    write(tmp_path, {"tree/main.yaml": HEAD, "outside.yaml": "parameter_defaults: {A: 1}\n"})
    (tmp_path / "tree/link.yaml").symlink_to("../outside.yaml")
    assert "link.yaml: is left out" in push("tree").stderr
    assert "Warning" not in push("tree", "-e", "tree/link.yaml").stderr
    assert sent(memory).values["A"] == 1


def test_a_revision_records_the_commit_and_whether_the_files_differed(cli, push, memory, tmp_path):
    def recorded():
        push("tree", "-e", "site/a.yaml", "--set", f"Run={len(cli.client.started)}")
        newest = memory.run("tripleo.revisions.history", container="lab")["revisions"][0]
        return newest["commit"], newest["dirty"]

    write(
        tmp_path,
        {"tree/main.yaml": HEAD, "tree/b.txt": "", "tree/.planignore": "*.log\n", "site/a.yaml": "{}"},
    )
    assert recorded() == (None, None)
    head = commit(tmp_path)
    write(tmp_path, {"tree/ignored.log": "", "unrelated.txt": ""})
    assert recorded() == (head, False)
    for path in ("site/a.yaml", "tree/new.txt"):
        write(tmp_path, {path: "{} # Edited"})
        assert recorded() == (head, True)
        head = commit(tmp_path)
    (tmp_path / "tree/b.txt").unlink()
    assert recorded() == (head, True)
    assert f"{head[:10]} (dirty)" in cli("history", "lab").stdout
