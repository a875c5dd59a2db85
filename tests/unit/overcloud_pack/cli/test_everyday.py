"""A day's commands, on a project in memory."""

import json
import stat
import subprocess
import sys

import pytest
import yaml

from overcloud_pack.cli import JOBS, load_command, main
from overcloud_pack.cli.output.preview import print_preview
from overcloud_pack.client import Plans, Refused
from tests.support.commands import command_line, write

QUICK = "--no-validate"


@pytest.fixture
def cli(memory, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    memory.create("lab")
    return command_line(memory, monkeypatch)


def data(cli, *arguments):
    return json.loads(cli(*arguments, "--format", "json").stdout)


def stored(memory, path="plan-environment.yaml", plan="lab"):
    return yaml.safe_load(memory.export(plan)[path])


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "show lab",
        "history lab",
        "diff lab",
        "log lab",
        "drift lab",
        "verify lab",
        "backup --list",
        "role list lab",
        "network list lab --available",
        "environment list lab",
        "secret list lab",
        "compose roles",
    ],
)
def test_a_read_gives_the_same_in_json_and_yaml_and_something_for_people(cli, command):
    assert data(cli, *command.split()) == yaml.safe_load(cli(*command.split(), "--format", "YAML").stdout)
    assert cli(*command.split()).stdout.strip()


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (f"set lab ComputeCount=3 {QUICK}", "~ ComputeCount: 1 (default) -> 3"),
        ("unset lab TimeZone", '~ TimeZone: "UTC" -> "UTC" (default)'),
        ("role add lab BlockStorage", "+ BlockStorage"),
        ("role add lab Edge CountDefault=2 networks=[Storage]", "+ Edge"),
        ("role set lab Compute CountDefault=5", "-> 5"),
        ("role networks lab Compute Storage", "Compute.networks"),
        ("role remove lab Compute", "- Compute"),
        ("network add lab External", "+ External"),
        ("network add lab Backup ip_subnet=172.16.9.0/24 vlan=90", "+ Backup"),
        ("network set lab Storage vlan=", "Storage.vlan: 30 -> null"),
        ("environment enable lab environments/monitoring.yaml", "+ environments/monitoring.yaml"),
        ("secret rotate lab AdminPassword", "AdminPassword"),
    ],
)
def test_a_change_has_a_dry_run_a_reason_and_a_short_diff(cli, command, line):
    assert line in cli(*command.split(), "--dry-run").stdout
    assert data(cli, "history", "lab")["revision"] == 1
    shown = cli(*command.split(), "-m", "Why not").stdout
    assert line in shown
    assert len(shown.splitlines()) < 20
    assert data(cli, "history", "lab")["revisions"][0]["reason"] == "Why not"
    assert data(cli, "rollback", "lab", 1, "--with-passwords")["revision"] == 3


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("role add lab Compute", 1, "use `role set`"),
        ("network add lab Storage vlan=3", 1, "use `network set`"),
        ("role set lab Comput a=1", 1, "did you mean 'Compute'"),
        ("role set lab Compute name=X", 2, "cannot be renamed"),
        ("role add lab A B tags=[x]", 2, "one name with its keys"),
        ("network set lab Storage vlan=5000", 1, "[InvalidPlan]"),
        ("set nope A=1", 1, "[PlanNotFound]"),
        ("show nope", 1, "[PlanNotFound]"),
        ("unset lab", 2, "Missing argument"),
        ("secret rotate lab", 2, "--all"),
        ("secret get lab AdminPasword", 1, "did you mean 'AdminPassword'"),
        ("deploy lab . --preview x", 2, "no files"),
        ("preview lab --nope --detailed-exitcode", 1, "--nope"),
        ("preview lab . --revision 1 --detailed-exitcode", 1, "not both"),
        ("exec lab -- ls", 2, "--role or --server"),
        ("import other nope.tar.gz", 1, "Cannot read nope.tar.gz"),
    ],
)
def test_a_wrong_command_names_its_cause_and_changes_nothing(cli, command, status, cause):
    assert cause in cli(*command.split(), status=status).stderr
    assert data(cli, "history", "lab")["revision"] == 1


def test_editing_one_key_keeps_the_others(cli, memory, tmp_path):
    before = stored(memory, "network_data.yaml")
    cli("network", "set", "lab", "Storage", "mtu=9000")
    assert stored(memory, "network_data.yaml") == [before[0], before[1] | {"mtu": 9000}]
    write(tmp_path, {"edge.yaml": "- name: Edge\r\n  CountDefault: 2\r\n-\r\n".encode("utf-8-sig")})
    cli("role", "add", "lab", "--file", "edge.yaml")
    assert [(entry["name"], entry["count"]) for entry in data(cli, "role", "list", "lab")][-1] == ("Edge", 2)


@pytest.mark.parametrize(
    ("content", "value"),
    [
        (b"s3cret-word\n", "s3cret-word"),
        ("0123 é\r\n".encode("utf-8-sig"), "0123 é"),
        (b"a-line\nb-line\n", "a-line\nb-line\n"),
    ],
)
def test_a_secret_comes_from_a_file_or_standard_input_and_is_not_shown(cli, tmp_path, content, value):
    write(tmp_path, {"value": content})
    told = cli("secret", "set", "lab", "First", "--file", "value", QUICK).output
    told += cli("secret", "set", "lab", "Second", QUICK, stdin=content).output
    assert value not in told + str(cli.client.started) + cli("secret", "list", "lab").output
    assert [data(cli, "secret", "get", "lab", key) for key in ("First", "Second")] == [value, value]
    cli("secret", "unset", "lab", "First", QUICK)
    assert "First" not in data(cli, "secret", "list", "lab")


def test_a_secret_is_never_empty_nor_on_the_command_line(cli):
    assert "is empty" in cli("secret", "set", "lab", "A", stdin="\n", status=1).stderr
    assert "hunter2" not in cli("secret", "set", "lab", "A=hunter2", status=2).output


def test_delete_asks_first(cli):
    for reply in ("n\n", ""):
        assert "othing was done" in cli("delete", "lab", stdin=reply, status=1).stderr
    assert "othing was done" in cli("undeploy", "lab", stdin="\n", status=1).stderr
    assert not cli.client.started
    cli("copy", "lab", "other")
    cli("delete", "lab", stdin="y\n")
    cli("delete", "other", "--yes")
    assert data(cli, "list") == []


def test_an_export_is_private_and_comes_back_whole(cli, memory, tmp_path):
    cli("export", "lab")
    assert stat.S_IMODE((tmp_path / "lab.tar.gz").stat().st_mode) == 0o600
    assert "--force" in cli("export", "lab", status=1).stderr
    cli("import", "again", "lab.tar.gz")
    assert memory.export("again") == memory.export("lab")


def test_a_backup_brings_a_deleted_plan_back(cli, memory):
    files = memory.export("lab")
    cli("backup", "lab")
    cli("delete", "lab", "-y")
    assert "lab" in cli("backup", "--list").stdout
    cli("restore", "lab")
    assert memory.export("lab") == files


def test_a_plan_is_composed_from_local_files(cli, memory, tmp_path):
    head = "heat_template_version: rocky\n"
    head += "parameters: {zone: {type: string, default: a}, peer: {type: string, default: ''}}\n"
    outputs = "outputs: {address: {value: {get_file: ../common/address.txt}}}\n"
    write(tmp_path, {"roles/db.yaml": head + outputs, "roles/web.yaml": head, "common/address.txt": "here"})
    for command in (
        *("register db roles/db.yaml", "register web roles/web.yaml", "create shop", "add shop db"),
        *("add shop web --as front --count 2", "share shop zone=b", "bind shop front::peer db::address"),
        "scale shop front 3",
    ):
        cli("compose", *command.split())
    composition = data(cli, "show", "shop")["composition"]
    assert [(instance["name"], instance["count"]) for instance in composition["instances"]] == [
        ("db", 1),
        ("front", 3),
    ]
    assert (composition["shared"][0]["value"], composition["bindings"][0]["output"]) == ("b", "db::address")
    assert b"here" in memory.export("shop").values()
    write(tmp_path, {"common/address.txt": "there"})
    assert "version 2" in cli("compose", "register", "db", "roles/db.yaml").stdout
    for command in ("upgrade shop db", "unbind shop front::peer", "unshare shop zone", "remove shop front"):
        cli("compose", *command.split())
    assert [
        (instance["name"], instance["version"])
        for instance in data(cli, "show", "shop")["composition"]["instances"]
    ] == [("db", 2)]


def test_a_preview_ends_with_its_counts(capsys):
    resources = {
        "added": [{"path": f"web/{n}", "type": "swift://x/web.yaml"} for n in range(61)],
        "updated": [],
    }
    resources |= {"replaced": [{"path": "db", "type": "OS::Nova::Server"}], "deleted": []}
    preview = {
        "preview_id": "p1",
        "changed": True,
        "needs_allow_destroy": True,
        "approval": "none",
        "protected": [],
    }
    preview |= {
        "diff": {"parameters": {"changed": {"Image": {"old": "a", "new": "b"}}}},
        "resource_changes": resources,
    }
    preview |= {"destroys": [{"field": "db", "message": "would be replaced\x1b[2J"}]}
    steps = [
        {"step": "drain", "when": "leaving", "servers": ["db-0"]},
        {"step": "idle", "when": "changed", "servers": []},
    ]
    print_preview("lab", preview | {"steps": steps})
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    expected = [
        '~ Image: "a" -> "b"',
        "+ web/0 (web.yaml)",
        "+ and 1 more, none of which is a loss",
        "-/+ db (OS::Nova::Server)",
    ]
    expected += ["! db: would be replaced\\x1b[2J", "> drain (before they leave): db-0"]
    expected += ["overcloud-pack deploy lab --preview p1 --allow-destroy"]
    assert [line for line in lines if line in expected] == expected
    assert lines[-1] == "Preview: 61 to add, 0 to change, 1 to replace, 0 to delete; 1 loss; 1 step to run."


def test_help_knows_workflows_and_groups_every_command(cli):
    shown = " ".join(cli("run", "tripleo.deployment.v1.deploy_and_configure", "--help").stdout.split())
    assert "timeout Minutes that Heat may take. [default: 240]" in shown
    assert "Did you mean tripleo.revisions.v1.rollback?" in cli("run", "rollback", "--help", status=2).stderr
    assert (
        "did you mean 'tripleo.revisions.v1.history'"
        in cli("run", "tripleo.revision.v1.history", "-h", status=2).stderr
    )
    assert "INPUT is a mapping" in cli("run", "--help").stdout
    assert all(f"\n  {name} " in cli("--help").stdout for name in main.commands)
    listed = {name: summary for commands in JOBS.values() for name, (_, summary) in commands.items()}
    assert listed == {name: load_command(name).get_short_help_str(100) for name in listed}


def test_the_shell_completes_commands_and_plans(cli, monkeypatch):
    assert "_OVERCLOUD_PACK_COMPLETE" in cli("completion", "bash").stdout
    for words, expected in (("overcloud-pack und", "undeploy"), ("overcloud-pack role list l", "lab")):
        for name, value in {
            "_MAIN_COMPLETE": "bash_complete",
            "COMP_WORDS": words,
            "COMP_CWORD": words.count(" "),
        }.items():
            monkeypatch.setenv(name, str(value))
        assert cli().stdout == f"plain,{expected}\n"


def test_the_client_raises_the_packs_error_and_takes_nothing_for_a_dry_run(cli):
    plan = Plans(cli.client)["lab"]
    seen = plan.describe()["revision_id"]
    plan.set({"A": 1}, validate=False)
    with pytest.raises(Refused) as refusal:
        plan.editing(expected_revision=seen).unset(["A"])
    assert refusal.value.code == "StaleRevision"
    for wrong in (
        plan.editing(dry_run=True).delete,
        plan.editing(dry_run=True).deployments.start,
        lambda: plan.unset([]),
    ):
        with pytest.raises(ValueError):
            wrong()


def test_the_client_needs_no_server_package():
    code = "import sys, overcloud_pack.client; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"mistral", "mistral_lib", "tripleo_actions", "pydantic", "click", "rich"} & {*loaded}


@pytest.mark.parametrize("names", [["First"], ["First", "Second"]])
def test_a_warning_is_printed_once(cli, names):
    cli("set", "lab", "ComputeCount=2", QUICK)
    result = cli("unset", "lab", "ComputeCount", *names)
    assert result.stderr.count("Warning: First: was not set") == 1
    assert "ComputeCount" in result.stdout
    assert "Warning" not in result.stdout
