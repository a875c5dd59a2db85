import pytest

from tests.support.deploying import Site
from tests.support.files import example
from tests.support.project import Project

SCALE = "tripleo.parameters.scale"


def members(heat):
    return sorted(path for path in heat.ids("lab") if path.startswith("nodes/"))


@pytest.mark.parametrize("member", ["nodes-1", "nodes/1", "lab.nodes-1", "1"])
def test_a_named_member_goes_and_no_other(live, heat, member):
    before = heat.ids("lab")
    live.run(SCALE, role="nodes", remove=[member, "nodes-1"])
    assert [loss["path"] for loss in live.preview()["destroys"]] == ["nodes/1"]
    assert live.run(SCALE, role="nodes", remove=[member])["changed"] is False
    assert live.deploy(allow_destroy=True).error is None
    assert {path: heat.ids("lab")[path] for path in members(heat)} == {
        path: before[path] for path in ("nodes/0", "nodes/2")
    }


def test_with_the_same_count_a_new_member_takes_the_place(live, heat):
    live.run(SCALE, role="nodes", count="3", remove=["nodes-0"])
    live.run(SCALE, role="nodes", count=3, remove=["nodes-2"])
    live.deploy(allow_destroy=True)
    assert members(heat) == ["nodes/1", "nodes/3", "nodes/4"]


@pytest.mark.parametrize(
    ("inputs", "told"),
    [
        ({"role": "node", "count": 1}, "did you mean 'nodes'"),
        ({"role": "nodes", "remove": ["nodes-7"]}, "It has: nodes-0, nodes-1, nodes-2"),
        ({"role": "nodes"}, "Give a count"),
        ({"role": "nodes", "count": -1}, "count"),
    ],
)
def test_bad_input_changes_nothing(live, inputs, told):
    stored = live.stored()
    assert told in live.fail(SCALE, **inputs)["message"]
    assert live.stored() == stored


def test_a_generated_role_is_scaled_by_its_count_and_says_what_a_removal_needs(heat):
    site = Site(Project.in_memory(heat)).create(example())
    assert site.run(SCALE, role="Compute", count=4)["diff"]["parameters"]["added"] == {"ComputeCount": 4}
    assert (
        "removal_policies: {get_param: NAME}"
        in site.fail(SCALE, role="Compute", remove=["Compute-1"])["message"]
    )
