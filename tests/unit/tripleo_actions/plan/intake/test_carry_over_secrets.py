"""Secrets leave a plan's files for a pull or a copy, and survive pushes and going back."""

import json
import random
import stat

import pytest
import yaml

from overcloud_pack.decoding import decode_text
from tests.support.commands import command_line, write
from tests.support.deploying import Site
from tests.support.files import example
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import missing_secrets
from tripleo_actions.plan.secrets.missing_secrets import PLACEHOLDER

SETTINGS = "plan-environment.yaml"
KEY = f"-----BEGIN PRIVATE KEY-----\n{'marker+9/' * 7}\n{'marker+8/' * 7}\n-----END PRIVATE KEY-----\n"
TEMPLATE = """heat_template_version: rocky
parameters:
  DbPassword: {type: string, hidden: true, default: changeme}
  Licence: {type: string, hidden: true, default: ''}
  Session: {type: string, hidden: true}
  Url: {type: string, default: 'sqlite://'}
  Users: {type: json, default: []}
  Size: {type: string, default: small}
"""
FILES = {
    "main.yaml": TEMPLATE,
    SETTINGS: "template: main.yaml\nenvironments: [base.yaml, env/staging.yaml]\n"
    "generated_secrets: [Session]\n",
    "base.yaml": "parameter_defaults:\n  DbPassword: marker-of-the-base\n",
    "env/staging.yaml": """parameter_defaults:
  Size: small  # Was marker-staging-1.
  DbPassword: marker-staging-1
  Url: mysql://app:marker7@db-1/shop
  Users:
  - {name: ann, password: marker-of-ann}
  - --token=marker-in-a-list
""",
    "env/prod.yaml": "parameter_defaults:\n  Size: large\n  DbPassword: marker-prod-2\n  ApiKey: marker\n",
    "run.sh": "set -e\nmysql -pmarker-prod-2\nexport API_TOKEN='marker3x'\nPASSWORD=$1\n",
    "notes.txt": "\ufeffIt is marker-staging-1.\r\n".encode("utf-16-le"),
    "tls/web.key": KEY,
}


def encoded(files):
    return {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}


@pytest.fixture
def cli(memory, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    memory.create("lab", encoded(FILES))
    return command_line(memory, monkeypatch)


@pytest.fixture
def push(cli):
    return lambda *flags, **options: cli("push", "lab", "a", "--no-validate", *flags, **options)


def stored(memory, name="lab"):
    return Plan(name).changed(memory.export(name))


def deployed(memory, name="lab"):
    return layers.read_values(stored(memory, name))


def meaning(path, content):
    return yaml.safe_load(content) | {"last_push": None} if path.endswith(".yaml") else content


def with_marker(files):
    return [path for path, content in files.items() if b"marker" in content.replace(b"\0", b"")]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def set_secret(cli, name, value, plan="lab", **options):
    return cli("secret", "set", plan, name, "--no-validate", stdin=value, **options)


def test_no_file_of_an_export_without_passwords_holds_one(cli, memory):
    files = memory.export("lab", include_passwords=False)
    assert (with_marker(files), files.keys()) == ([], FILES.keys())
    assert deployed(memory)["Session"].encode() not in files[SETTINGS]
    assert files["main.yaml"].decode() == TEMPLATE
    assert files["env/prod.yaml"] == b"parameter_defaults:\n  Size: large\n"
    assert b"PASSWORD=$1\n" in files["run.sh"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("dump.db", b"\0\1marker-staging-1\0"),
        ("wide.txt", "marker-staging-1".encode("utf-16-be")),
        ("env/broken.yaml", b"parameter_defaults:\n  DbPassword: [\nmarker\n"),
    ],
)
def test_an_export_is_refused_for_a_file_that_cannot_be_cleared(cli, memory, tmp_path, path, content):
    memory.swift.put("lab", path, content)
    for command in (["pull", "lab", "a"], ["export", "lab", "--no-passwords"], ["copy", "lab", "other"]):
        assert path in cli(*command, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_a_pull_has_secrets_only_on_request_and_then_keeps_every_file_private(cli, tmp_path):
    def pulled():
        return {path: (tmp_path / "a" / path).read_bytes() for path in FILES}

    cli("pull", "lab", "a")
    assert with_marker(pulled()) == []
    cli("pull", "lab", "a", "--passwords")
    (tmp_path / "a/base.yaml").chmod(0o644)
    cli("pull", "lab", "a")
    assert len(with_marker(pulled())) == 6
    assert {stat.S_IMODE((tmp_path / "a" / path).stat().st_mode) for path in FILES} == {0o600}


@pytest.mark.parametrize("flags", [[], ["--exact"], ["--force"]])
@pytest.mark.parametrize("seed", range(4))
def test_a_push_of_a_pulled_folder_changes_only_what_was_edited(cli, push, memory, tmp_path, flags, seed):
    set_secret(cli, "Licence", "marker-licence")
    memory.set("lab", Extra={"a": 1, "token": "marker-nested"})
    cli("pull", "lab", "a")
    expected = memory.export("lab")
    assert "Nothing to change" in push(*flags).stdout or flags == ["--exact"]
    edits = [
        ("env/staging.yaml", "Size: small", "Size: medium"),
        ("env/prod.yaml", "large", "huge"),
        ("run.sh", "set -e\n", "set -eu\n# Log in.\n"),
        (SETTINGS, "a: 1", "a: 2"),
    ]
    for path, old, new in random.Random(seed).sample(edits, 2):
        edit(tmp_path / "a" / path, old, new)
        expected[path] = expected[path].replace(old.encode(), new.encode(), 1)
    push(*flags)
    for path, content in memory.export("lab").items():
        assert meaning(path, content) == meaning(path, expected[path]), path


def test_a_folder_that_an_earlier_release_pulled_without_passwords_loses_none(cli, push, memory, tmp_path):
    before = deployed(memory)
    cli("pull", "lab", "a")
    settings = tmp_path / "a" / SETTINGS
    settings.write_text(settings.read_text().partition("missing_secrets")[0])
    edit(tmp_path / "a/env/staging.yaml", "small", "medium")
    push()
    assert deployed(memory) == before | {"Size": "medium"}


def test_a_placeholder_is_never_stored_in_place_of_a_secret(cli, push, memory, tmp_path):
    cli("pull", "lab", "a")
    edit(tmp_path / "a/run.sh", "mysql", "mariadb")
    write(tmp_path / "a", {"new.sh": f"login {PLACEHOLDER}\n"})
    assert "new.sh" in push(status=1).stderr
    (tmp_path / "a/new.sh").unlink()
    push()
    assert stored(memory)["run.sh"] == FILES["run.sh"].replace("mysql", "mariadb").encode()


def test_a_secret_that_is_typed_into_a_pulled_folder_takes_effect(cli, push, memory, tmp_path):
    cli("pull", "lab", "a")
    write(tmp_path / "a", {"base.yaml": "parameter_defaults: {DbPassword: typed-here}\n"})
    assert "env/staging.yaml would hide it" in push(status=1).stderr
    edit(tmp_path / "a/env/staging.yaml", "  Size", "  DbPassword: typed-here\n  Size")
    edit(tmp_path / "a" / SETTINGS, "template:", "passwords: {Session: typed-too}\ntemplate:")
    push()
    assert [deployed(memory)[name] for name in ("DbPassword", "Session")] == ["typed-here", "typed-too"]


def test_a_copy_has_new_secrets_and_names_those_that_it_lacks(cli, memory):
    set_secret(cli, "Licence", "marker-licence")
    result = memory.run("tripleo.plan.copy", container="lab", destination="test")
    assert sorted(result["missing_secrets"]) == ["DbPassword", "Licence", "Url", "Users"]
    assert all(name in result["message"] for name in result["missing_secrets"])
    assert with_marker(stored(memory, "test")) == []
    assert deployed(memory, "test")["Session"] not in (None, deployed(memory)["Session"])

    set_secret(cli, "DbPassword", "another", "test")
    cli("secret", "unset", "test", "Licence", "--no-validate")
    memory.set("test", Url="sqlite://")
    assert missing_secrets.list_names(stored(memory, "test")) == ["Users"]
    memory.set("test", Users=[])
    assert missing_secrets.list_names(stored(memory, "test")) == []
    memory.run("tripleo.heat_capabilities.update", container="test", environments={"env/prod.yaml": True})
    assert missing_secrets.list_names(stored(memory, "test")) == ["ApiKey"]

    memory.run("tripleo.plan.copy", container="lab", destination="twin", include_passwords=True)
    assert deployed(memory, "twin") == deployed(memory)


def test_a_promotion_brings_no_secret_and_lists_those_that_are_lacking(cli, memory):
    staging = "parameter_defaults: {DbPassword: the-productions-own}\n"
    memory.create(
        "prod",
        encoded(
            {
                **{path: FILES[path] for path in ("main.yaml", SETTINGS)},
                "base.yaml": "",
                "env/staging.yaml": staging,
            }
        ),
    )
    memory.swift.put("lab", "login.sh", b"login marker-staging-1\n")
    cli("promote", "lab", "prod", "--no-validate")
    assert deployed(memory, "prod")["DbPassword"] == "the-productions-own"
    assert stored(memory, "prod")["login.sh"] == b"login the-productions-own\n"
    assert missing_secrets.list_names(stored(memory, "prod")) == ["Url"]


def change_every_secret(cli, memory):
    cli("secret", "rotate", "lab", "Session")
    set_secret(cli, "Licence", "new-licence")
    staging = (
        FILES["env/staging.yaml"].replace("marker", "newer").replace("small", "large").replace("-1/", "-2/")
    )
    source = memory.source(encoded({"env/staging.yaml": staging, "notes.txt": "It is newer-staging-1."}))
    memory.run("tripleo.plan.update", container="lab", source_url=source, validate_stack=False)


@pytest.mark.parametrize("command", [["rollback", "lab", 1], ["restore", "lab", "--replace"]])
def test_going_back_keeps_todays_secrets_unless_asked(cli, memory, command):
    first = deployed(memory)
    cli("backup", "lab")
    change_every_secret(cli, memory)
    today = deployed(memory)
    assert "go back" not in cli(*command).stdout
    assert deployed(memory) == today | {"Size": "small", "Url": "mysql://app:newer7@db-1/shop"}
    assert "go back too" in cli(*command, "--with-passwords").stdout
    assert first.items() <= deployed(memory).items()


@pytest.mark.parametrize("path", [SETTINGS, "env/staging.yaml", "roles_data.yaml", "extra.j2.yaml"])
def test_going_back_over_a_broken_direct_edit_keeps_the_last_sound_secrets(cli, memory, path):
    cli("secret", "rotate", "lab", "Session")
    today = deployed(memory)
    memory.swift.put("lab", path, b"- name: [{% if")
    cli("rollback", "lab", 1)
    assert deployed(memory) == today


def test_going_back_keeps_a_secret_that_has_moved_since(cli, memory):
    memory.set("lab", DbPassword="marker-set-by-hand")
    cli("unset", "lab", "DbPassword")
    set_secret(cli, "DbPassword", "the-newest")
    for revision in (1, 2):
        cli("rollback", "lab", revision)
        assert deployed(memory)["DbPassword"] == "the-newest"


def test_a_password_edited_in_a_pulled_folder_is_applied_and_an_old_one_never_returns(
    cli, push, memory, tmp_path
):
    cli("pull", "lab", "a", "--passwords")
    edit(tmp_path / "a" / SETTINGS, deployed(memory)["Session"], "edited-here")
    push()
    assert deployed(memory)["Session"] == "edited-here"
    cli("secret", "rotate", "lab", "Session")
    rotated = deployed(memory)["Session"]
    assert "out of date" in push("--force").stderr
    edit(tmp_path / "a/env/prod.yaml", "large", "huge")
    assert "passwords.Session" in push(status=1).stderr
    edit(tmp_path / "a" / SETTINGS, "edited-here", "edited-blindly")
    assert "passwords.Session" in push("--force", status=1).stderr
    assert deployed(memory)["Session"] == rotated


@pytest.mark.parametrize("section", ["parameters", "parameter_defaults"])
@pytest.mark.parametrize("name", ["DbPassword", "Session"])
def test_the_last_change_of_a_secret_is_what_is_deployed(cli, memory, section, name):
    def put_in_environment(value):
        source = memory.source({"env/staging.yaml": f"{section}: {{{name}: {value}}}".encode(), "a": b""})
        return memory.attempt(
            "tripleo.plan.update", container="lab", source_url=source, validate_stack=False
        )[1]

    assert put_in_environment("first") is None
    for value in ("second", "first", "third"):
        set_secret(cli, name, value)
        assert deployed(memory)[name] == value
    refusal = put_in_environment("fourth")
    assert deployed(memory)[name] == ("third" if refusal else "fourth")
    assert bool(refusal) == (section == "parameters")
    set_secret(cli, name, "third")
    assert deployed(memory)[name] == "third"


@pytest.mark.parametrize("flags", [[], ["--set", "Licence=from-a-flag"]])
def test_pushing_the_same_files_again_does_not_undo_a_secret_that_was_set(cli, push, memory, tmp_path, flags):
    write(tmp_path / "a", {**FILES, SETTINGS: FILES[SETTINGS] + "parameter_defaults: {Licence: from-git}\n"})
    push(*flags)
    for value in ("replaced", "replaced-again"):
        for name in ("Licence", "DbPassword"):
            set_secret(cli, name, value)
        push(*flags)
        assert [deployed(memory)[name] for name in ("Licence", "DbPassword")] == [value] * 2
    assert b"from-" not in memory.export("lab", include_passwords=False)[SETTINGS]


def test_a_misspelt_or_oversize_secret_is_refused_by_its_cause(memory):
    site = Site(memory).create(encoded({"main.yaml": TEMPLATE, SETTINGS: "template: main.yaml\n"}))
    for values, cause in (
        ({"DbPasword": "typo"}, "did you mean 'DbPassword'"),
        ({"Url": "x" * 2**20}, "over"),
    ):
        upload = memory.source(json.dumps(values).encode())
        message = site.fail("tripleo.parameters.set_secrets", source_url=upload)["message"]
        assert (cause in message, "tar.gz" in message) == (True, False)


def test_rotating_all_leaves_keys_and_chosen_passwords_alone(memory, monkeypatch):
    declared = "template: main.yaml\ngenerated_secrets: {Session: , Chosen: , Key: hex, Salt: base64}\n"
    memory.create("lab", encoded({"main.yaml": TEMPLATE, SETTINGS: declared}))
    set_secret(command_line(memory, monkeypatch), "Chosen", "by-a-person")

    def rotate(*names):
        return memory.run("tripleo.parameters.rotate_passwords", container="lab", password_list=names)

    result = rotate()
    assert (result["rotated"], result["not_rotated"]) == (["Session"], ["Chosen", "Key", "Salt"])
    assert rotate("Chosen", "Key")["rotated"] == ["Chosen", "Key"]
    assert rotate()["rotated"] == ["Chosen", "Session"]


def test_a_mask_that_is_written_back_keeps_the_secret(cli, memory):
    before = deployed(memory)
    users = "Users=[{name: bob}, {name: ann, password: '******', admin: true}, '--token=******']"
    cli(
        "set",
        "lab",
        "DbPassword=******",
        "Session=******",
        "Url=mysql://app:******@db-2",
        users,
        "--no-validate",
    )
    ann, token = before["Users"]
    assert deployed(memory) == before | {
        "Url": "mysql://app:marker7@db-2",
        "Users": [{"name": "bob"}, ann | {"admin": True}, token],
    }
    assert "Nothing changed" in set_secret(cli, "Session", "******").stdout
    assert cli("secret", "rotate", "lab", "Session")
    for value in ("Licence=******", "Users=[{name: eve, password: '******'}, '--token=******']"):
        assert "has none here" in cli("set", "lab", value, "--no-validate", status=1).stderr


def test_a_mask_in_a_file_or_a_whole_plan_environment_keeps_the_secret(cli, memory):
    memory.set("lab", Licence="marker-licence")
    before = deployed(memory)
    shown = memory.run("tripleo.heat_capabilities.update", container="lab")["plan_environment"]
    memory.run("tripleo.plan.update", container="lab", plan_environment=shown, validate_stack=False)
    source = memory.source(
        encoded({"env/staging.yaml": FILES["env/staging.yaml"].replace("marker7", "******"), "a": ""})
    )
    memory.run("tripleo.plan.update", container="lab", source_url=source, validate_stack=False)
    assert deployed(memory) == before


def test_a_composed_plan_keeps_its_secrets_through_a_pull_a_mask_and_going_back(
    memory, monkeypatch, tmp_path
):
    memory.create("lab", example("composed"))
    cli = command_line(memory, monkeypatch)
    [name] = [name for name, value in deployed(memory).items() if value == "change-me-first"]
    set_secret(cli, name, "marker-composed")
    cli("set", "lab", f"{name}=******", "--no-validate")
    cli("pull", "lab", tmp_path)
    edit(tmp_path / "environment.yaml", "debian-db", "other")
    cli("push", "lab", tmp_path, "--no-validate")
    assert {"other", "marker-composed"} <= {*map(str, deployed(memory).values())}
    cli("rollback", "lab", 1)
    assert {"debian-db", "marker-composed"} <= {*map(str, deployed(memory).values())}
    assert memory.run("tripleo.plan.copy", container="lab", destination="test")["missing_secrets"] == [name]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(yaml.safe_load(text)).encode(),
    ],
)
def test_an_environment_is_cleared_and_restored_however_it_was_saved(cli, push, memory, tmp_path, saved):
    for path in ("env/staging.yaml", "env/prod.yaml"):
        memory.swift.put("lab", path, saved(FILES[path]))
    before = deployed(memory)
    cli("pull", "lab", "a")
    assert with_marker({path: (tmp_path / "a" / path).read_bytes() for path in FILES}) == []
    staging = tmp_path / "a/env/staging.yaml"
    staging.write_bytes(saved(decode_text(staging.read_bytes()).replace("\r", "").replace("small", "medium")))
    push()
    assert deployed(memory) == before | {"Size": "medium"}


def test_a_copy_is_not_deployed_while_a_file_in_use_lacks_its_secret(memory):
    template = yaml.safe_load(TEMPLATE) | {"outputs": {"script": {"value": {"get_file": "run.sh"}}}}
    settings = "template: main.yaml\ngenerated_secrets: [Session]\n"
    files = {"main.yaml": yaml.safe_dump(template), SETTINGS: settings, "tls/web.key": KEY}
    site = Site(memory).create(encoded({**files, "run.sh": FILES["run.sh"]}))
    site.project.run("tripleo.plan.copy", container="lab", destination="test")
    error = site.project.fail("tripleo.deployment.preview", container="test")
    assert [problem["file"] for problem in error["problems"]] == ["run.sh"]
