"""What must hold on every object store."""

from tests.support.files import example
from tests.support.project import Project

ODD_FILES = {
    f"{'deep/' * 30}notes.txt": b"long",
    "não é ascii/名前.txt": b"foreign",
    "a+b %41?#.txt": b"marks",
}


def test_a_plan_keeps_its_files_names_and_its_export_opens(sandbox, plan_name):
    project = Project.on_services(sandbox.session())
    project.create(plan_name, example() | ODD_FILES)
    assert project.objects(plan_name).items() >= ODD_FILES.items()
    assert project.set(plan_name, Zone="east")["revision"] == 2, "The upload was taken for a direct edit."
    assert project.export(plan_name) == project.objects(plan_name)
    project.run("tripleo.plan.delete", container=plan_name)
    assert not [name for name in project.swift.containers() if name.startswith(plan_name)]


def test_a_plan_may_have_a_very_short_or_a_very_long_name(sandbox, plan_name):
    project = Project.on_services(sandbox.session())
    for name in ("q", plan_name.ljust(200, "x")):
        project.create(name)
        assert name in project.run("tripleo.plan.list")
        project.run("tripleo.plan.delete", container=name)
