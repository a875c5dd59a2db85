"""Stores that differ from a Swift with all its middleware. tests/clouds has the real ones."""

from contextlib import ExitStack

import pytest
import requests
from oslo_config import cfg
from swiftclient.exceptions import ClientException

from overcloud_pack.config import GROUP
from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.object_store.ownership import ContainerUnavailable
from overcloud_pack.services.object_store.trial import try_store
from overcloud_pack.services.swift import Swift
from tests.support.http_store import serving
from tests.support.project import Project

FILES = {"a.yaml": b"a", f"{'deep/' * 30}b.yaml": b"b", "ünï/c?.yaml": b"c", "empty": b""}
UPLOADS = [Upload(name, content, {"stamp": "1"}) for name, content in FILES.items()]
KINDS = {
    "swift": {},
    "swift without bulk": {"bulk": False},
    "swift that hides /info": {"info": False},
    "swift that hides /info and has no bulk": {"info": False, "bulk": False},
    "swift whose listings lag": {"listings_lag": True},
    "a store that garbles names in archives": {"garbles": True},
    "ceph": {"ceph": True, "garbles": True},
    "ceph that hides /info": {"ceph": True, "garbles": True, "info": False},
}


@pytest.fixture
def start():
    with ExitStack() as stores:
        yield lambda **switches: stores.enter_context(serving(**switches))


def held(store, container):
    return {name: content for name, (_, content) in store.containers[container].objects.items()}


@pytest.mark.parametrize("kind", KINDS)
def test_many_objects_are_stored_and_deleted_under_their_own_names(start, kind):
    store = start(**KINDS[kind])
    swift = store.account()
    swift.put_many("plan", UPLOADS)
    assert held(store, "plan") == FILES
    assert {swift.get("plan", name).headers["x-object-meta-stamp"] for name in FILES} == {"1"}
    swift.delete_many("plan", [*FILES, "absent"])
    assert held(store, "plan") == {}


def test_a_store_is_asked_once_and_bulk_costs_one_listing(start):
    store = start()
    for _ in range(2):
        store.account().put_many("plan", UPLOADS)
    assert [request.split()[0] for request in store.requests] == ["GET", "PUT", "GET", "PUT", "GET"]


@pytest.mark.parametrize(("kind", "archives"), [("a store that garbles names in archives", 1), ("ceph", 0)])
def test_a_store_that_garbles_gets_no_more_archives(start, kind, archives):
    store = start(**KINDS[kind])
    for container in ("one", "two"):
        store.account().put_many(container, UPLOADS)
    assert sum("extract-archive" in request for request in store.requests) == archives


def test_ceph_gets_in_archives_only_plain_names_that_need_no_metadata_and_only_in_our_container(start):
    store = start(**KINDS["ceph"])
    store.account("rival").put_container("plan")
    plain = {f"dir/plain-{number}.yaml": b"p" for number in range(3)}
    optional = [Upload(name, content, {"stamp": "1"}, True) for name, content in (FILES | plain).items()]
    swift = store.account()
    swift.put_many("plan", [*optional, Upload("meta.yaml", b"m", {"stamp": "1"})])
    assert (held(store, "plan"), held(store, "plan.shop")) == ({}, FILES | plain | {"meta.yaml": b"m"})
    stamped = {
        name for name in held(store, "plan.shop") if "x-object-meta-stamp" in swift.get("plan", name).headers
    }
    assert stamped == FILES.keys() - {"a.yaml", "empty"} | {"meta.yaml"}


def test_middleware_that_goes_away_loses_nothing(start):
    store = start()
    swift = store.account()
    swift.put_container("plan")
    store.bulk = False
    swift.put_many("plan", UPLOADS)
    assert held(store, "plan") == FILES
    swift.delete_many("plan", list(FILES))
    assert held(store, "plan") == {}


def test_projects_that_share_names_each_get_their_own_container(start):
    store = start(ceph=True)
    first, second = store.account("first"), store.account("second")
    first.put_many("plan", UPLOADS)
    assert first.identity != second.identity
    assert second.container_headers("plan") is second.listing("plan") is second.get("plan", "a.yaml") is None
    with pytest.raises(ClientException):
        second.put("plan", "a.yaml", b"mine")
    second.delete_many("plan", list(FILES))
    second.remove_container("plan")

    second.put_container("plan", {"x-container-meta-mark": "mine"})
    second.put("plan", "a.yaml", b"mine")
    assert (held(store, "plan"), store.containers["plan"].headers) == (FILES, {})
    assert (second.containers(), second.reference("plan", "a.yaml")) == (
        ["plan"],
        "swift://plan.second/a.yaml",
    )

    first.remove_container("plan")
    later = store.account("second")
    later.put_container("plan")
    assert later.get("plan", "a.yaml").content == later.get("plan.second", "a.yaml").content == b"mine"


def test_two_projects_have_plans_of_one_name(start):
    store = start(ceph=True, garbles=True)
    projects = {name: Project.in_memory().using(swift=store.account(name)) for name in ("first", "second")}
    for name, project in projects.items():
        project.create("overcloud")
        project.set("overcloud", Owner=name)
    for name, project in projects.items():
        assert f"Owner: {name}" in project.export("overcloud")["plan-environment.yaml"].decode()


def test_a_name_that_cannot_be_had_is_refused(start):
    store = start(ceph=True)
    for name in ("murano.agents", "murano.agents.shop"):
        store.account("rival").put_container(name)
    with pytest.raises(ContainerUnavailable, match=r"also as murano\.agents\.shop"):
        store.account().put_many("murano.agents", UPLOADS)
    assert not any(container.objects for container in store.containers.values())


@pytest.mark.parametrize("kind", ["swift", "swift that hides /info", "ceph"])
def test_a_published_object_opens(start, kind):
    store = start(**KINDS[kind])
    urls = [store.account().publish("exports", name, b"text", 60) for name in ("odd name?#%ü", "second")]
    assert [requests.get(url, timeout=10).content for url in urls] == [b"text", b"text"]
    assert bool(store.accounts.get("shop")) == (kind == "ceph")


@pytest.mark.parametrize("kind", ["swift", "ceph"])
def test_a_listing_that_was_started_ahead_serves_once_and_only_in_its_block(start, kind):
    swift = start(**KINDS[kind]).account()
    swift.put_container("plan")
    with swift.listing_ahead("plan"):
        assert swift.listing("plan") == []
        swift.put("plan", "one", b"1")
        assert len(swift.listing("plan")) == 1
    with swift.listing_ahead("plan"):
        pass
    swift.put("plan", "two", b"2")
    assert len(swift.listing("plan")) == 2


@pytest.mark.parametrize("kind", ["swift", "ceph"])
def test_a_url_opens_after_its_key_or_its_container_has_gone(start, kind):
    store = start(**KINDS[kind])

    def published():
        url = store.account().publish("results", "answer.json", b"whole", 60)
        return requests.get(url, timeout=10).content

    assert [published(), published()] == [b"whole", b"whole"]
    for headers in (store.containers["results"].headers, *store.accounts.values()):
        headers.update({name: "replaced" for name in headers if name.endswith("temp-url-key")})
    assert published() == b"whole"
    store.account().remove_container("results")
    assert published() == b"whole"


@pytest.mark.parametrize("header", ["x-account-meta-temp-url-key", "x-account-meta-temp-url-key-2"])
def test_an_accounts_key_is_used_and_never_replaced(start, header):
    store = start(ceph=True, accounts={"shop": {header: "theirs"}})
    assert requests.get(store.account().publish("exports", "o", b"text", 60), timeout=10).content == b"text"
    assert store.accounts["shop"] == {header: "theirs"}


def test_the_operator_can_forbid_setting_an_accounts_key(start, request):
    cfg.CONF.set_override("set_account_temp_url_key", False, GROUP)
    request.addfinalizer(lambda: cfg.CONF.clear_override("set_account_temp_url_key", GROUP))
    store = start(ceph=True)
    assert store.account().publish("exports", "o", b"text", 60) == "swift://exports/o"
    assert store.accounts["shop"] == {}
    [finding] = try_store(store.account())["findings"]
    assert "set_account_temp_url_key" in finding["cure"]


def test_a_url_that_only_the_executors_endpoint_honours_is_not_handed_out(start):
    inside = start()
    outside = start(tempurl=False, containers=inside.containers)
    swift = Swift(f"{inside.url}/v1/account", f"{outside.url}/v1/account", "shop", "shop")
    assert swift.publish("exports", "o", b"text", 60) == "swift://exports/o"


def test_an_export_without_a_url_says_so_and_can_be_imported(start):
    project = Project.in_memory().using(swift=start(tempurl=False).account())
    project.create("web")
    exported = project.run("tripleo.plan.export", plan="web", link=True)
    assert exported["tempurl"] == exported["source_url"]
    assert exported["tempurl"].startswith("swift://plan-exports/web.")
    assert "no temporary URL" in exported["message"]
    assert "no temporary URL" in exported["warnings"][0]["message"]
    project.create("copy", source_url=exported["tempurl"])


@pytest.mark.parametrize(
    ("switches", "cures"),
    [({}, []), ({"ceph": True}, []), ({"bulk": False, "tempurl": False}, ["Add tempurl", "Add bulk"])],
)
def test_the_trial_names_what_is_missing_and_leaves_no_container(start, switches, cures):
    store = start(**switches)
    findings = try_store(store.account())["findings"]
    assert [" ".join(finding["cure"].split()[:2]) for finding in findings] == cures
    assert store.containers == {}
