import pytest

from overcloud_pack.errors import suggest_name

KNOWN = ["InternalApi", "Internal", "StorageMgmt", "Compute", "vlan", "web"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("compute", "Compute"),
        ("Comptue", "Compute"),
        ("vlna", "vlan"),
        ("wab", "web"),
        ("Storage", "StorageMgmt"),
    ],
)
def test_a_slip_gets_a_suggestion(typed, meant):
    assert repr(meant) in suggest_name(typed, KNOWN)


@pytest.mark.parametrize("typed", ["External", "Computing", "StorageNFS"])
def test_another_name_gets_none(typed):
    assert suggest_name(typed, KNOWN) == ""
