import base64
import copy
import re
import time

import pytest

from murano_actions import batches, sources
from murano_actions.errors import InvalidExecutionPlan
from murano_actions.plan import building
from overcloud_pack.errors import InvalidInput, LimitExceeded, NotFound
from overcloud_pack.yaml_io import Document

BINARY = bytes(range(256))
RESOURCES = {
    "scripts/run.sh": b"#!/bin/sh\r\necho a\rb\n",
    "scripts/lib/util.sh": "é".encode(),
    "scripts/blob.bin": BINARY,
    "scripts/Dns.ps1": b"\xff\xfeG\x00\r\x00\n\x00",
    "shared.sh": b"shared",
}
TEXT = """\
FormatVersion: 2.0.0
Version: 2024-01-02
Parameters:
  port: $port
Body: |
  return run(args.port).stdout
Scripts:
  run:
    Type: Application
    EntryPoint: run.sh
"""


def template(version="2.1.0", **script):
    scripts = {"run": {"Type": "Application", "EntryPoint": "run.sh", **script}}
    return {"FormatVersion": version, "Body": "return run()", "Scripts": scripts}


def prepare(given, **parameters):
    document = building.parse(given, "t") if isinstance(given, str | bytes) else Document("t", given)
    return building.prepare(document, RESOURCES.get, parameters)


def problems(given):
    with pytest.raises(InvalidExecutionPlan) as raised:
        prepare(given)
    return {problem.field: problem.message for problem in raised.value.problems}


def test_a_plain_template():
    plan = prepare(TEXT, port=80)
    [file_id] = plan["Files"]
    assert re.fullmatch("[0-9a-f]{32}", plan.pop("ID"))
    assert plan.pop("Stamp") == pytest.approx(time.time() * 10_000, abs=600_000)
    assert plan == {
        "FormatVersion": "2.0.0",
        "Version": "2024-01-02",
        "Parameters": {"port": 80},
        "Body": "return run(args.port).stdout\n",
        "Scripts": {"run": {"Type": "Application", "EntryPoint": file_id}},
        "Action": "Execute",
        "Files": {file_id: {"Name": "run.sh", "BodyType": "Text", "Body": "#!/bin/sh\necho a\nb\n"}},
    }


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-16"),
        "Body: pass\n" + TEXT,
        TEXT + "    Files:\n",
    ],
)
def test_a_template_as_people_save_it(saved):
    plan = prepare(saved, port=80)
    assert (plan["Body"], plan["Parameters"]) == ("return run(args.port).stdout\n", {"port": 80})


BLOB = {"BodyType": "Base64", "Body": base64.b64encode(BINARY).decode() + "\n"}


@pytest.mark.parametrize(
    ("item", "entry"),
    [
        ("lib/util.sh", {"Name": "lib/util.sh", "BodyType": "Text", "Body": "é"}),
        ("../shared.sh", {"Name": "../shared.sh", "BodyType": "Text", "Body": "shared"}),
        ("<blob.bin>", {"Name": "blob.bin", **BLOB}),
        ({"other": "<blob.bin>"}, {"Name": "other", **BLOB}),
        ({"other": "lib/util.sh"}, {"Name": "other", "BodyType": "Text", "Body": "é"}),
        (
            "https://x.test/a/b.git",
            {"Name": "b.git", "Type": "Downloadable", "URL": "https://x.test/a/b.git"},
        ),
        ({"apt": "svn://x.test/apt/"}, {"Name": "apt", "Type": "Downloadable", "URL": "svn://x.test/apt/"}),
    ],
)
def test_each_form_of_file_gets_one_entry_however_often_it_is_named(item, entry):
    given = template(Files=[item, item, "run.sh"])
    before = copy.deepcopy(given)
    plan = prepare(given)
    first, second, entry_point = plan["Scripts"]["run"]["Files"]
    assert (plan["Files"][first], len(plan["Files"])) == (entry, 2)
    assert (second, entry_point) == (first, plan["Scripts"]["run"]["EntryPoint"])
    assert given == before


def test_inline_files_are_used_by_name_and_unknown_keys_pass():
    inline = {"mine": {"Name": "run.sh", "BodyType": "Text", "Body": "true"}}
    plan = prepare(template() | {"Files": inline, "Parameters": None, "ID": "old", "Action": "X", "More": 1})
    assert (plan["Files"], plan["Scripts"]["run"]["EntryPoint"]) == (inline, "mine")
    assert (plan["Parameters"], plan["Action"], plan["More"]) == (None, "X", 1) and plan["ID"] != "old"


@pytest.mark.parametrize("parameters", [{}, None])
def test_scripts_that_share_a_yaml_anchor_share_its_file(parameters):
    text = (
        "{FormatVersion: 2.0.0, Body: a(), Scripts: {a: &s {Type: Application, EntryPoint: run.sh}, b: *s}}"
    )
    plan = building.prepare(building.parse(text, "t"), RESOURCES.get, parameters)
    assert [script["EntryPoint"] for script in plan["Scripts"].values()] == list(plan["Files"]) * 2


@pytest.mark.parametrize(
    ("version", "kind", "options"), [("2.1.0", "Puppet", {}), ("2.2.0", "Chef", {"useBerkshelf": True})]
)
def test_chef_and_puppet_keep_their_entry_points(version, kind, options):
    plan = prepare(template(version, Type=kind, EntryPoint="db::server", Options=options))
    assert (plan["Scripts"]["run"]["EntryPoint"], plan["Files"]) == ("db::server", {})


def test_format_1_embeds_its_scripts_byte_for_byte():
    text = '{\n\t"Scripts": ["Dns.ps1"],\n\t"Commands": [{"Name": "Set", "Arguments": {"To": "$ip"}}]\n}'
    plan = prepare(text, ip="10.0.0.1")
    assert plan.pop("Stamp") > 0
    assert plan == {
        "Scripts": [base64.b64encode(RESOURCES["scripts/Dns.ps1"]).decode()],
        "Commands": [{"Name": "Set", "Arguments": {"To": "10.0.0.1"}}],
    }


@pytest.mark.parametrize(
    ("given", "field", "cause"),
    [
        (template(2.0), "FormatVersion", "not one of"),
        (template("2.3.0"), "FormatVersion", "not one of"),
        (TEXT.replace("FormatVersion", "FormatVerson").replace("$", ""), "FormatVerson", "FormatVersion: 2"),
        (template(Type="PowerShell"), "Scripts.run.Type", "not one of Application"),
        (template("2.0.0", Type="Chef", EntryPoint="a::b"), "Scripts.run.Type", "2.1.0"),
        (template(Type="Puppet"), "Scripts.run.EntryPoint", "module::class"),
        (template(EntryPoint=None), "Scripts.run.EntryPoint", "needs one"),
        (template(EntryPoint="$script"), "Scripts.run.EntryPoint", "missing parameter"),
        (template(EntryPoint="https://x.test/a.sh"), "Scripts.run.EntryPoint", "cannot be run"),
        (template(Files=["absent"]), "Scripts.run.Files[0]", "no scripts/absent"),
        (template(Files=["/etc/passwd"]), "Scripts.run.Files[0]", "outside the resources"),
        (template(Files=["<../../x>"]), "Scripts.run.Files[0]", "outside the resources"),
        (template(Files=[{"../../x": "run.sh"}]), "Scripts.run.Files[0]", "outside the plan"),
        (template(Files=["file:///etc/passwd"]), "Scripts.run.Files[0]", "resources have no"),
        (template(Files=["blob.bin"]), "Scripts.run.Files[0]", "write <blob.bin>"),
        (template(Files=[5]), "Scripts.run.Files[0]", "must be a file"),
        (template("2.0.0", Files=["http://x.test/a"]), "Scripts.run.Files[0]", "2.1.0"),
        (template(Options={"useBerkshelf": True}), "Scripts.run.Options.useBerkshelf", "2.2.0"),
        (template() | {"Body": None}, "Body", "Python"),
        ("- a list", None, "must be a mapping"),
    ],
)
def test_each_fault_is_one_problem_at_its_place(given, field, cause):
    found = problems(given)
    assert list(found) == [field] and cause in found[field]


def test_files_past_the_limit_are_refused():
    with pytest.raises(LimitExceeded):
        building.prepare(Document("t", template(Files=["a", "b"])), lambda _: b"x" * 5 * 2**20, {})


def test_a_template_can_be_checked_before_its_values_are_known():
    given = template(Files=["$file", "absent"]) | {"Parameters": {"a": "$a", "b": "$b", "c": "$c"}}
    found = building.check(Document("t", given), RESOURCES.get, {"a": 1}, later={"b", "file"})
    assert {problem.field for problem in found} == {"Parameters.c", "Scripts.run.Files[1]"}


def test_a_batch_refuses_names_that_repeat_or_match_no_agent():
    with pytest.raises(InvalidInput) as raised:
        batches.check(["a", "a"], Document("t", template()), RESOURCES.get, {}, {"b": {}})
    assert [problem.field for problem in raised.value.problems] == ["agents", "agent_parameters"]


def test_inline_resources_may_hold_the_template_and_binary_files():
    given = {"./Run.template": TEXT, "scripts/a": {"base64": "/w\n=="}, "scripts/b": {"base64": "?"}}
    document, read = sources.read_package(None, "Run.template", given)
    assert (document.file, read("scripts/a"), read("scripts/c")) == ("Run.template", b"\xff", None)
    with pytest.raises(InvalidInput, match="scripts/b"):
        read("scripts/b")
    with pytest.raises(NotFound):
        sources.read_package(None, "Other.template", given)


@pytest.mark.parametrize("reference", ["swift://c/../../AUTH_other/c/o", "swift://../o", "swift://c"])
def test_a_reference_stays_in_its_container(reference):
    with pytest.raises(InvalidInput):
        sources.read_document(None, reference, "plan")
