import pytest

from overcloud_pack.errors import UnsupportedFormat
from tests.support.swift import MemorySwift
from tripleo_actions.compose.errors import DamagedCatalogue
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.store.catalogue import CONTAINER, INDEX, Catalogue
from tripleo_actions.store.records.deployments import Deployment
from tripleo_actions.store.records.documents import Documents
from tripleo_actions.store.records.previews import Preview
from tripleo_actions.store.records.runs import Index, Stage
from tripleo_actions.store.records.servers import Roster

MODELS = [Deployment, Preview, Index, Stage, Roster]
DAMAGE = [b"", b'{"format": 1, "serv', b"\xff\xfe\x00", b"[]", b"null", b"{}", b"[" * 100_000]


def holding(model, **objects):
    swift = MemorySwift()
    swift.put_container("box")
    for name, content in objects.items():
        swift.put("box", f"records/{name}", content)
    return Documents(swift, "box", "records/", model)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("content", [*DAMAGE, b'{"format": 1, "outcome": [], "servers": 3}'], ids=len)
def test_a_damaged_record_is_named(model, content):
    documents = holding(model, one=content)
    with pytest.raises(DamagedRecord, match="box/records/one is damaged"):
        documents.get("one")
    assert documents.get_if_whole("one") is None
    assert documents.get("absent") is None


@pytest.mark.parametrize("model", MODELS)
def test_a_later_release_s_record_is_not_taken_for_damage(model):
    with pytest.raises(UnsupportedFormat):
        holding(model, one=b'{"format": 99}').get_if_whole("one")


def test_ids_count_past_stray_objects_and_what_a_listing_lacks():
    documents = holding(Roster, **{".keep": b"", "9999999998-first": b""})
    assert documents.make_id_for("first") == "9999999998-first"
    assert documents.make_id_for("second") == "9999999997-second"
    assert documents.make_id_for("third", unlisted=["9999999997-second"]) == "9999999996-third"


def test_a_damaged_catalogue_names_its_own_way_out():
    swift = MemorySwift()
    swift.put_container(CONTAINER)
    swift.put(CONTAINER, INDEX, b'{"format": 1, "ro')
    with pytest.raises(DamagedCatalogue, match="register the roles again"):
        Catalogue(swift).interfaces()
