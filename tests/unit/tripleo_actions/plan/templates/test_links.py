import pytest

from overcloud_pack.errors import LimitExceeded, UnsupportedFormat
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan.templates import links, parsing
from tripleo_actions.plan.templates.links import INSTALL_PATH, Link, Links

TEMPLATE = b"heat_template_version: rocky\nresources: {a: {type: a.yaml, metadata: [{get_file: /x/b.sh}]}}"


def test_a_template_lists_its_types_and_files_however_it_is_reached():
    both = [Link("a.yaml", "template"), Link("/x/b.sh", "file")]
    assert links.list_links(TEMPLATE, "t", "template") == links.list_links(TEMPLATE, "t", "file") == both


def test_other_files_and_broken_ones_list_nothing():
    assert links.list_links(b"tasks: {get_file: heat_template_version}", "t", "file") == []
    for kind in ("environment", "template", "file"):
        assert links.list_links(TEMPLATE + b"]", "t", kind) == []


def test_an_environment_lists_its_registry_under_each_base_url():
    environment = b"""
        resource_registry:
          base_url: lib
          A: a.yaml
          B: OS::Heat::None
          C: /c.yaml
          resources: {x: {hooks: pre-create, D: d.yaml}, y: {base_url: "file:///y/", E: e.yaml}}
    """
    written = [link.written for link in links.list_links(environment, "e", "environment")]
    assert written == ["lib/a.yaml", "/c.yaml", "lib/d.yaml", "file:///y/e.yaml"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("nics/a.yaml", "site/nics/a.yaml"),
        ("../../shared/b.yaml", "site/shared/b.yaml"),
        (f"{INSTALL_PATH}//network/x.yaml", "network/x.yaml"),
        (f"file://{INSTALL_PATH}/x.yaml", "x.yaml"),
        (f"../../..{INSTALL_PATH}/x.yaml", "x.yaml"),
        ("/home/stack/templates/x.yaml", "site/x.yaml"),
        ("/home/stack/templates/tree/x.yaml", "x.yaml"),
        ("/home/stack/templates-old/x.yaml", None),
        (f"{INSTALL_PATH}/../x.yaml", None),
        (f"{INSTALL_PATH}-old/x.yaml", None),
        (f"file://host{INSTALL_PATH}/x.yaml", None),
        ("escape.yaml", None),
    ],
)
def test_a_reference_resolves_inside_the_plan_or_not_at_all(written, meant):
    known = Links(
        files={"site/e.yaml": {"../../shared/b.yaml": "site/shared/b.yaml", "escape.yaml": "../other/x"}},
        folders={"/home/stack/templates/": "site", "/home/stack/templates/tree": "."},
    )
    assert Links.load(known.dump()).resolve(written, "site/e.yaml") == meant


def test_a_links_file_that_cannot_be_used_says_why():
    with pytest.raises(InvalidPlan, match=r"plan-links.yaml:1: folders: templates is not an absolute"):
        Links.load(b"folders: {templates: site}")
    with pytest.raises(UnsupportedFormat):
        Links.load(b"version: 2")


@pytest.mark.parametrize(
    "content", [b"[" * 101 + b"]" * 101, b"[" * 10**5, b"[" + b"0," * 500_000 + b"0]"], ids=len
)
def test_json_has_the_limits_of_yaml(content):
    with pytest.raises(LimitExceeded):
        parsing.parse_template_data(content, "t.json")
