"""Which cloud a command logs in to, and with what password. Nothing here connects."""

import os

import click
import openstack.config.loader
import pytest
import yaml

from overcloud_pack.cli import login, main

LOGIN = {
    "auth_url": "https://keystone.invalid/v3",
    "username": "ann",
    "project_name": "shop",
    "domain_id": "default",
}


@pytest.fixture
def clouds_file(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("OS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(openstack.config.loader, "CONFIG_FILES", [str(tmp_path / "clouds.yaml")])
    monkeypatch.setattr(openstack.config.loader, "SECURE_FILES", [])
    monkeypatch.setattr(login, "_log_in_to_sandbox", lambda _user: "the sandbox")
    with click.Context(main):
        yield tmp_path / "clouds.yaml"


def test_a_cloud_that_is_named_and_not_found_is_never_the_sandbox(clouds_file, monkeypatch):
    assert login.log_in() == "the sandbox"
    monkeypatch.setenv("OS_CLOUD", "prod")
    with pytest.raises(click.ClickException, match="prod was not found"):
        login.log_in()


def test_a_missing_password_is_asked_for_once(clouds_file, monkeypatch):
    clouds_file.write_text(yaml.safe_dump({"clouds": {"prod": {"auth": LOGIN}}}))
    with pytest.raises(click.ClickException, match="no password"):
        login.log_in()
    typed = ["{secret}"]
    monkeypatch.setattr(login.sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(click, "prompt", lambda *_, **__: typed.pop())
    for _ in range(2):
        assert login.log_in()[0].auth.get_cache_id_elements()["password"] == "{secret}"
