import pytest

from overcloud_pack.errors import suggestion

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
    assert repr(meant) in suggestion(typed, KNOWN)


@pytest.mark.parametrize("typed", ["External", "Computing", "StorageNFS"])
def test_another_name_gets_none(typed):
    assert suggestion(typed, KNOWN) == ""
