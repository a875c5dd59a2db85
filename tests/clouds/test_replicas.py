"""Three replicas and no replicator, so that a container server stays behind once it has missed a write."""

import pytest

from tests.support.files import example
from tests.support.project import Project
from tests.system.support.faults import stopped


@pytest.mark.parametrize("server", ["swift-container-1", "swift-container-2", "swift-container-3"])
def test_a_container_server_that_missed_changes_misleads_nobody(sandbox, plan_name, server):
    project = Project.on_services(sandbox.session())
    project.create(plan_name, example() | {"goes.txt": b"old"})
    with stopped(sandbox, server):
        url = project.source(example() | {f"new-{number}.txt": b"new" for number in range(4)})
        inputs = {"source_url": url, "remove_missing": True, "validate_stack": False}
        project.run("tripleo.plan.update", container=plan_name, **inputs)
        assert project.set(plan_name, Zone="east")["revision"] == 3
        expected = project.export(plan_name)
    assert "new-3.txt" in expected and "goes.txt" not in expected
    # Each read may meet another replica.
    for _ in range(6):
        assert project.export(plan_name) == expected
    for revision in range(4, 10):
        assert project.set(plan_name, Round=revision)["revision"] == revision
    project.run("tripleo.plan.delete", container=plan_name)
    assert project.create(plan_name)["revision"] == 1
    assert "new-3.txt" not in project.export(plan_name)
