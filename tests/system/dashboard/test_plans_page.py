"""The list of plans, and the rules that hold on every page."""

import io
import re
import subprocess
import tarfile
import zipfile

import pytest
import yaml
from playwright.sync_api import expect

from overcloud_pack.client import Plans
from tests.support.commands import write
from tests.system.support.browser import colleague_of
from tests.system.support.clients import Tenant
from tests.system.support.plans import (
    PARAMETERS,
    PLANS,
    PlanUnderTest,
    containers,
    example,
    single_template,
    tarball,
)

pytestmark = pytest.mark.clients

TABS = (
    "",
    "roles/",
    "networks/",
    "environments/",
    "parameters/",
    "servers/",
    "history/",
    "deploy/",
    "schedules/",
)
FORMS = ("delete/", "undeploy/", "preview/", "back_up/", "rollback/?item=1", "remove_role/?item=Compute")


@pytest.mark.smoke
def test_create_export_copy_and_delete(user, tenant):
    user.open()
    assert "Choose Create Plan" in user.text()
    user.shoot("empty")
    user.click("Create Plan")
    user.fill(name="my lab")
    user.click("Create Plan")
    assert "letters, digits and hyphens" in user.problem("name")
    assert user.page.input_value("#id_name") == "my lab"
    user.shoot("create")
    user.fill(name="lab")
    user.page.check("[value=default]")
    user.click("Create Plan")
    assert user.page.url.endswith("/project/plans/lab/")

    user.click("Export")
    user.click("Export Plan")
    with user.page.expect_download() as download:
        user.main.get_by_role("link", name="Download lab.tar.gz").click()
    exported = download.value.path().read_bytes()
    with tarfile.open(fileobj=io.BytesIO(exported)) as tar:
        assert b"AdminPassword" not in tar.extractfile("./plan-environment.yaml").read()

    user.open("_create/")
    user.fill(name="lab")
    user.page.check("[value=archive]")
    user.upload("archive", exported)
    user.click("Create Plan")
    assert "exists" in user.problem("name")
    user.fill(name="imported")
    user.click("Create Plan")
    assert user.page.url.endswith("/imported/"), "The archive need not be chosen again."

    user.open()
    user.act("lab", "Copy")
    user.click("Copy Plan")
    user.open()
    user.act("lab", "Delete")
    user.fill(confirmation="yes")
    user.click("Delete Plan")
    assert "Type lab" in user.problem("confirmation")
    user.fill(confirmation="lab")
    user.click("Delete Plan")
    assert tenant.run(f"{PLANS}.list_plans")["plans"] == ["imported", "lab-copy"]
    user.open("?search=COPY")
    assert (user.row("lab-copy").count(), user.row("imported").count()) == (1, 0)


def test_a_bad_source_is_named_beside_its_field(user, tenant, web):
    user.open("_create/")
    user.fill(name="fetched")
    user.page.check("[value=archive]")
    user.upload("archive", b"no archive")
    user.click("Create Plan")
    assert user.problem("archive")
    user.page.check("[value=url]")
    user.fill(source_url=f"{web.url}/absent.tar.gz")
    user.click("Create Plan")
    assert "404" in user.problem("source_url")
    assert containers(tenant, "fetched") == []

    (web.root / "absent.tar.gz").write_bytes(tarball(example()))
    user.click("Create Plan")
    user.click("Update Files")
    user.page.check("[value=archive]")
    user.upload("archive", tarball({**example(), "files/motd.txt": b"Welcome\n"}))
    user.store("files/motd.txt")
    assert PlanUnderTest(tenant, "fetched").export()["files/motd.txt"] == b"Welcome\n"


def test_a_plan_is_made_from_the_last_file_that_was_chosen(user, tenant):
    def list_uploads():
        return tenant.swift.get_container("overcloud-pack.uploads")[1]

    user.open("_create/")
    user.fill(name="last")
    user.upload("archive", b"no archive", "first.tar.gz")
    user.click("Create Plan")
    before = len(list_uploads())
    user.fill(name="no good")
    user.upload("archive", single_template(description="second")["overcloud.yaml"], "second.yaml")
    user.click("Create Plan")
    assert "second.yaml" in user.main.locator(".plans-sent").inner_text()
    user.fill(name="last")
    user.click("Create Plan")
    assert b"second" in PlanUnderTest(tenant, "last").export()["main.yaml"]
    assert len(list_uploads()) == before - 1


def test_a_zip_with_two_templates_becomes_a_plain_plan(user, tenant):
    template = single_template(parameters={"Size": {"type": "number"}})["overcloud.yaml"]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in {
            "a.yaml": template,
            "b.yaml": template,
            "big.yaml": "parameters: {Size: 9}",
        }.items():
            archive.writestr(name, text)
    user.open("_create/")
    user.fill(name="zipped")
    user.upload("archive", content.getvalue(), "site.zip")
    user.click("Create Plan")
    assert "could be a.yaml, b.yaml. Choose one with “Root template”" in user.text()
    user.fill(template="b.yaml", environments="big.yaml")
    user.click("Create Plan")
    settings = yaml.safe_load(PlanUnderTest(tenant, "zipped").export()["plan-environment.yaml"])
    assert (settings["template"], settings["environments"]) == ("b.yaml", [{"path": "big.yaml"}])
    for tab in ("", "environments/", "parameters/", "servers/", "history/", "deploy/", "schedules/"):
        user.open(f"zipped/{tab}")
        assert not re.search("(?i)role|network|tripleo", user.text()), tab


def test_a_plan_from_git(user, tenant, web):
    folder = write(web.root / "site", {"main.yaml": single_template()["overcloud.yaml"].decode()})
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ("init", "add .", "commit -m first", "tag v1", "update-server-info"):
        subprocess.run(["git", *identity, *words.split()], cwd=folder, check=True, capture_output=True)
    user.open("_create/")
    user.page.check("[value=url]")
    user.fill(name="cloned", source_url=f"{web.url}/site/.git@v2")
    user.click("Create Plan")
    assert "v2" in user.problem("source_url")
    user.fill(source_url=f"{web.url}/site/.git@v1")
    user.click("Create Plan")
    assert "main.yaml" in PlanUnderTest(tenant, "cloned").export()


def test_a_copy_names_the_secrets_that_it_lacks(user, tenant):
    declared = {"Licence": {"type": "string", "hidden": True, "default": "trial"}}
    plan = PlanUnderTest(tenant).create(single_template(parameters=declared))
    Plans(tenant.client)[plan.name].set_secrets({"Licence": "paid for in full 42"})
    user.open(f"{plan.name}/copy/")
    user.click("Copy Plan")
    assert "Licence" in user.page.locator(".messages").inner_text()
    user.preview(f"{plan.name}-copy")
    assert "Licence" in user.main.locator(".alert-danger").inner_text()
    assert "set_secrets" not in user.text()


def test_a_plan_whose_files_were_deleted_is_repaired(user, tenant):
    plan = PlanUnderTest(tenant).create(single_template())
    files = plan.export()
    for name in plan.listing():
        tenant.swift.delete_object(plan.name, name)
    tenant.swift.delete_container(plan.name)
    user.open(f"{plan.name}/")
    user.click("Repair")
    user.submit("Repair")
    assert plan.export() == files


def test_reading_changes_nothing_and_leaves_no_rows(user, tenant, plan):
    def traces():
        rows = [*tenant.mistral.executions.list(), *tenant.mistral.action_executions.list()]
        return {row.id for row in rows}, plan.listing(), plan.listing(".revisions")

    before = traces()
    for path in ("", *(f"{plan.name}/{page}" for page in (*TABS, *FORMS, "stack/", "progress/"))):
        assert user.open(path).status == 200, path
    assert traces() == before


def test_another_projects_plan_is_not_found(visit, sandbox, plan):
    with Tenant(sandbox) as other:
        stranger = visit(other)
        assert plan.name not in stranger.text()
        for page in (*TABS, *FORMS):
            assert stranger.open(f"{plan.name}/{page}").status == 404, page
            assert "does not exist" in stranger.text()
        stranger.shoot("not-found")


def test_an_ended_login_gets_a_sentence(visit, tenant):
    with colleague_of(tenant) as colleague:
        # Mistral remembers a token for some minutes, so it must not see this one while it is good.
        window = visit(colleague, first_page="/project/api_access/")
        tenant.keystone.patch(f"/users/{colleague.id}", json={"user": {"enabled": False}})
        window.open()
        expect(window.main).to_contain_text("Your login has expired.", timeout=1)
        window.shoot("expired")
        window.main.get_by_role("button", name="Log in again").click()
        expect(window.page.locator("#loginBtn")).to_be_visible()


def test_text_stays_text_and_is_stored_as_it_was_typed(user, tenant, plan):
    text = "<img src=x onerror=\"document.title='ran'\"> {$ 6*7 $} {{ 6*7 }} <% 6*7 %> awk '{$1=\"\"}'"
    plan.run(f"{PARAMETERS}.update", parameters={"CloudName": text}, reason=text)
    plan.run(f"{PLANS}.update_roles", roles=[{"name": "Odd", "description": text}], reason=text)
    for path in ("roles/", "parameters/?search=CloudName", "history/", "revision/?item=2"):
        user.open(f"{plan.name}/{path}")
        assert text in user.text(), path
        assert user.main.locator("img").count() == 0
    user.open(f"{plan.name}/set_parameter/?item=CloudName")
    assert user.page.input_value("#id_value") == text
    assert "Nothing would change" in user.review().inner_text()


def test_a_change_by_keyboard_alone(user, plan):
    def tab_to(text):
        for _ in range(80):
            user.page.keyboard.press("Tab")
            if (
                user.page.evaluate("document.activeElement.innerText.trim() || document.activeElement.id")
                == text
            ):
                return
        raise AssertionError(f"The keyboard does not reach {text}.")

    def enter():
        with user.page.expect_navigation():
            user.page.keyboard.press("Enter")

    user.open(f"{plan.name}/")
    for text in ("Roles", "Set Count"):
        tab_to(text)
        enter()
    tab_to("id_count")
    user.page.keyboard.type("3")
    enter()
    expect(user.main.get_by_role("button", name="Store Change").first).to_be_focused()
    enter()
    expect(user.row("Controller").locator("td").nth(1)).to_have_text("3")
