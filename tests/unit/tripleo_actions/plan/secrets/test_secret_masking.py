"""What is secret, and that it stays out of what is shown."""

import bz2
import gzip
import io
import json
import lzma
import random
import textwrap
import zipfile

import pytest

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.archives import archive, tree
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK
from tripleo_actions.plan.secrets.stripping import strip_secrets

MARKER = "Zq7marker4Kx9value"
KEY = f"-----BEGIN EC PRIVATE KEY-----\n{'Ab+9/' * 12}\n{'Cd+8/' * 12}\n-----END EC PRIVATE KEY-----\n"
HIDING = b"heat_template_version: rocky\nparameters:\n  Phrase:\n    type: string\n    hidden: true\n"


def plan_with(files=None, values=None, **settings):
    settings = {"parameter_defaults": {"Phrase": MARKER} if values is None else values, **settings}
    files = {"overcloud.yaml": HIDING, "plan-environment.yaml": yaml_io.dump(settings), **(files or {})}
    return Plan("lab").changed(files)


@pytest.mark.parametrize(
    "value",
    [
        "!{}",
        "*{}",
        "!{} x",
        "!{} [a]",
        "!{}!x y",
        "!!{}",
        "@{}",
        "`{}",
        "%{}",
        "|{}",
        "&{0}\nb: &{0}",
        "{{{0}, {0}}}",
    ],
)
def test_a_yaml_error_quotes_nothing_of_the_value(value):
    with pytest.raises(InvalidFile) as raised:
        yaml_io.load(f"DbPassword: {value.format(MARKER)}\n", "site.yaml")
    assert raised.value.problems[0].line
    assert "marker" not in str(raised.value.to_dict())
    assert "'Z'" not in raised.value.message
    assert (
        "in quotes" in raised.value.message.replace("single ", "") or "duplicate key" in raised.value.message
    )


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("main.hot", HIDING),
        ("nested/no-suffix", HIDING),
        ("MAIN.YAML", b"\xef\xbb\xbf" + HIDING.replace(b"\n", b"\r\n")),
        ("wide.yaml", HIDING.decode().encode("utf-16")),
        ("tabs.json", b'{\n\t"parameters": {"Phrase": {"hidden": "True"}}}'),
        ("cfn.template", b'{"Parameters": {"Phrase": {"Type": "String", "NoEcho": "true"}}}'),
        ("broken.yaml", HIDING + b"  Other: [\n"),
        (
            "broken-flow.yaml",
            b"parameters:\n  Phrase: {type: string, hidden: true}\n  Other: {type: string\n",
        ),
        ("source.j2.yaml", HIDING + b"{% for role in roles %}\n  {{ role.name }}: x\n{% endfor %}\n"),
    ],
)
def test_any_template_hides_its_parameters(path, content):
    secrets = Secrets(plan_with({"overcloud.yaml": b"", path: content}))
    assert secrets.redact({"Phrase": "abc", "Other": "shown"}) == {"Phrase": MASK, "Other": "shown"}


def test_what_an_environment_has_encrypted_is_secret():
    plan = plan_with(environments=[{"data": {"encrypted_param_names": ["Licence"]}}])
    assert Secrets(plan).redact_value("Licence", "abc") == MASK


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"site.yaml": b"a: [\n"},
        {"site.yaml": b"parameter_defaults: x"},
        {"plan-environment.yaml": b"a: ["},
    ],
    ids=["missing", "broken", "no map", "broken plan environment"],
)
def test_text_is_withheld_while_the_secrets_cannot_be_read(files):
    broken = plan_with(files, environments=["site.yaml"])
    reason = f"The login {MARKER} failed"
    assert "withheld" in Secrets(broken).redact({"reason": reason})["reason"]
    for plans in ([broken], [Plan("lab")], [Plan("lab"), broken]):
        assert MARKER not in Secrets(*plans).redact(reason)
    assert Secrets(broken).redact_file("notes.txt", b"text") is None
    assert Secrets(broken, plan_with()).redact(reason) == f"The login {MASK} failed"


@pytest.mark.parametrize(
    ("value", "repeated"),
    [
        ('a"b\\c\xe9', json.dumps('a"b\\c\xe9')),
        ("it's a/b", "it%27s%20a%2Fb"),
        (MARKER, MARKER[:14]),
        (f"first\n{MARKER}\n", f"  {MARKER}"),
        ("abc", '"abc"'),
        (123456, 123456),
    ],
    ids=["as JSON", "in a URL", "cut", "one line", "short", "a number"],
)
def test_a_value_is_found_in_other_spellings(value, repeated):
    assert Secrets(plan_with(values={"Phrase": value})).redact(repeated).strip('" ') == MASK


@pytest.mark.parametrize(
    "name",
    [
        "DbPass",
        "db_pass",
        "DBPASS",
        "db_pwd",
        "ApiKey",
        "api-key",
        "SecretKey",
        "aws_secret_access_key",
        "TlsKey",
        "Credentials",
    ],
)
def test_common_names_of_secrets_are_masked(name):
    assert Secrets().redact({name: "abc"}) == {name: MASK}


@pytest.mark.parametrize("name", ["Bypass", "CacheBypass", "KeyName", "key", "SshPublicKey", "PassCount"])
def test_names_that_only_sound_alike_are_shown(name):
    assert Secrets().redact({name: "abc"}) == {name: "abc"}


def test_a_switch_is_no_secret_unless_it_is_declared_one():
    shown = Secrets(plan_with()).redact({"CleanupCredentials": "no", "Phrase": "no"})
    assert shown == {"CleanupCredentials": "no", "Phrase": MASK}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("postgres://u:pw@h/db", f"postgres://u:{MASK}@h/db"),
        ("redis://:p@ss:w@[::1]:6379 is down", f"redis://:{MASK}@[::1]:6379 is down"),
        (f"a\n{KEY}b", f"a\n{MASK}\nb"),
        (json.dumps(KEY), f'"{MASK}\\n"'),
        (KEY[:100], MASK),
        ("DbPassword=a b\nnext", f"DbPassword={MASK}\nnext"),
        ("http://host:8080/a@b", ...),
        ("ssh://git@host:22/x", ...),
        ("mysql://app:$password@db", ...),
        ("InvalidToken: it has expired", ...),
    ],
)
def test_a_secret_is_masked_by_its_shape(text, shown):
    assert Secrets().redact({"Any": [text]}) == {"Any": [text if shown is ... else shown]}


def test_a_password_from_a_url_is_masked_on_its_own():
    secrets = Secrets(plan_with(values={"Url": "amqp://app:hunter2@mq"}))
    assert secrets.redact("login with hunter2 failed") == f"login with {MASK} failed"


@pytest.mark.parametrize(
    "layout",
    [
        lambda text: " ".join(text.split()),
        lambda text: "".join(text.split()),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: textwrap.indent(text, "web: "),
        lambda text: json.dumps(text.splitlines()),
        lambda text: json.dumps(textwrap.indent(text, "  ")),
        lambda text: "\n".join(textwrap.wrap("".join(text.split()), 7)),
        lambda text: "\n".join(reversed(text.splitlines())),
    ],
)
def test_no_piece_of_a_secret_of_several_lines_shows_in_another_layout(layout):
    chance = random.Random(2)
    for _ in range(50):
        lengths = [chance.choice([2, 4, 9, 30, 64]) for _ in range(3)] + [20]
        value = "".join("".join(chance.choices('ABCXYZ0189+/"', k=length)) + "\n" for length in lengths)
        shown = Secrets(plan_with(values={"Phrase": value})).redact(f"before {layout(value)} after")
        assert not {*shown} & {*"ABCXYZ0189+/"}, value
        assert shown.startswith("before ")
        assert shown.endswith(" after")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_file_is_read_in_the_encoding_that_its_mark_names(encoding):
    assert Secrets(plan_with()).redact_file("a.txt", f"is {MARKER}".encode(encoding)) == f"is {MASK}"


def make_zip(content):
    with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("inner", content)
    return made.getvalue()


def make_nest(content):
    return archive.pack({"old.zip": make_zip(archive.pack({"dump.gz": gzip.compress(content)}))})


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, make_zip, make_nest])
def test_a_secret_does_not_leave_in_a_packed_file(compress):
    harmless = compress(b"nothing to hide\n" * 50)
    assert strip_secrets(plan_with({"old": harmless}))["old"] == harmless
    with pytest.raises(InvalidPlan, match="old: holds a secret in packed form"):
        strip_secrets(plan_with({"old": compress(f"it was {MARKER}\n".encode() * 50)}))


@pytest.mark.parametrize("packed", [gzip.compress(b"cut short" * 50)[:-9], gzip.compress(bytes(2000))])
def test_an_archive_that_cannot_be_searched_leaves_only_a_plan_without_secrets(packed, monkeypatch):
    monkeypatch.setattr(tree, "MAX_UNPACKED_BYTES", 1000)
    assert strip_secrets(plan_with({"old": packed}, values={}))["old"] == packed
    with pytest.raises(InvalidPlan, match="old: is broken, locked or too large"):
        strip_secrets(plan_with({"old": packed}))


def test_a_copy_under_another_name_is_masked_and_left_out():
    plan = plan_with(values={"Phrase": MARKER, "Url": f"mysql://app:{MARKER}@db", "Name": "lab"})
    assert Secrets(plan).redact_value("Url", f"mysql://app:{MARKER}@db") == f"mysql://app:{MASK}@db"
    assert yaml_io.load(strip_secrets(plan)["plan-environment.yaml"], "") == {
        "parameter_defaults": {"Name": "lab"},
        "missing_secrets": ["Phrase", "Url"],
    }


@pytest.mark.parametrize(
    ("path", "text", "shown"),
    [
        ("e.yaml", "a: 1  # why\nDbPassword: other\nb: 2\n", f"a: 1  # why\nDbPassword: {MASK}\nb: 2\n"),
        ("e.yaml", "Phrase: |\n  one: x\n\n  two\nb: 2", f"Phrase: {MASK}\n  {MASK}\n\n  {MASK}\nb: 2"),
        ("e.yaml", "Tokens:\n- other\nb: 2", f"Tokens:\n{MASK}\nb: 2"),
        ("e.yaml", "# DbPassword: other\n", f"# DbPassword: {MASK}\n"),
        ("e.yaml", "passwords:\n  AdminToken: other\n", f"passwords:\n  AdminToken: {MASK}\n"),
        ("t.yaml", f"{HIDING.decode()}    default: other\n", f"{HIDING.decode()}    {MASK}\n"),
        ("t.yaml", "heat_template_version: rocky\nx:\n  password: {get_param: Phrase}\n", ...),
        ("run.sh", f"DB_PASSWORD='other'\necho {MARKER}\n", f"DB_PASSWORD={MASK}\necho {MASK}\n"),
        ("run.sh", "DB_PASSWORD='one\nother'\n", None),
        ("e.yaml", "x: &a other\nDbPassword: *a\n", None),
        ("e.yaml", '{"DbPassword":\n"other"}', None),
        ("e.yaml", "parameter_defaults:\n  DbPassword: [\nother\n", None),
        ("id_rsa", "-----BEGIN OPENSSH PRIVATE KEY-----\nother\n", None),
        ("image", "\0other", None),
    ],
)
def test_a_files_text_is_masked_or_not_shown(path, text, shown):
    assert Secrets(plan_with()).redact_file(path, text.encode()) == (text if shown is ... else shown)
