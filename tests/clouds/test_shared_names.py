"""Ceph as it comes, where all projects share one set of container names."""

import pytest

from overcloud_pack.client import transfer
from tests.support.project import Project
from tests.system.support.plans import PLANS, single_template, tarball


@pytest.fixture(autouse=True)
def shared_names(sandbox):
    assert sandbox.shape.store == "ceph-stock"


def test_two_projects_push_and_export_plans_of_one_name(cloud, other_cloud, plan_name):
    for item in (cloud, other_cloud):
        files = single_template() | {"owner.txt": item.project_id.encode()}
        with transfer.uploaded(item.client, tarball(files)) as url:
            item.run(f"{PLANS}.create_deployment_plan", container=plan_name, source_url=url)
    for item in (cloud, other_cloud):
        exported = item.run(f"{PLANS}.export_deployment_plan", plan=plan_name, link=True)
        project = Project.on_services(item.session)
        assert project.download(exported["tempurl"]) == transfer.download(item.client, exported["source_url"])
        assert project.export(plan_name)["owner.txt"] == item.project_id.encode()
        item.run(f"{PLANS}.delete_deployment_plan", container=plan_name)


def test_nothing_is_written_to_a_container_that_another_project_has_opened(cloud, other_cloud, plan_name):
    bait, everyone = f"{plan_name}.revisions", f"{cloud.project_id}:*,.r:*,.rlistings"
    acl = {"X-Container-Read": everyone, "X-Container-Write": cloud.project_id}
    other_cloud.swift.put_container(bait, headers=acl)
    cloud.swift.put_object(bait, "theirs", b"")
    project = Project.on_services(cloud.session)
    project.create(plan_name)
    assert project.set(plan_name, Zone="east")["revision"] == 2
    project.run("tripleo.plan.delete", container=plan_name)
    assert [entry["name"] for entry in other_cloud.swift.get_container(bait)[1]] == ["theirs"]


def test_a_container_of_our_own_keeps_its_acl(cloud, plan_name):
    cloud.swift.put_container(plan_name, headers={"X-Container-Read": ".r:*"})
    swift = Project.on_services(cloud.session).swift
    swift.put_container(plan_name, {"X-Container-Meta-Mark": "set"})
    headers = swift.container_headers(plan_name)
    assert (headers["x-container-read"], headers["x-container-meta-mark"]) == (".r:*", "set")
