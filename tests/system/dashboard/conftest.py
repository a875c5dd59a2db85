"""Each module has a new project, and a browser in which its member is logged in."""

import pytest

from tests.system.support.browser import Visitor, chromium
from tests.system.support.clients import Tenant
from tests.system.support.plans import PlanUnderTest


@pytest.fixture(scope="session")
def horizon_url(sandbox):
    former = sandbox.shape
    sandbox.up(former.changed(extras=former.extras | {"ui"}))
    yield sandbox.url("horizon")
    sandbox.up(former)


@pytest.fixture(scope="module")
def visit(horizon_url):
    """Opens a window for a user."""
    with chromium() as browser:
        yield lambda user, **options: Visitor(browser, horizon_url, user, **options)


@pytest.fixture(scope="module")
def tenant(sandbox):
    with Tenant(sandbox) as tenant:
        yield tenant


@pytest.fixture(scope="module")
def user(visit, tenant):
    return visit(tenant)


@pytest.fixture
def plan(tenant):
    return PlanUnderTest(tenant).create(layout="compact")
