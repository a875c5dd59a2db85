import pytest

from overcloud_pack.errors import PackError, UnsupportedFormat
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.configure import checking, expressions, servers, steps

TEMPLATE = {"FormatVersion": "2.0.0", "Parameters": {"a": "$a"}, "Body": "return 1", "Scripts": {}}
STEP = {"name": "one", "role": "Web", "template": "T", "parameters": {"a": 1}}


def check(*listed):
    root = {
        "resources": {"Web": {"type": "OS::Heat::ResourceGroup"}},
        "parameters": {"Name": {}},
        "outputs": {"nodes": {}},
    }
    files = {"Resources/T": TEMPLATE, "overcloud.yaml": root, steps.STEPS_FILE: {"steps": list(listed)}}
    checking.check(plan_of(files))


def test_the_file_as_people_type_it():
    typed = (
        b"\xef\xbb\xbfversion: '1'\r\nsteps:\r\n  -\r\n"
        b"  - {name: a, role: Web, template: T, servers: First, concurrency: '2', parameters: }\r\n"
    )
    (step,) = steps.load({steps.STEPS_FILE: typed}).in_order
    assert (step.servers, step.concurrency, step.parameters) == ("first", 2, {})
    assert steps.load({steps.STEPS_FILE: b""}).in_order == []
    with pytest.raises(UnsupportedFormat):
        steps.load({steps.STEPS_FILE: b"version: 2\nsteps: {new: shape}"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "one"}, "another step is named one"),
        ({"rol": "Web"}, "did you mean 'role'"),
        ({"role": "web"}, "did you mean 'Web'"),
        ({"template": "../overcloud.yaml"}, "Resources/ has no"),
        ({"concurrency": 0}, r"steps\[1\].concurrency"),
        ({"parameters": {}}, "Resources/T:3.*in step two"),
        ({"parameters": {"a": ["<% 1 + %>"]}}, r"parameters.a\[0\]: Parse error"),
        ({"parameters": {"a": "<% $.steps.two %>"}}, "two is not in earlier steps"),
        ({"parameters": {"a": "<% $.outputs.node %>"}}, "did you mean 'nodes'"),
    ],
)
def test_a_fault_is_placed(change, message):
    lookups = (
        "<% $.steps.one[0] %> <% $.parameters.Name %> <% $.parameters.get(Other) %> <% $.server.index %>"
    )
    check(STEP, {**STEP, "name": "two", "parameters": {"a": lookups}})
    with pytest.raises(PackError, match=message):
        check(STEP, {**STEP, "name": "two", **change})


def test_a_whole_expression_keeps_its_type_and_answers_stay_text():
    answers = {" a ": [1], " b ": "<% a %>"}
    data = {"whole": "<% a %>", "mixed": ["<% a %>:<% b %>"], "plain": 3}
    assert expressions.fill_in(data, answers) == {"whole": [1], "mixed": ["[1]:<% a %>"], "plain": 3}


def test_a_role_with_only_a_count_is_numbered_past_removed_members():
    removed = servers.list_removed_members("Web", {"WebRemovalPolicies": [{"resource_list": ["1"]}]})
    assert servers.number_members(3, removed) == [0, 2, 3]
