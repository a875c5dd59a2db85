import pytest

from tests.system.conftest import sandbox  # noqa: F401


@pytest.fixture
def reshape(sandbox):  # noqa: F811
    former = sandbox.shape
    yield lambda **parts: sandbox.up(former.changed(**parts))
    sandbox.up(former)
