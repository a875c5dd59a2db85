import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack.errors import LimitExceeded
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.heat.forecast import guards
from tripleo_actions.heat.request.stack_request import build
from tripleo_actions.plan.templates.resolver import MAX_DEPTH

ACCOUNT = "https://swift.example.org/v1/AUTH_a"
BASE = f"{ACCOUNT}/web/"


def using(reference, key="type"):
    return {"resources": {"a": {key: reference}}}


def test_layers_merge_in_tripleos_order():
    def defaults(**values):
        return {"parameter_defaults": values}

    plan = plan_of(
        {
            "a.yaml": defaults(File="a", Inline="a", Pass="a", Map={"x": 1, "y": [1]}, Kept={"x": 1}),
            "b.yaml": defaults(File="b", Inline="b", Map={"y": [2]}, Kept=None, DockerNovaImage="old"),
        },
        environments=[{"path": "a.yaml"}, {"data": defaults(Inline="inline")}, {"path": "b.yaml"}],
        passwords={"Pass": "generated", "Derived": {"x": 1}, "Own": "generated"},
        derived_parameters={"Derived": {"y": 2}},
        parameter_defaults={"Own": "own", "Map": {"z": 3}, "RootStackName": "stale"},
    )
    assert build(plan, ACCOUNT).environment["parameter_defaults"] == {
        "File": "b",
        "Inline": "inline",
        "Pass": "generated",
        "Map": {"x": 1, "y": [2], "z": 3},
        "Kept": {"x": 1},
        "Derived": {"y": 2},
        "Own": "own",
        "DockerNovaImage": "old",
        "ContainerNovaImage": "old",
        "RootStackName": "web",
    }


def test_references_resolve_against_the_referring_file_and_become_urls():
    registry = {"A": "../nested/a b.yaml", "Old": "gone.yaml", "B": "OS::Heat::None"}
    registry["resources"] = {"x": {"hooks": "pre-create", "C": "../nested/a b.yaml"}}
    plan = plan_of(
        {
            "overcloud.yaml": using("nested/a b.yaml"),
            "nested/a b.yaml": {**using("../logo.png", "get_file"), "outputs": {"get_file": "notes.txt"}},
            "nested/notes.txt": b"as: it is\n",
            "logo.png": b"\x89\xff",
            "env/e.yaml": {"resource_registry": registry},
        },
        environments=[{"path": "env/e.yaml"}],
        resource_registry={"Old": "OS::Heat::None"},
    )
    request, nested = build(plan, ACCOUNT), f"{BASE}nested/a%20b.yaml"
    assert request.template == using(nested)
    assert request.environment["resource_registry"] == {
        "A": nested,
        "Old": "OS::Heat::None",
        "B": "OS::Heat::None",
        "resources": {"x": {"hooks": "pre-create", "C": nested}},
    }
    assert (
        json.loads(request.files.pop(nested))["resources"]
        == using(f"{BASE}logo.png", "get_file")["resources"]
    )
    assert request.files == {
        f"{BASE}logo.png": base64.encodebytes(b"\x89\xff").decode(),
        f"{BASE}nested/notes.txt": "as: it is\n",
    }


@pytest.mark.parametrize(
    "reference",
    [
        "../x.yaml",
        "/x.yaml",
        "file:///x.yaml",
        "https://example.org/x.yaml",
        f"{BASE}../other/x.yaml",
        "//h/x.yaml",
    ],
)
def test_a_reference_outside_the_plan_is_refused_wherever_it_stands(reference):
    inside = {"x.yaml": {}}
    for plan in (
        plan_of({**inside, "overcloud.yaml": using(reference)}),
        plan_of({**inside, "overcloud.yaml": using(reference, "get_file")}),
        plan_of(inside, resource_registry={"A": reference}),
        plan_of(inside, resource_registry={"base_url": reference.rpartition("/")[0] or "/", "A": "x.yaml"}),
    ):
        with pytest.raises(InvalidPlan, match="outside the plan"):
            build(plan, ACCOUNT)


@given(st.text(alphabet="ab./:%2e\\[", max_size=12))
def test_any_reference_leads_into_the_plan_or_is_refused(reference):
    plan = plan_of({"overcloud.yaml": using(reference, "get_file"), "a": b"", "b/a": b""})
    try:
        assert build(plan, ACCOUNT).files.keys() <= {f"{BASE}a", f"{BASE}b/a"}
    except InvalidPlan as error:
        assert error.problems[0].file == "overcloud.yaml"


def test_every_missing_file_is_placed():
    template = b"resources:\n  a: {type: a.yaml}\n  b: {type: b.yaml}\n"
    with pytest.raises(InvalidPlan) as raised:
        build(plan_of({"overcloud.yaml": template}), ACCOUNT)
    assert [(problem.file, problem.line) for problem in raised.value.problems] == [
        ("overcloud.yaml", 2),
        ("overcloud.yaml", 3),
    ]


def test_a_cycle_ends_and_depth_is_limited():
    assert (
        len(build(plan_of({"overcloud.yaml": using("a.yaml"), "a.yaml": using("a.yaml")}), ACCOUNT).files)
        == 1
    )
    chain = {f"{n}.yaml": using(f"{n + 1}.yaml") for n in range(MAX_DEPTH + 5)}
    with pytest.raises(LimitExceeded):
        build(plan_of({**chain, "overcloud.yaml": using("0.yaml")}), ACCOUNT)


def test_losses_of_a_stack_that_we_did_not_deploy_come_from_its_parameters():
    root = {"parameters": {"WebCount": {"default": 1}, "RetryCount": {"default": 1}}}
    plan = plan_of({"overcloud.yaml": root, "roles_data.yaml": [{"name": "Web"}]})
    found = guards.find_losses(
        {"WebCount": "2", "OldCount": "1", "RetryCount": "9"}, None, plan, build(plan, ACCOUNT)
    )
    assert list(map(str, found)) == ["Old: the role would be removed", "Web: would scale down from 2 to 1"]


def test_naming_a_member_for_removal_is_a_loss_even_at_the_same_count():
    files = {"roles_data.yaml": [{"name": "Web", "CountDefault": 2}]}
    plan = plan_of(files, parameter_defaults={"WebRemovalPolicies": [{"resource_list": [0]}]})
    (loss,) = guards.find_losses({"WebCount": "2"}, plan_of(files), plan, build(plan, ACCOUNT))
    assert loss.message == "would remove members 0"
