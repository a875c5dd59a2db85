"""Creating, updating, copying, exporting, importing and deleting plans."""

import json
import subprocess

import pytest
import yaml

from tests.system.support.plans import (
    DEPLOYMENT,
    ENVIRONMENTS,
    EXAMPLES,
    PARAMETERS,
    PLANS,
    REVISIONS,
    PlanUnderTest,
    containers,
    download,
    example,
    single_template,
    source,
    tarball,
)

pytestmark = pytest.mark.slow

CREATE = f"{PLANS}.create_deployment_plan"
UPDATE = f"{PLANS}.update_deployment_plan"
IMPORT = f"{PLANS}.import_deployment_plan"
DELETE = f"{PLANS}.delete_deployment_plan"
ODD_FILES = {
    "files/binary.bin": bytes(range(256)),
    "files/empty": b"",
    "files/with space & 100% ?#.txt": b"odd",
    "files/ünïcödé ✓": b"\r\n",
    "files/line\nbreak": b"<% 1 + 1 %> {{ 2 }}",
    "files/" + "long" * 60: b"long",
}


@pytest.fixture
def plan(cloud):
    return PlanUnderTest(cloud)


@pytest.mark.smoke
def test_create_generates_templates_and_passwords_and_leaves_the_users_files_alone(plan, cloud):
    output = plan.run(CREATE, source_url=source(cloud, example()))
    assert (output["status"], output["message"], output["revision"]) == ("SUCCESS", "Plan created.", 1)
    assert {"overcloud.yaml", "nodes/compute-node.yaml", "network/storage.yaml"} <= plan.listing().keys()
    settings = plan.data()
    assert (settings["name"], len(settings["passwords"]["AdminPassword"])) == (plan.name, 25)
    assert settings["passwords"]["AdminPassword"] not in json.dumps(output)
    for path, content in example().items():
        assert path == "plan-environment.yaml" or plan.read(path) == content
    assert plan.name in cloud.run(f"{PLANS}.list_plans")["plan_list"]


def test_create_from_the_default_templates(plan):
    plan.run(CREATE, use_default_templates=True, generate_passwords=False)
    assert "overcloud.yaml" in plan.listing()
    assert "passwords" not in plan.data()


def test_create_from_a_web_tarball_strips_its_top_folder(plan, web):
    (web.root / "top.tar.gz").write_bytes(tarball({f"top/{path}": item for path, item in example().items()}))
    plan.run(CREATE, source_url=f"{web.url}/top.tar.gz")
    assert plan.read("roles_data.yaml") == example()["roles_data.yaml"]


@pytest.mark.smoke
def test_create_from_a_git_ref(plan, web):
    folder = web.root / "repository"
    folder.mkdir()

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)

    git("init")
    for tag in ("first", "second"):
        (folder / "overcloud.yaml").write_bytes(single_template(description=tag)["overcloud.yaml"])
        git("add", ".")
        git("commit", "-m", tag)
        git("tag", tag)
    git("update-server-info")
    plan.run(CREATE, source_url=f"{web.url}/repository/.git@first")
    assert plan.data("overcloud.yaml")["description"] == "first"
    assert plan.listing().keys() == {"overcloud.yaml", "plan-environment.yaml"}


def test_create_in_a_filled_container_and_again_keeps_the_passwords(plan, cloud):
    cloud.swift.put_container(plan.name)
    for path, content in example().items():
        plan.write(path, content)
    assert plan.name not in cloud.action("tripleo.plan.list")
    plan.run(CREATE)
    passwords = plan.data()["passwords"]
    assert plan.run(CREATE)["changed"] is False
    assert plan.data()["passwords"] == passwords
    assert plan.name in cloud.action("tripleo.plan.list")


def _broken(path, content):
    return {**example(), path: content}


@pytest.mark.parametrize(
    ("files", "code", "cause"),
    [
        (b"not an archive", "InvalidArchive", "archive"),
        (tarball(example())[:700], "InvalidArchive", "archive"),
        ({"ok": b"", "../escape": b""}, "InvalidArchive", "../escape"),
        (_broken("roles_data.yaml", b"- name: A\n  tags: [primary\n"), "InvalidPlan", "roles_data.yaml:3"),
        (_broken("roles_data.yaml", b"- CountDefault: 1\n"), "InvalidPlan", "name"),
        (_broken("plan-environment.yaml", b"a: b: c"), "InvalidFile", "plan-environment.yaml:1"),
        (_broken("plan-environment.yaml", b"environments: [{path: no.yaml}]"), "InvalidPlan", "no.yaml"),
        (_broken("bad.j2.yaml", b"a: 1\nb: {{ 1 +* }}\n"), "TemplateError", "bad.j2.yaml:2"),
        (_broken("bad.j2.yaml", b"{{ ''.__class__.__mro__ }}"), "TemplateError", "bad.j2.yaml:1"),
        (single_template({"a": {"type": "../../outside.yaml"}}), "InvalidPlan", "outside the plan"),
        (single_template({"a": {"type": "No::Such::Type"}}), "StackRejected", "No::Such::Type"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_source_is_named_and_leaves_nothing(plan, cloud, files, code, cause):
    error = plan.fail(CREATE, source_url=source(cloud, files))
    assert (error["code"], error["retryable"]) == (code, False)
    assert cause in error["message"]
    assert containers(cloud, plan.name) == []


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("file:///nonexistent/plan.tar.gz", "SourceForbidden"),
        ("{web}/absent.tar.gz", "SourceUnreachable"),
        ("{web_by_address}/absent.tar.gz", "SourceForbidden"),
        ("swift://test.sources/absent", "SourceUnreachable"),
    ],
)
def test_a_forbidden_or_unreachable_source_leaves_nothing(plan, cloud, web, url, code):
    url = url.format(web=web.url, web_by_address=web.url.replace("localhost", "127.0.0.1"))
    assert plan.fail(CREATE, source_url=url)["code"] == code
    assert containers(cloud, plan.name) == []


@pytest.mark.parametrize("name", ["my_plan", "plan\n", "a.b", "a/b", "", "<% 1 %>", "plan-exports"])
def test_a_bad_name_is_refused(cloud, name):
    error = cloud.fail(CREATE, container=name, use_default_templates=True)
    assert (error["code"], error["problems"][0]["field"]) == ("InvalidInput", "container")


def test_a_taken_name_is_refused(plan, cloud):
    plan.create(single_template())
    assert plan.refuse(CREATE, use_default_templates=True)["code"] == "PlanExists"
    assert plan.refuse(IMPORT, source_url=source(cloud, example()))["code"] == "PlanExists"
    assert cloud.action_error("tripleo.plan.create_container", container=plan.name)["code"] == "PlanExists"


def test_create_without_a_source_needs_files(plan, cloud):
    assert plan.fail(CREATE)["code"] == "PlanNotFound"
    assert cloud.action("tripleo.plan.create_container", container=plan.name) is None
    assert "is empty" in plan.fail(CREATE)["message"]


def test_update_renders_again_and_keeps_settings_and_passwords(plan, cloud):
    plan.create().set(CloudName="kept.example.org")
    passwords = plan.data()["passwords"]
    files = example()
    files["roles_data.yaml"] = files["roles/Controller.yaml"] + files["roles/BlockStorage.yaml"]
    other = files["plan-environment.yaml"] + b"passwords: {AdminPassword: from-the-source}\n"
    refused = plan.refuse(UPDATE, source_url=source(cloud, files | {"plan-environment.yaml": other}))
    assert refused["problems"][0]["field"] == "passwords.AdminPassword"
    del files["environments/large.yaml"]
    assert plan.run(UPDATE, source_url=source(cloud, files))["diff"]["roles"] == {
        "added": ["BlockStorage"],
        "removed": ["Compute"],
    }
    assert {"nodes/blockstorage-node.yaml", "environments/large.yaml"} <= plan.listing().keys()
    assert "nodes/compute-node.yaml" not in plan.listing()
    assert plan.data()["parameter_defaults"]["CloudName"] == "kept.example.org"
    assert plan.data()["passwords"] == passwords

    plan.run(UPDATE, source_url=source(cloud, files), remove_missing=True, keep_settings=False)
    assert "environments/large.yaml" not in plan.listing()
    assert "CloudName" not in plan.data()["parameter_defaults"]
    plan.run(UPDATE, plan_environment={"environments": [{"path": "overcloud-resource-registry.yaml"}]})
    assert plan.data().keys() == {"name", "environments", "passwords", "plan_rules", "last_push"}
    assert plan.data()["passwords"] == passwords


def test_a_failed_update_changes_nothing(plan, cloud):
    plan.create()
    url = source(cloud, {"new.yaml": b"", "overcloud.j2.yaml": b"{% for %}"})
    assert plan.refuse(UPDATE, source_url=url)["problems"][0]["file"] == "overcloud.j2.yaml"


def test_emptying_the_container_and_uploading_again_keeps_history_and_passwords(plan, cloud):
    passwords = plan.create().data()["passwords"]
    for path in plan.listing():
        cloud.swift.delete_object(plan.name, path)
    for path, content in example().items():
        plan.write(path, content)
    plan.run(UPDATE)
    assert plan.data()["passwords"] == passwords
    assert "overcloud.yaml" in plan.listing()
    assert [entry["revision"] for entry in plan.history()] == [3, 2, 1]


@pytest.mark.parametrize("layout", ["plain", "compact"])
@pytest.mark.smoke
def test_export_then_import_gives_equal_bytes(plan, cloud, layout):
    plan.create({**example(), **ODD_FILES}, layout=layout).set(CloudName="edited.example.org")
    output = cloud.run(f"{PLANS}.export_deployment_plan", plan=plan.name, link=True)
    exported = download(output["tempurl"])
    assert ODD_FILES.items() <= exported.items()
    assert b"AdminPassword" in exported["plan-environment.yaml"]
    imported = PlanUnderTest(cloud)
    imported.run(IMPORT, source_url=output["tempurl"])
    assert {path: imported.read(path) for path in imported.listing()} == exported
    imported.run(f"{PLANS}.delete_roles", role_names=["Compute"])
    assert "nodes/compute-node.yaml" not in imported.listing()


def test_an_export_without_passwords_holds_none_and_imports_with_new_ones(plan, cloud):
    files = example()
    files["environments/small.yaml"] += b"  DbPassword: marker-in-a-file\n"
    files["plan-environment.yaml"] = files["plan-environment.yaml"].replace(
        b"environments:\n", b"environments:\n  - path: environments/small.yaml\n"
    )
    plan.create(files).set(AdminPassword="marker-typed", ComputeParameters={"NovaPassword": "marker-nested"})
    output = cloud.run(f"{PLANS}.export_deployment_plan", plan=plan.name, include_passwords=False)
    plan.export()
    everything = b"".join(download(output["tempurl"]).values())
    assert b"marker" not in everything
    assert plan.data()["passwords"]["NovaPassword"].encode() not in everything
    imported = PlanUnderTest(cloud)
    imported.run(IMPORT, source_url=output["source_url"])
    assert imported.data()["passwords"]["NovaPassword"] != plan.data()["passwords"]["NovaPassword"]
    assert imported.data("environments/small.yaml") == yaml.safe_load(example()["environments/small.yaml"])


def test_an_object_with_an_impossible_name_is_reported_and_not_exported(plan, cloud):
    plan.create(single_template()).write("/etc/escape", b"x")
    output = cloud.run(f"{PLANS}.export_deployment_plan", plan=plan.name, link=True)
    assert output["warnings"][0]["file"] == "/etc/escape"
    assert download(output["tempurl"]).keys() == {"overcloud.yaml", "plan-environment.yaml"}


def test_copy_takes_a_revision_and_stands_alone(plan, cloud):
    plan.create().set(TimeZone="CET")
    copy, fresh = PlanUnderTest(cloud), PlanUnderTest(cloud)
    plan.run(f"{PLANS}.copy_deployment_plan", destination=copy.name, revision=1, include_passwords=True)
    plan.run(f"{PLANS}.copy_deployment_plan", destination=fresh.name)
    assert plan.fail(f"{PLANS}.copy_deployment_plan", destination=copy.name)["code"] == "PlanExists"
    passwords = plan.data()["passwords"]
    plan.run(DELETE)
    assert copy.data()["name"] == copy.name
    assert (copy.data()["parameter_defaults"]["TimeZone"], copy.data()["passwords"]) == ("UTC", passwords)
    assert fresh.data()["passwords"]["AdminPassword"] != passwords["AdminPassword"]
    assert copy.export().keys() == fresh.export().keys()


def test_the_layout_switches_either_way_and_workflows_work_on_both(plan):
    whole = plan.create().export()
    plan.run(UPDATE, layout="compact")
    meta = {"plan-environment.yaml", "roles_data.yaml", "network_data.yaml", "capabilities-map.yaml"}
    assert (plan.listing().keys(), plan.export()) == (meta, whole)
    plan.run(f"{PLANS}.select_roles", role_names=["BlockStorage"], replace_all=False)
    plan.run(f"{PARAMETERS}.update", parameters={"BlockStorageCount": 2})
    assert plan.listing().keys() == meta
    plan.run(UPDATE, layout="plain")
    assert plan.listing().keys() == {*whole, "nodes/blockstorage-node.yaml"}


@pytest.mark.smoke
def test_delete_removes_exports_but_no_other_plan_and_no_container_of_the_users(plan, cloud):
    plan.create(single_template()).export()
    neighbour = PlanUnderTest(cloud, f"{plan.name}-messages").create(single_template())
    cloud.swift.put_container(f"{plan.name}-swift-rings")
    cloud.swift.put_object(f"{plan.name}-swift-rings", "rings", b"")
    rings = f"{plan.name}-swift-rings"
    assert rings in plan.run(DELETE)["message"]
    assert containers(cloud, plan.name) == [neighbour.name, f"{neighbour.name}.revisions", rings]
    assert cloud.swift.get_container("plan-exports", prefix=plan.name)[1] == []
    assert plan.fail(DELETE)["code"] == "PlanNotFound"
    assert cloud.action("tripleo.plan.delete", container=plan.name) is None


def test_delete_refuses_a_container_that_is_no_plan(plan, cloud):
    cloud.swift.put_container(plan.name)
    plan.write("precious", b"data")
    assert "is not a plan" in plan.fail(DELETE)["message"]
    assert cloud.action_error("tripleo.plan.delete", container=plan.name)["code"] == "PlanNotFound"
    assert plan.read("precious") == b"data"


@pytest.mark.smoke
def test_every_workflow_on_a_missing_plan_fails_and_says_so(plan, cloud):
    given = {
        "container": plan.name,
        "plan": plan.name,
        "revision": 1,
        "parameters": {},
        "destination": "copy",
    }
    given |= {"roles": [], "networks": [], "role": "A", "role_names": ["A"], "network_names": ["A"]}
    given |= {"source": f"{plan.name}-source", "source_url": source(cloud, example())}
    given |= {"action": "tripleo.role.list", "rules": "heat"}
    makes_one = ("create_deployment_plan", "import_deployment_plan", "adopt_stack", "list_plans")
    started = []
    for book in (PLANS, PARAMETERS, ENVIRONMENTS, REVISIONS, DEPLOYMENT):
        workflows = yaml.safe_load((EXAMPLES.parent / f"workbooks/{book}.yaml").read_text())["workflows"]
        for name in workflows.keys() - {*makes_one}:
            inputs = workflows[name]["input"]
            names = [other_input for other_input in inputs if isinstance(other_input, str)]
            names += [key for key in ("container", "plan") if {key: "overcloud"} in inputs]
            more = {
                "read": {"inputs": {"container": plan.name}},
                "set_secrets": {"unset": ["A"]},
                "set_policy": {"approval": "anyone"},
                "rollback": {"revision": 1},
                "scale": {"count": 1},
            }.get(name, {})
            started.append(cloud.start(f"{book}.{name}", **{key: given[key] for key in names}, **more))
    ended = [cloud.wait(item) for item in started]
    assert [item.workflow for item in ended if item.output["message"][:4] != "Plan"] == []
    assert {(item.state, item.output["error"]["code"]) for item in ended} == {("ERROR", "PlanNotFound")}
    assert containers(cloud, plan.name) == []


def test_a_dry_run_of_create_stores_nothing(plan, cloud):
    output = plan.run(CREATE, use_default_templates=True, dry_run=True)
    assert output["diff"]["roles"]["added"] == ["Controller", "Compute"]
    assert containers(cloud, plan.name) == []
