import pytest

# It loads eventlet. A thread that is the first to do so can never be joined.
import tooz.coordination  # noqa: F401
from hypothesis import settings

pytest.register_assert_rewrite("tests.system.support.cloud", "tests.support")

# The same examples on every run, and no failure for being slow on a busy machine.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Side by side, a file's tests stay on one worker and share fixtures, unless they name a group."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def _own_lock_folder(tmp_path_factory):
    """The default folder may belong to another user of the machine."""
    from oslo_config import cfg

    from overcloud_pack import config

    cfg.CONF.set_default("lock_url", tmp_path_factory.mktemp("locks").as_uri(), config.GROUP)


@pytest.fixture
def memory():
    """A project in memory, on which actions run in milliseconds."""
    from tests.support.project import Project

    return Project.in_memory()


@pytest.fixture
def clock():
    from tests.support.clock import injected_clock

    with injected_clock() as clock:
        yield clock
