import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.system.cloud")

# The same examples on every run, and no failure for being slow on a busy machine.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
