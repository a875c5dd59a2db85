"""`init`, `validate` and `schema`, which need no cloud."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

from overcloud_pack.cli import main
from tests.support.commands import write
from tests.support.systems import write_system
from tripleo_actions.plan import system_file

EXAMPLES = Path(__file__).parents[4] / "examples"


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture
def project(tmp_path, monkeypatch):
    run("init", tmp_path / "My Shop")
    monkeypatch.chdir(tmp_path / "My Shop")
    return tmp_path / "My Shop"


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))
    return text.count("\n", 0, text.index(old)) + 1


def test_a_new_project_is_valid_and_names_its_schemas(project):
    assert run("validate").output == "No problem was found in 2 plans.\n"
    assert yaml.safe_load(Path("system.yaml").read_text())["name"] == "my-shop"
    named = [path for path in project.rglob("*.yaml") if "$schema=" in path.read_text()]
    assert len(named) == 3
    for path in named:
        schema = path.parent / path.read_text().splitlines()[0].partition("$schema=")[2]
        jsonschema.validate(yaml.safe_load(path.read_text()), json.loads(schema.read_text()))
    assert not [
        path for path in project.rglob("*.*") if path.is_file() and "tripleo" in path.read_text().lower()
    ]


def test_init_overwrites_nothing(tmp_path):
    write(tmp_path, {"env/prod.yaml": "mine", ".gitignore": "mine"})
    assert "env/prod.yaml" in run("init", tmp_path, status=1).stderr
    assert not (tmp_path / "system.yaml").exists()
    (tmp_path / "env/prod.yaml").unlink()
    run("init", tmp_path)
    assert (tmp_path / ".gitignore").read_text() == "mine"


def test_it_loads_no_client_and_so_can_send_nothing(project):
    code = (
        "import sys; from overcloud_pack.cli import main; main(['validate'], standalone_mode=False);"
        "assert not {'requests', 'keystoneauth1', 'heatclient', 'openstack'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_problem_is_listed_at_once_with_its_file_and_line(project):
    faults = {
        ("app/main.yaml", "{get_param: web_count}", "{get_param: web_cuont}"): "did you mean 'web_count'",
        ("app/main.yaml", "          flavor:", "          flavour:"): "has no such parameter",
        (
            "app/web.yaml",
            "{get_resource: port}",
            "{get_resource: prot}",
        ): "not among the template's resources",
        ("app/configuration-steps.yaml", "role: web", "role: webb"): "no role webb",
        ("app/plan-environment.yaml", "{length: 32}", "{length: 3}"): "length",
        ("env/prod.yaml", "image:", "imag:"): "does not declare it",
    }
    wanted = [(f"{change[0]}:{edit(*change)}: ", told) for change, told in faults.items()]
    lines = run("validate", status=1).stdout.splitlines()
    assert [
        one for one in wanted if not any(line.startswith(one[0]) and one[1] in line for line in lines)
    ] == []


@pytest.mark.parametrize(
    ("plans", "told"),
    [
        (
            {"db": {"Net": "output base.idd"}},
            "system.yaml:9: plans.db.inputs.Net: plan s-test-base has no output idd",
        ),
        (
            {"db": {"Net": "secret base.Salt"}},
            "system.yaml:9: plans.db.inputs.Net: plan s-test-base has no secret Salt",
        ),
        (
            {"db": {"Net": "output bsae.id"}},
            "system.yaml:9: plans.db.inputs.Net: the system has no plan bsae",
        ),
        ({"db": {"Net": "output db.id"}}, "system.yaml:9: plans.db.inputs.Net: makes a cycle: db uses db"),
    ],
)
def test_an_input_without_a_source(plans, told, tmp_path, monkeypatch):
    write_system(tmp_path, "s", {"base": {}, **plans})
    monkeypatch.chdir(tmp_path)
    assert told in run("validate", status=1).stdout


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (
            "Net:",
            "Nett:",
            "system.yaml:9: plans.db.inputs.Nett: no template declares it (did you mean 'Net'?)",
        ),
        ("dir: db", "dir: gone", "system.yaml:6: plans.db: dir gone: there is no such folder"),
        (
            "dir: db",
            "dir: db\n    environments: [x.yaml]",
            "system.yaml:6: plans.db: x.yaml: there is no such",
        ),
        (
            "test: null",
            "test: {parameters: {db: {Saltt: x}}}",
            "system.yaml:12: stages.test.parameters.db.Saltt",
        ),
        (
            "test: null",
            "test: {policy: {aproval: anyone}}",
            "system.yaml:12: stages.test.policy: unknown key",
        ),
    ],
)
def test_a_fault_of_the_system_s_file(old, new, told, tmp_path, monkeypatch):
    edit(write_system(tmp_path, "s", {"base": {}, "db": {"Net": "output base.id"}}), old, new)
    monkeypatch.chdir(tmp_path)
    assert told in run("validate", status=1).stdout


@pytest.mark.parametrize("name", ["cluster", "composed", "shop", "system", "two-tier"])
def test_the_examples_are_valid_and_fit_the_schemas(name):
    assert json.loads(run("validate", EXAMPLES / name, "--format", "json").stdout)["problems"] == []
    kinds = {"system": "system", "steps": "configuration-steps", "plan-environment": "plan-environment"}
    for kind, stem in kinds.items():
        for path in (EXAMPLES / name).rglob(f"{stem}.yaml"):
            jsonschema.validate(yaml.safe_load(path.read_text()), json.loads(run("schema", kind).stdout))


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("steps", "steps: [{name: a, comand: x}]"),
        ("steps", "steps: [{name: a, when: sometimes}]"),
        ("system", "{name: a, plans: {a: {dir: a, inputs: {A: {ouput: b.c}}}}, stages: {s: {}}}"),
        ("plan-environment", "policy: {approval: nobody}"),
    ],
)
def test_a_schema_marks_a_slip(kind, text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), json.loads(run("schema", kind).stdout))


CLEAN = (EXAMPLES / "system/system.yaml").read_text()


def list_staged(content):
    file = system_file.parse(content, "system.yaml")
    return [list(file.list_plans(file.find_stage(stage))) for stage in ("staging", " PROD ")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("plans:", "Plans:")
        .replace("output:", "Output:")
        .replace("another_user", "Another_User")
        .encode(),
        CLEAN.replace("staging: {}", "staging:").replace("dir: db", "dir: 'db '\n    environments:").encode(),
        CLEAN.replace("['env/{stage}/base.yaml']", "env/{stage}/base.yaml").encode(),
        CLEAN.replace("['env/{stage}/base.yaml']", "\n      - env/{stage}/base.yaml\n      -").encode(),
        json.dumps(yaml.safe_load(CLEAN)).encode(),
    ],
    ids=["bom", "utf-16", "crlf", "case", "empty", "no list", "empty entry", "json"],
)
def test_the_system_s_file_as_people_save_it(saved):
    assert list_staged(saved) == list_staged(CLEAN.encode())


def test_past_200_plans_it_is_refused(tmp_path):
    plans = {f"p{index}": {"dir": "."} for index in range(201)}
    write(tmp_path, {"system.yaml": yaml.safe_dump({"name": "a", "plans": plans, "stages": {"s": None}})})
    assert "may have 200" in run("system", "deploy", "s", "-f", tmp_path / "system.yaml", status=1).stderr
