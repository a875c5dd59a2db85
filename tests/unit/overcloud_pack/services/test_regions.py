"""A catalog with a Mistral in each of several regions."""

from types import SimpleNamespace

import pytest
from keystoneauth1 import access, exceptions
from oslo_config import cfg

from overcloud_pack.config import GROUP
from overcloud_pack.errors import Misconfigured
from overcloud_pack.services.cloud import Cloud

RUNNING = SimpleNamespace(json=lambda: {"state": "RUNNING"})
MISSING, DOWN = exceptions.NotFound(), exceptions.ConnectFailure()


def cloud_with(**replies):
    def request(url, method):
        reply = replies[url.split("/")[2].removesuffix(".invalid")]
        if isinstance(reply, Exception):
            raise reply
        return reply

    endpoints = [{"interface": "public", "region_id": at, "url": f"http://{at}.invalid"} for at in replies]
    catalog = [{"type": "workflowv2", "endpoints": endpoints}]
    token = {"project": {"id": "shop"}, "user": {"name": "ann"}, "catalog": catalog}
    cloud = Cloud(access.create(body={"token": token}))
    cloud.session = SimpleNamespace(request=request)
    return cloud


@pytest.fixture
def region_is():
    yield lambda name: cfg.CONF.set_override("region_name", name, GROUP)
    cfg.CONF.clear_override("region_name", GROUP)


@pytest.mark.parametrize("first", [MISSING, DOWN])
def test_an_execution_is_found_in_whichever_region_has_it(first):
    assert cloud_with(east=first, west=RUNNING).mistral.is_running("id")


def test_it_is_gone_only_if_every_region_says_so():
    assert not cloud_with(east=MISSING, west=MISSING).mistral.is_running("id")
    with pytest.raises(exceptions.ConnectFailure):
        cloud_with(east=MISSING, west=DOWN).mistral.is_running("id")


def test_only_the_region_that_the_operator_names_is_asked(region_is):
    region_is("west")
    assert not cloud_with(east=DOWN, west=MISSING).mistral.is_running("id")
    with pytest.raises(Misconfigured, match="no workflowv2 endpoint in region west"):
        cloud_with(east=RUNNING).endpoint("workflowv2")
