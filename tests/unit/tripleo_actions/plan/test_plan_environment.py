import json

import pytest

from overcloud_pack.errors import PackError
from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.diff.semantic import diff
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK
from tripleo_actions.plan.secrets.stripping import strip_secrets

FILE = "plan-environment.yaml"
HIDING = {"deep/service.yaml": {"parameters": {"Pin": {"type": "string", "hidden": "True"}, "Open": {}}}}


@pytest.mark.parametrize(
    "content",
    [
        b"environments:\n  - path: a.yaml\n",
        b"\xef\xbb\xbfenvironments:\r\n  - path: ./a.yaml\r\nparameter_defaults:\r\npasswords:\r\n",
        b"template:\nenvironments:\n  -\n  - path:\n  - a.yaml\nversion: '1.0'\nunknown: kept\n",
    ],
)
def test_the_file_as_people_type_it(content):
    settings = plan_environment.load(plan_of({FILE: content}))
    assert (settings.template, settings.paths, settings.parameter_defaults) == (
        "overcloud.yaml",
        ["a.yaml"],
        {},
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"- a list", "must be a map"),
        (b"name: x\nparameter_defaults: [a]", f"{FILE}:2: parameter_defaults"),
        (b"Parameter_Defaults: {A: 1}", "in lower case"),
        (b"environments:\n  - path: a.yaml\n  - {file: b.yaml}", f"{FILE}:3: .*either `path` or `data`"),
        (b"environments:\n  - path: overclod.yaml", "did you mean 'overcloud.yaml'"),
        (b"environments:\n  - data: {parameter_default: {}}", "did you mean 'parameter_defaults'"),
    ],
)
def test_a_fault_is_placed(content, message):
    with pytest.raises(PackError, match=message):
        layers.list_layers(plan_of({FILE: content}))


def test_an_edit_leaves_the_rest_of_the_file_alone():
    plan = plan_of({FILE: b"# top\nzeta: 1  # why\npasswords:\n"})
    assert plan_environment.update(plan, passwords={}, resource_registry=None) is plan
    edited = plan_environment.update(plan, parameter_defaults={"A": "yes"})
    assert edited[FILE].startswith(plan[FILE])
    assert plan_environment.load(edited).parameter_defaults == {"A": "yes"}


def test_a_tree_without_the_file_gets_tripleos_usual_one():
    plan = plan_of({"overcloud-resource-registry-puppet.j2.yaml": b""}).changed({FILE: None})
    assert plan_environment.load(plan_environment.provide(plan)).paths == [
        "overcloud-resource-registry-puppet.yaml"
    ]


def test_secrets_are_known_by_name_by_section_and_by_any_template():
    values = {"Pin": "marker-1", "Open": "shown", "Role": {"DbPassword": "marker-2"}, "UseToken": True}
    plan = plan_of(HIDING, passwords={"Custom": "marker-3"}, parameter_defaults=values)
    secrets = Secrets(plan)
    assert secrets.redact(layers.read_values(plan)) == {
        **values,
        "Pin": MASK,
        "Role": {"DbPassword": MASK},
        "Custom": MASK,
    }
    assert secrets.redact({"said": ["marker-1 or marker-3, shown"]}) == {"said": [f"{MASK} or {MASK}, shown"]}
    assert layers.read_values(strip_secrets(plan)) == {"Open": "shown", "Role": {}, "UseToken": True}


def test_a_diff_tells_meaning_and_ignores_layout():
    roles = [{"name": "A", "CountDefault": 1}, {"name": "B"}]
    before = plan_of({**HIDING, "roles_data.yaml": roles}, parameter_defaults={"Pin": "marker-1", "Gone": 1})
    after = plan_of(
        {"roles_data.yaml": [roles[1], {"name": "A", "CountDefault": 2}]},
        parameter_defaults={"Pin": "marker-2"},
    )
    assert diff(before, after) == {
        "roles": {"order": ["B", "A"], "changed": {"A": {"CountDefault": {"old": 1, "new": 2}}}},
        "parameters": {"removed": {"Gone": 1}, "changed": {"Pin": {"old": MASK, "new": MASK}}},
        "files": {"removed": ["deep/service.yaml"], "changed": [FILE, "roles_data.yaml"]},
    }
    reformatted = before.changed({"roles_data.yaml": json.dumps(roles).encode()})
    assert diff(before, reformatted) == {"files": {"changed": ["roles_data.yaml"]}}
