"""A wheel in a new environment, run by an ordinary user, on clouds that have no Mistral."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.compute.stand_ins import boot_agents
from tests.system.support.laptops import Laptop
from tests.system.support.manual import CHECKOUT, follow, shell

NOBODY = pwd.getpwnam("nobody")
AS_ORDINARY_USER = {} if os.geteuid() else {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []}


@pytest.fixture(scope="module")
def installed():
    """Outside pytest's folders, which only their owner may enter."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        uv = [Path(sys.executable).with_name("uv"), "--quiet", "--system-certs"]
        for command in (
            ["git", "clone", "--quiet", CHECKOUT, "clone"],
            [*uv, "build", "--wheel", "--out-dir", ".", "clone"],
            [*uv, "venv", "--python", "/usr/bin/python3", "venv"],
        ):
            subprocess.run(command, cwd=folder, check=True)
        shutil.rmtree(folder / "clone")
        [wheel] = folder.glob("*.whl")
        install = ["pip", "install", "--compile-bytecode", "--link-mode", "copy", "--python", "venv"]
        subprocess.run([*uv, *install, f"{wheel}[local]"], cwd=folder, check=True)
        yield folder


def _describe_broker(sandbox):
    state = sandbox._existing_state()
    return (
        f"[murano_agent]\nhost = 127.0.0.1\nport = {state.port('rabbitmq')}\nvirtual_host = murano\n"
        f"login = murano\npassword = {state.secret('rabbitmq-murano')}\n"
        f"management_url = {state.url('rabbitmq-management')}"
    )


@pytest.mark.parametrize("store", ["swift", "none", "ceph"])
def test_the_tutorial(store, sandbox, reshape, installed):
    reshape(mistral="none", store=store, extras={"compute"})
    home = installed / store
    with Laptop(sandbox, home, engine=None) as laptop:
        variables = laptop.environment | {"PATH": f"{installed}/venv/bin:/usr/bin:/bin", "HOME": str(home)}

        def run(script):
            return shell(script, sandbox, home, variables, **AS_ORDINARY_USER)

        home.mkdir()
        os.chown(home, AS_ORDINARY_USER.get("user", -1), -1)
        if store == "none":
            assert "--plans-folder" in run("overcloud-pack list").stderr
            variables["OVERCLOUD_PACK_PLANS_FOLDER"] = str(home / "plans")
        first = run(
            "overcloud-pack init bare; cd bare; overcloud-pack system deploy staging; "
            "overcloud-pack system undeploy staging --yes"
        )
        assert first.returncode == 0, f"Without servers it needs no broker.\n{first.stderr}"

        variables["BROKER"] = _describe_broker(sandbox)
        run('mkdir -p config/overcloud-pack; echo "$BROKER" >config/overcloud-pack/broker.conf')
        doctor = run("overcloud-pack doctor")
        assert doctor.returncode == 0, doctor.stdout
        with boot_agents(sandbox, sandbox.session().get_project_id()):
            follow("docs/tutorial.md", sandbox, home, variables, **AS_ORDINARY_USER)
