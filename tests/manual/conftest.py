from tests.compute.conftest import compute_sandbox, sandbox, tenant  # noqa: F401
