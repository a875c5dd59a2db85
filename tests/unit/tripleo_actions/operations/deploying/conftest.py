import pytest

from tests.support.deploying import Site
from tests.support.heat import MemoryHeat
from tests.support.project import Project


@pytest.fixture
def heat():
    return MemoryHeat()


@pytest.fixture
def site(heat):
    """A plan that is not deployed yet."""
    return Site(Project.in_memory(heat)).create()


@pytest.fixture
def live(site):
    """The same, deployed."""
    assert site.deploy().error is None
    return site
