"""Two people, or a person and a workflow, edit one plan through pulled folders."""

import json
import random

import pytest
import yaml

from overcloud_pack.cli.sync.folder import MARKER
from overcloud_pack.cli.sync.merging import merge_file
from tests.support.commands import command_line, write
from tests.support.files import example

SETTINGS = "plan-environment.yaml"


@pytest.fixture
def cli(memory, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    memory.create("lab")
    return command_line(memory, monkeypatch)


@pytest.fixture
def push(cli):
    return lambda *arguments, **options: cli("push", "lab", *arguments, "--no-validate", **options)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def values(memory):
    return yaml.safe_load(memory.export("lab")[SETTINGS])["parameter_defaults"]


def test_a_second_direct_edit_makes_the_folder_stale(cli, push, memory):
    memory.swift.put("lab", "first.txt", b"1")
    cli("pull", "lab", "a")
    memory.swift.put("lab", "second.txt", b"2")
    assert "[StaleRevision]" in push("a", status=1).stderr
    cli("pull", "lab", "a")
    push("a")
    assert {"first.txt", "second.txt"} <= memory.export("lab").keys()


def test_a_plan_that_was_made_again_is_another(cli, push, memory):
    cli("pull", "lab", "a")
    memory.run("tripleo.plan.delete", container="lab")
    memory.create("lab", example() | {"theirs.txt": b""})
    assert "[StaleRevision]" in push("a", status=1).stderr
    push("a", "--force")
    assert "Nothing to change" in push("a").stdout


@pytest.mark.parametrize("later_changes", [0, 3])
def test_a_pull_keeps_work_that_the_plans_history_has_lost(cli, push, memory, tmp_path, later_changes):
    cli("backup", "lab")
    cli("pull", "lab", "a")
    write(tmp_path / "a", {"notes.txt": "mine"})
    edit(tmp_path / "a" / SETTINGS, "UTC", "CET")
    push("a")
    for container in ("lab", "lab.revisions"):
        memory.swift.remove_container(container)
    cli("restore", "lab")
    for count in range(later_changes):
        memory.set("lab", ComputeCount=count)
    assert "push with --force" in cli("pull", "lab", "a", status=1).stderr
    assert "CET" in (tmp_path / "a" / SETTINGS).read_text()
    cli("pull", "lab", "a", "--force")
    assert (tmp_path / "a/notes.txt").read_text() == "mine"


def test_a_pull_names_what_it_removes(cli, push, tmp_path):
    for folder in "ab":
        cli("pull", "lab", folder)
    (tmp_path / "a/roles/BlockStorage.yaml").unlink()
    push("a")
    assert "roles/BlockStorage.yaml" in cli("pull", "lab", "b").stderr
    assert not (tmp_path / "b/roles/BlockStorage.yaml").exists()


@pytest.mark.parametrize(
    ("link", "target"), [("shared", "../other"), ("shared/x.txt", "../../other/x.txt"), ("shared", ".git")]
)
def test_a_pull_writes_nothing_through_a_link(cli, memory, tmp_path, link, target):
    cli("pull", "lab", "a")
    write(tmp_path, {"other/x.txt": "mine", "a/.git/config": ""})
    (tmp_path / "a" / link).parent.mkdir(exist_ok=True)
    (tmp_path / "a" / link).symlink_to(target)
    for path in ("shared/x.txt", "new.txt"):
        memory.swift.put("lab", path, b"theirs")
    assert "shared/x.txt" in cli("pull", "lab", "a", "--force", status=1).stderr
    assert (tmp_path / "other/x.txt").read_text() == "mine"
    assert not any((tmp_path / "a" / path).exists() for path in ("new.txt", ".git/x.txt"))


def test_a_marker_of_the_first_release_still_guards_and_merges(cli, push, memory, tmp_path):
    cli("pull", "lab", "a")
    marker = json.loads((tmp_path / "a" / MARKER).read_text())
    old = {key: marker[key] for key in ("format", "project", "plan", "revision", "passwords", "digests")}
    write(tmp_path / "a", {MARKER: json.dumps(old)})
    edit(tmp_path / "a" / SETTINGS, "UTC", "CET")
    memory.set("lab", ComputeCount=3)
    assert "[StaleRevision]" in push("a", status=1).stderr
    cli("pull", "lab", "a")
    push("a")
    assert values(memory) == {"TimeZone": "CET", "ComputeCount": 3}


def test_a_folder_without_passwords_stays_without_them(cli, push, memory, tmp_path):
    password = yaml.safe_load(memory.export("lab")[SETTINGS])["passwords"]["AdminPassword"]
    cli("pull", "lab", "a", "--no-passwords")
    memory.set("lab", ComputeCount=3)
    advice = push("a", status=1).stderr.partition("overcloud-pack ")[2].splitlines()[0]
    for more in ([], ["--force"]):
        cli(*advice.split(), *more)
        assert password not in (tmp_path / "a" / SETTINGS).read_text()
    edit(tmp_path / "a" / SETTINGS, "TimeZone: UTC", "")
    push("a", "--exact")
    assert values(memory) == {"ComputeCount": 3}
    cli("pull", "lab", "a", "--passwords")
    assert password in (tmp_path / "a" / SETTINGS).read_text()


@pytest.mark.parametrize("flags", [[], ["--no-passwords"]])
def test_different_keys_of_the_meta_files_merge(cli, push, memory, tmp_path, flags):
    for folder in "ab":
        cli("pull", "lab", folder, *flags)
    edit(tmp_path / "a" / SETTINGS, "TimeZone: UTC", "TimeZone: UTC\n  # For the sale.\n  ComputeCount: 3")
    edit(tmp_path / "a/network_data.yaml", "vlan: 20", "vlan: 21")
    edit(tmp_path / "b" / SETTINGS, "TimeZone: UTC", "TimeZone: CET  # The office's.")
    edit(tmp_path / "b/network_data.yaml", "vlan: 30", "vlan: 31")
    push("a")
    push("b", status=1)
    assert "Merged" in cli("pull", "lab", "b").stderr
    push("b")
    stored = memory.export("lab")
    assert values(memory) == {"TimeZone": "CET", "ComputeCount": 3}
    assert all(comment in stored[SETTINGS] for comment in (b"# For the sale.", b"# The office's."))
    assert [entry["vlan"] for entry in yaml.safe_load(stored["network_data.yaml"])] == [21, 31]

    edit(tmp_path / "a" / SETTINGS, "UTC", "EST")
    before = (tmp_path / "a" / SETTINGS).read_bytes()
    assert "parameter_defaults.TimeZone: both changed it" in cli("pull", "lab", "a", status=1).stderr
    assert (tmp_path / "a" / SETTINGS).read_bytes() == before


def test_what_flags_brought_is_in_the_folder_after_a_pull(cli, push, memory, tmp_path):
    cli("pull", "lab", "a")
    write(tmp_path, {"out/x.yaml": "parameter_defaults: {X: 1}\n"})
    push("a", "-e", "out/x.yaml", "--set", "Y=2")
    assert "Nothing to change" in push("a", "--keep-settings").stdout
    edit(tmp_path / "a" / SETTINGS, "UTC", "CET")
    cli("pull", "lab", "a")
    assert "Warning" not in push("a").stderr
    assert values(memory) == {"TimeZone": "CET", "Y": 2}
    assert b"site/out/x.yaml" in memory.export("lab")[SETTINGS]


def test_an_edit_of_a_generated_file_is_refused(cli, push, tmp_path):
    cli("pull", "lab", "a")
    edit(tmp_path / "a/roles_data.yaml", "name: Compute", "name: Worker")
    push("a")
    assert "Nothing to change" in push("a").stdout
    edit(tmp_path / "a/overcloud.yaml", "\nresources:", "\n# In vain.\nresources:")
    assert "overcloud.yaml: is generated" in push("a", status=1).stderr
    assert "Nothing to change" in push("a", "--force").stdout


def test_a_pull_leaves_an_ignored_file_alone(cli, memory, tmp_path):
    memory.swift.put("lab", ".env", b"theirs")
    write(tmp_path / "a", {".planignore": ".env\n", ".env": "mine"})
    cli("pull", "lab", "a", "--force")
    assert (tmp_path / "a/.env").read_text() == "mine"


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        (
            "parameter_defaults: {a: 1}",
            "{}",
            "parameter_defaults: {a: 1, b: 2}",
            "parameter_defaults: {b: 2}",
        ),
        (
            "{}",
            "parameter_defaults: {a: 1}",
            "parameter_defaults: {b: 2}",
            "parameter_defaults: {a: 1, b: 2}",
        ),
        ("environments: [r]", "environments: [r, a]", "environments: [r, b]", "environments: [r, b, a]"),
        (
            "environments: [r, s]",
            "environments: [a, r, s]",
            "environments: [s, r]",
            "environments: [s, a, r]",
        ),
        ("environments: [a, b, c]", "environments: [b, a, c]", "environments: [a, c, b]", None),
        ("x: {a: 1}", "x: {a: true}", "x: {a: 2}", None),
        ("x: {a: [1]}", "x: {a: [1, 2]}", "x: {a: [1, 3]}", None),
        ("x: {a: {b: 1}}", "x: {}", "x: {a: {b: 1, c: 2}}", None),
        ("x: 1", "x: [", "x: 2", None),
    ],
)
def test_merging_by_key(base, mine, theirs, expected):
    content, conflicts = merge_file(SETTINGS, base.encode(), mine.encode(), theirs.encode())
    assert (None if conflicts else yaml.safe_load(content)) == (expected and yaml.safe_load(expected))


@pytest.mark.parametrize("seed", range(25))
def test_edits_of_different_roles_or_fields_all_survive(seed):
    chance = random.Random(seed)
    base = {f"R{number}": {"a": 0, "b": 0} for number in range(6)}
    sides = [json.loads(json.dumps(base)) for _ in range(3)]
    for name in base:
        one, other = chance.sample(sides[:2], 2)
        action = chance.choice(["remove", "add", "edit both"])
        for roles in (one, sides[2]):
            if action == "remove":
                del roles[name]
            else:
                roles.setdefault(name + "x" * (action == "add"), {})["a"] = 1
        if action == "edit both":
            del other[name]["b"], sides[2][name]["b"]
    texts = [
        yaml.safe_dump([{"name": name, **rest} for name, rest in item.items()]).encode()
        for item in (base, *sides[:2])
    ]
    content, conflicts = merge_file("roles_data.yaml", *texts)
    assert ({role.pop("name"): role for role in yaml.safe_load(content)}, conflicts) == (sides[2], [])


def test_a_diff_shows_text_without_secrets(cli, memory):
    def update(files):
        source = memory.source(files)
        memory.run(
            "tripleo.plan.update",
            container="lab",
            source_url=source,
            environments=["e.yaml"],
            validate_stack=False,
        )

    update(
        {
            "e.yaml": b"parameter_defaults:\n  Size: s\n  DbPassword: first-secret\n",
            "s.yaml": b"token: aaaaaaaa\n",
        }
    )
    update(
        {
            "e.yaml": b"parameter_defaults:\n  Size: m\n  DbPassword: second-secret\n",
            "s.yaml": b"token: bbbbbbbb\n",
            "run.sh": b"login second-secret\n",
            "logo.png": b"\x89PNG\0",
        }
    )
    shown = cli("diff", "lab", "--text").stdout
    assert all(
        line in shown for line in ("-  Size: s\n", "+  Size: m\n", "+++ b/run.sh\n", "+login ******\n")
    )
    assert all(note in shown for note in ("logo.png: not shown", "s.yaml: only secret values"))
    assert not any(secret in shown for secret in ("first-secret", "second-secret", "bbbbbbbb"))
    assert "+++" not in cli("diff", "lab").stdout
