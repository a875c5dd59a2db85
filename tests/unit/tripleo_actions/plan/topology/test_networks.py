from overcloud_pack.errors import NotFound
from tests.unit.tripleo_actions.plan.meta_files import EXAMPLE, plan, problems
from tripleo_actions.plan.topology import networks

ORIGINAL = EXAMPLE["network_data.yaml"]


def test_a_typed_file_loads_as_a_clean_one():
    text = (
        "- name: A\n  enabled: 'false'\n  vlan: '10'\n  mtu:\n  subnets:\n    s: {vlan: ' 11', routes: }\n-\n"
    )
    subnets = {"s": {"vlan": 11, "routes": []}}
    assert networks.load(plan(networks=text)) == [
        {"name": "A", "enabled": False, "vlan": 10, "subnets": subnets}
    ]


def test_an_update_changes_only_its_line():
    storage = networks.load(EXAMPLE)[1] | {"vlan": 31}
    assert networks.update(EXAMPLE, [storage], False) == ORIGINAL.replace(b"vlan: 30", b"vlan: 31")


def test_an_available_network_is_appended():
    content = networks.update(EXAMPLE, networks.list_available(EXAMPLE), False)
    assert content == ORIGINAL + EXAMPLE["networks/External.yaml"]


def test_another_file_is_made_when_absent():
    assert networks.update(EXAMPLE, [{"name": "A"}], False, "other.yaml") == b"- name: A\n"


def test_deleting_all_keeps_the_header():
    content = networks.delete(EXAMPLE, ["Storage", "InternalApi"])
    assert networks.load({"network_data.yaml": content}) == []
    assert content.startswith(ORIGINAL.splitlines()[0])


def test_deleting_an_unknown_network():
    assert "'Storage'?" in problems(NotFound, networks.delete, EXAMPLE, ["Storge"])[0].message
