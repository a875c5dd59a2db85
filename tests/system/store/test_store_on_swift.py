import uuid

import pytest
import requests
from swiftclient.exceptions import ClientException

from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.swift import Swift
from tests.support.store_contract import StoreContract


@pytest.fixture
def swift(other_cloud):
    url = other_cloud.client.endpoint("object-store")
    return Swift(url, url, other_cloud.session.get_token(), other_cloud.project_id)


@pytest.fixture
def container(swift):
    name = f"scratch.{uuid.uuid4().hex}"
    swift.put_container(name)
    return name


@pytest.mark.slow
class TestOnSwift(StoreContract):
    pass


def test_random_work_with_a_failure_at_each_request(swift):
    """The broadest test of the contract, which CI has time for."""
    StoreContract().test_random_work_with_a_failure_at_each_request(swift)


def test_listings_follow_markers_to_the_end(swift, container, monkeypatch):
    names = [f"file-{index}" for index in range(5)]
    swift.put_many(container, [Upload(name, b"", {}) for name in names])
    get_container = swift._connection.get_container
    monkeypatch.setattr(
        swift._connection, "get_container", lambda *a, **k: get_container(*a, **{**k, "limit": 2})
    )
    assert [entry.name for entry in swift.listing(container)] == names


def test_removing_a_container_outlasts_a_lagging_listing(swift, container, monkeypatch):
    swift.put(container, "hidden", b"")
    listing, lagging = swift.listing, [[], []]
    monkeypatch.setattr(swift, "listing", lambda name: lagging.pop() if lagging else listing(name))
    swift.remove_container(container)
    assert swift.container_headers(container) is None


def test_a_failure_of_one_upload_among_many_is_raised(swift, container):
    with pytest.raises(ClientException, match=r"(bulk request|PUT) failed"):
        swift.put_many(container, [Upload(name, b"", {}) for name in ("a", "b", "x" * 2000)])


def test_a_published_object_opens_without_a_login(swift, container):
    url = swift.publish(container, "odd name?#%.txt", b"text", seconds=60)
    assert requests.get(url, timeout=10).content == b"text"
    assert requests.get(url.partition("?temp_url")[0], timeout=10).status_code == 401
