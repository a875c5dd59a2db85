import pytest

from overcloud_pack.errors import InvalidFile, LimitExceeded
from tests.unit.tripleo_actions.compose.building import STRING, template
from tripleo_actions.compose import roles
from tripleo_actions.compose.errors import InvalidRole

HEAD = "heat_template_version: 2018-08-31\n"


def using(*references):
    return (
        HEAD
        + "resources:\n"
        + "".join(f"  r{n}: {{{reference}}}\n" for n, reference in enumerate(references))
    )


def test_equal_file_names_in_two_folders_stay_apart():
    text = using("type: a/part.yaml", "type: b/part.yaml")
    files = {f"{side}/part.yaml": using("get_file: run.sh") for side in "ab"} | {
        "a/run.sh": "A",
        "./b/run.sh": "B",
    }

    role = roles.gather("web", text, files, {})

    assert (role.files["a/run.sh"], role.files["b/run.sh"]) == (b"A", b"B")


def test_of_a_source_only_the_files_in_use_are_kept():
    source = {"roles/web.yaml": using("get_file: ../lib/x.bin").encode(), "lib/x.bin": b"\xff", "README": b""}

    role = roles.gather("web", "roles/web.yaml", {}, source)

    assert set(role.files) == {"roles/provider-web.yaml", "lib/x.bin"}


def test_equal_content_has_one_digest_however_it_came():
    text = using("get_file: x.sh")
    inline = roles.gather("web", text, {"x.sh": "1"}, {})

    assert roles.gather("web", None, {}, {"web.yaml": text.encode(), "x.sh": b"1"}).digest == inline.digest
    assert roles.gather("web", "a/b.yml", {"a/b.yml": text, "a/x.sh": "1"}, {}).digest == inline.digest
    assert roles.gather("web", text, {"x.sh": "2"}, {}).digest != inline.digest


def test_a_template_saved_on_windows_is_kept_byte_for_byte():
    text = "\ufeff# ours\r\n" + template(name=STRING).replace("\n", "\r\n")

    role = roles.gather("web", text, {}, {})

    assert role.files[role.template] == text.encode()
    assert list(role.interface.parameters) == ["name"]


def test_every_absent_file_is_named():
    text = using("get_file: setup.sh", "get_file: ../up.sh", "type: 'https://example.org/t.yaml'")

    with pytest.raises(InvalidRole) as raised:
        roles.gather("web", text, {"set-up.sh": ""}, {})

    absent, above, remote = (problem.message for problem in raised.value.problems)
    assert "did you mean 'set-up.sh'" in absent
    assert "outside the role" in above
    assert "outside the role" in remote


@pytest.mark.parametrize("path", ["../x", "/etc/x", "provider-web.yaml"])
def test_a_file_may_not_leave_the_role_or_replace_the_template(path):
    with pytest.raises(InvalidRole, match=path):
        roles.gather("web", HEAD, {path: "x"}, {})


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("{type: text}", "'string', 'number'"),
        ("{}", "required"),
        ("{type: string, defualt: x}", "defualt"),
        ("{type: number, default: many}", "must be a number"),
        ("{type: string, constraints: [{range: {min: 1}}]}", "cannot have the constraint range"),
        ("{type: string, constraints: [{allowed_pattern: '('}]}", "not a regular expression"),
        ("{type: number, constraints: [{modulo: {step: 0, offset: 0}}]}", "smaller than step"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_line(declaration, cause):
    with pytest.raises(InvalidRole, match=cause) as raised:
        roles.gather("web", f"{HEAD}parameters:\n  size: {declaration}\n", {}, {})

    assert raised.value.problems[0].line == 3


@pytest.mark.parametrize("text", ["- a\n- b\n", "resources: {}\n", "a: [\n", "web.yaml"])
def test_what_is_no_template_is_refused(text):
    with pytest.raises((InvalidRole, InvalidFile)):
        roles.gather("web", text, {}, {})


def test_too_many_files_are_refused():
    with pytest.raises(LimitExceeded):
        roles.gather("web", HEAD, {f"f{n}": "" for n in range(roles.MAX_FILES)}, {})


def test_the_summary_shows_a_default_in_its_type_unless_it_is_hidden():
    text = template(
        pin={**STRING, "hidden": True, "default": "1234"}, port={"type": "number", "default": "80"}
    )

    shown = roles.gather("web", text, {}, {}).interface.summary()["parameters"]

    assert (shown["pin"]["default"], shown["port"]["default"]) == ("******", 80)
