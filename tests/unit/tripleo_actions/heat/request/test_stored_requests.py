"""A plan that an earlier release stored sends Heat what it did then, whatever is done with it."""

import json

import pytest

from tests.formats.capture_requests import PLANS, empty_project, load, request_of
from tests.formats.stored import FOLDER
from tests.support.deploying import Site

STORED = [
    pytest.param((name, stored), id=f"{path.stem}-{name}")
    for path in sorted(FOLDER.glob("requests/*.json"))
    for name, stored in json.loads(path.read_text()).items()
]


@pytest.fixture(params=STORED)
def site(request):
    name, stored = request.param
    site = Site(empty_project(), name)
    load(site.project, stored["containers"])
    site.expected = stored["request"]
    return site


def untouched(site):
    pass


def pushed(site, exact=False):
    files, inputs, values = PLANS[site.name]
    if "configuration-steps.yml" in files:
        files = {"main.yaml": files["main.yaml"]}
    inputs = {"generate_passwords": True, **inputs, "parameters": values}
    site.push(files, **inputs, remove_missing=True, exact=exact)


def pushed_exactly(site):
    pushed(site, exact=True)


def exported_and_imported(site):
    archive = site.project.source(site.project.export(site.name))
    site.run("tripleo.plan.delete")
    site.run("tripleo.plan.import", source_url=archive, generate_passwords=False)


def copied_there_and_back(site):
    site.run("tripleo.plan.copy", destination="copy", include_passwords=True)
    site.run("tripleo.plan.delete")
    site.project.run("tripleo.plan.copy", container="copy", destination=site.name, include_passwords=True)


def restored(site):
    site.run("tripleo.maintenance.backup")
    site.run("tripleo.plan.delete")
    site.run("tripleo.maintenance.restore")


def rolled_back(site):
    revision = site.run("tripleo.revisions.history")["revision"]
    site.push({"note.txt": b"A later file.\n"})
    site.run("tripleo.revisions.rollback", revision=revision)


@pytest.mark.parametrize(
    "use",
    [untouched, pushed, pushed_exactly, exported_and_imported, copied_there_and_back, restored, rolled_back],
)
def test_a_stored_plan_gives_the_request_that_it_gave(site, use):
    use(site)
    assert request_of(site.project, site.name) == site.expected
