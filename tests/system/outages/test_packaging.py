"""The last commit, installed as users install it: from a wheel, an sdist and a git URL."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from overcloud_pack.sandbox.state import FOLDER_VARIABLE

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[3]
CONSTRAINTS = CHECKOUT / "overcloud_pack/sandbox/constraints.txt"
INSTALLED_AS = {
    "examples": "overcloud_pack/examples",
    "murano_actions": "murano_actions",
    "overcloud_dashboard": "overcloud_dashboard",
    "overcloud_pack": "overcloud_pack",
    "tripleo_actions": "tripleo_actions",
    "workbooks": "overcloud_pack/workbooks",
}
LOAD_EVERYTHING = """
import importlib.metadata, pkgutil
if "{mistral}" == "False":
    import overcloud_pack.cli
    for module in pkgutil.walk_packages(overcloud_pack.cli.__path__, "overcloud_pack.cli."):
        importlib.import_module(module.name)
for entry in importlib.metadata.distribution("overcloud-pack").entry_points:
    if "{mistral}" == "True" or entry.group == "mistral.actions":
        entry.load()
"""


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment:
    def __init__(self, folder):
        self.folder, self.python = folder, folder / "bin/python"
        venv.create(folder, symlinks=True)

    def pip(self, *words):
        return run(sys.executable, "-m", "pip", "--python", self.python, *words, cwd=self.folder)

    def install_quickly(self, *words):
        """As ./run does: uv is several times faster, but knows nothing of pip's own mirror."""
        uv = [sys.executable, "-m", "uv", "pip", "install", "--system-certs", "--python", self.python, *words]
        if subprocess.run(uv, capture_output=True, cwd=self.folder).returncode:
            self.pip("install", *words)

    def versions(self):
        return {load["name"]: load["version"] for load in json.loads(self.pip("list", "--format=json"))}

    def command(self, sandbox, *words):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("OS_", "PYTHON"))
        }
        variables = inherited | {FOLDER_VARIABLE: str(sandbox.folder)}
        return run(self.folder / "bin/overcloud-pack", *words, cwd=self.folder, env=variables)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", CHECKOUT, folder)
    return folder


@pytest.fixture(scope="module")
def packages(clone, tmp_path_factory):
    built = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", built, clone)
    [wheel], [sdist] = built.glob("*.whl"), built.glob("*.tar.gz")
    return {"wheel": wheel.as_uri(), "sdist": sdist.as_uri(), "git": f"git+{clone.as_uri()}"}


@pytest.fixture(scope="module", params=["wheel", "sdist", "git"])
def package(request, packages):
    return packages[request.param]


@pytest.fixture(scope="module")
def installed(package, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("venv"))
    environment.install_quickly(f"overcloud-pack[cli] @ {package}")
    return environment


def test_every_file_is_installed_and_loads_without_a_server(installed, clone):
    [site] = installed.folder.glob("lib/*/site-packages")
    for source, target in INSTALLED_AS.items():
        for path in run("git", "ls-files", "-z", cwd=clone / source).split("\0")[:-1]:
            assert (site / target / path).read_bytes() == (clone / source / path).read_bytes()
    assert not {"mistral", "keystone", "swift", "openstack-heat"} & installed.versions().keys()
    run(installed.python, "-c", LOAD_EVERYTHING.format(mistral=False), cwd=installed.folder)


@pytest.fixture(scope="module")
def lent_sandbox(sandbox):
    """The demo restarts the services from its own environment, so Mistral too runs the installed pack."""
    yield sandbox
    sandbox.up()


def test_install_works_from_there(installed, lent_sandbox):
    assert "Workbooks: " in installed.command(lent_sandbox, "install")


def test_the_demo_works_from_there(installed, package, lent_sandbox):
    installed.install_quickly("--constraint", CONSTRAINTS, f"overcloud-pack[sandbox] @ {package}")
    (installed.folder / "programs").symlink_to(Path(sys.prefix, "programs"))  # If they are conda-forge's.
    assert "Done in" in installed.command(lent_sandbox, "demo")


def test_the_wheel_changes_none_of_mistrals_own_dependencies(packages, tmp_path):
    environment = Environment(tmp_path)
    environment.install_quickly("--constraint", CONSTRAINTS, "mistral")
    before = environment.versions()
    environment.pip("install", "--no-compile", packages["wheel"])
    assert before.items() < environment.versions().items()
    environment.pip("check")
    # rich comes all the same, with python-heatclient.
    assert not {"click", "python-mistralclient"} & environment.versions().keys()
    bare = subprocess.run([tmp_path / "bin/overcloud-pack", "doctor"], capture_output=True, text=True)
    assert bare.returncode == 1 and "[cli]" in bare.stderr
    run(environment.python, "-c", LOAD_EVERYTHING.format(mistral=True), cwd=tmp_path)
