"""References and templates as people write them."""

import json

import pytest

from overcloud_pack.errors import InvalidFile
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.heat.request.stack_request import build
from tripleo_actions.plan.templates.links import INSTALL_PATH, LINKS_FILE

ACCOUNT = "https://swift.example.org/v1/AUTH_a"
BASE = f"{ACCOUNT}/web/"
BROKEN = b"heat_template_version: rocky\nresources:\n  a: 1\n b: 2\n"


def template(**resource):
    return {"heat_template_version": "rocky", "resources": {"a": resource}}


def test_the_install_path_means_the_plan_wherever_a_path_is_given():
    plan = plan_of(
        {
            "main.yaml": template(type=f"{INSTALL_PATH}/child.yaml"),
            "child.yaml": template(get_file=f"file://{INSTALL_PATH}/run.sh"),
            "run.sh": b"true",
            "site/e.yaml": {"resource_registry": {"A::B": f"{INSTALL_PATH}/child.yaml"}},
        },
        template=f"{INSTALL_PATH}/main.yaml",
        environments=[f"{INSTALL_PATH}/site/e.yaml"],
        resource_registry={"C::D": f"{INSTALL_PATH}//child.yaml"},
    )
    request = build(plan, ACCOUNT)
    assert request.environment["resource_registry"] == dict.fromkeys(["A::B", "C::D"], f"{BASE}child.yaml")
    assert request.files.keys() == {f"{BASE}child.yaml", f"{BASE}run.sh"}


def test_the_hint_for_an_outside_path_is_a_links_file_that_works():
    files = {"overcloud.yaml": template(type="/home/stack/templates/nics/a.yaml"), "site/nics/a.yaml": {}}
    with pytest.raises(InvalidPlan, match="outside the plan") as raised:
        build(plan_of(files), ACCOUNT)
    advice = raised.value.problems[0].message.split("`")[1].encode()
    assert build(plan_of({**files, LINKS_FILE: advice}), ACCOUNT).template == template(
        type=f"{BASE}site/nics/a.yaml"
    )


def test_equal_templates_in_two_folders_each_get_their_own_files():
    child = template(get_file="my%20note.txt")
    root = {"resources": {name: {"type": f"{name}/t.yaml"} for name in "ab"}}
    files = {"a/t.yaml": child, "b/t.yaml": child, "a/my note.txt": b"a", "b/my note.txt": b"b"}
    sent = build(plan_of({"overcloud.yaml": root, **files}), ACCOUNT).files
    assert [
        sent[json.loads(sent[f"{BASE}{name}/t.yaml"])["resources"]["a"]["get_file"]] for name in "ab"
    ] == ["a", "b"]


def test_a_template_that_get_file_reads_is_followed_and_other_yaml_is_not():
    other = b"# heat_template_version\nget_file: absent\n"
    files = {"child": template(get_file="other.yaml"), "other.yaml": other}
    sent = build(plan_of({"overcloud.yaml": template(get_file="child"), **files}), ACCOUNT).files
    assert sent == {
        f"{BASE}child": json.dumps(template(get_file=f"{BASE}other.yaml")),
        f"{BASE}other.yaml": other.decode(),
    }


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\r\n"])
def test_json_is_read_as_json(start):
    text = start + b'{\n\t"outputs": [1e3, "a\\/b", "\\ud83d\\ude00"]\n}'
    assert build(plan_of({"overcloud.yaml": text}), ACCOUNT).template == {
        "outputs": [1000.0, "a/b", "\U0001f600"]
    }


@pytest.mark.parametrize("content", [BROKEN, b"", b"- a list"])
def test_a_broken_template_is_an_error_only_if_a_resource_has_its_type(content):
    def built(used):
        files = {
            "overcloud.yaml": template(type="child.yaml"),
            "child.yaml": template(type=used),
            "x.yaml": content,
        }
        return build(plan_of(files, resource_registry={"A::Alias": "A::X", "A::X": "x.yaml"}), ACCOUNT)

    unused = built("OS::Heat::None")
    assert [warning.file for warning in unused.warnings] == ["x.yaml"]
    assert unused.files[f"{BASE}x.yaml"] == content.decode()
    for used in ("A::X", "A::Alias", "x.yaml"):
        with pytest.raises(InvalidFile, match=r"x\.yaml"):
            built(used)
