"""These tests add the compute services to the sandbox, and each works in a project of its own."""

from pathlib import Path

import pytest
import yaml

from tests.compute.tenant import ComputeTenant
from tests.system.conftest import sandbox  # noqa: F401
from tests.system.support.agents import new_server  # noqa: F401


@pytest.fixture(scope="session")
def compute_sandbox(sandbox):  # noqa: F811
    former = sandbox.shape
    sandbox.up(former.changed(extras=former.extras | {"compute"}))
    yield sandbox
    sandbox.up(former)


@pytest.fixture
def tenant(compute_sandbox):
    with ComputeTenant(compute_sandbox) as tenant:
        yield tenant


@pytest.fixture
def deployed(tenant):
    """Deploys a template of inputs/, with these keys in its plan-environment.yaml."""

    def deployed(name, **settings):
        template = Path(__file__).with_name("inputs") / f"{name}.yaml"
        environment = yaml.safe_dump({"template": "main.yaml", **settings}).encode()
        return tenant.deploy_new({"main.yaml": template.read_bytes(), "plan-environment.yaml": environment})

    return deployed
