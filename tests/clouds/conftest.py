"""These tests need a sandbox of the shape that matrix.py gives them."""

from tests.system.conftest import admin_cloud, cloud, other_cloud, plan_name, sandbox  # noqa: F401
