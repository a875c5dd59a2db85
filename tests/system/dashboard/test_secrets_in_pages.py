"""No page shows a secret or puts one into Mistral, for a member or for a reader."""

import json
import re
from importlib import resources

import pytest

from overcloud_pack.client import Plans
from tests.support.files import tarball
from tests.system.support.clients import reader_of
from tests.system.support.plans import PlanUnderTest, example

pytestmark = pytest.mark.clients

MARKER = "Zq7marker4Kx9value"
ITEMS = {"parameter": "AdminPassword", "role": "Compute", "network": "Storage", "revision|rollback": "1"}


def addresses(plan):
    """Every page of the panel. Its module needs Horizon's settings, so its source is read."""
    source = resources.files("overcloud_dashboard").joinpath("urls.py").read_text()
    of_project, of_plan = (re.findall(r'"(\w+)": \w+\.\w+,', part) for part in source.split("_OF_PLAN = "))
    assert len(of_plan) > 30
    yield from ("", f"{plan}/", *(f"_{page}/" for page in of_project))
    for page in of_plan:
        item = next((item for about, item in ITEMS.items() if re.search(about, page)), None)
        yield f"{plan}/{page}/" + (f"?item={item}" if item else "")


def contents(visitor, plan):
    found = {}
    for address in addresses(plan):
        visitor.open(address)
        found[address] = visitor.page.content()
    return found


def test_every_page_and_every_form_that_takes_a_value(sandbox, visit, user, tenant):
    files = example()
    files["plan-environment.yaml"] += f"passwords: {{NovaPassword: {MARKER}1, Licence: {MARKER}0}}\n".encode()
    declared = b"parameters:\n  Licence: {type: string, hidden: true, constraints: [length: {max: 20}]}\n"
    files["overcloud.j2.yaml"] = files["overcloud.j2.yaml"].replace(b"parameters:\n", declared, 1)
    user.open("_create/")
    user.fill(name="lab")
    user.page.check("[value=archive]")
    user.upload("archive", tarball(files))
    user.click("Create Plan")
    plan, uploads = PlanUnderTest(tenant, "lab"), "overcloud-pack.uploads"
    for name, fields in (
        ("AdminPassword", {"secret": f"{MARKER}2"}),
        ("CloudName", {"value": f"db://a:{MARKER}3@h"}),
    ):
        user.open(f"lab/set_parameter/?item={name}")
        user.fill(**fields)
        user.store()

    before = tenant.swift.get_container(uploads)[1]
    user.open("lab/set_parameter/?item=Licence")
    user.fill(secret=MARKER * 2)
    assert not user.review().count()
    assert MARKER not in user.page.content()
    assert tenant.swift.get_container(uploads)[1] == before, "A refused secret is removed."

    user.open("lab/export/")
    user.page.check("#id_include_passwords")
    user.click("Export Plan")
    with user.page.expect_download():
        user.main.get_by_role("link", name="Download lab.tar.gz").click()
    assert tenant.swift.get_container("plan-exports")[1] == []
    user.open("lab/copy/")
    user.click("Copy Plan")
    assert MARKER.encode() not in PlanUnderTest(tenant, "lab-copy").read("plan-environment.yaml")

    Plans(tenant.client)["lab"].deployments.deploy()
    pages = contents(user, "lab")
    stored = plan.listing(), plan.listing(".revisions")
    with reader_of(sandbox, tenant.project_id) as reader:
        pages |= {f"reader: {address}": text for address, text in contents(visit(reader), "lab").items()}
    assert (plan.listing(), plan.listing(".revisions")) == stored
    assert [address for address, text in pages.items() if MARKER in text] == []
    executions = [
        tenant.mistral.executions.get(listed.id).to_dict() for listed in tenant.mistral.executions.list()
    ]
    assert not re.search(f"{MARKER}|temp_url_sig", json.dumps(executions))
