"""Each call into Mistral's internals, bound to its signature in each tested release."""

import subprocess
import sys

import pytest
import requests
from mistralclient.api.base import APIException

from overcloud_pack.client import ClientError, explained
from overcloud_pack.doctor.checks import Check
from overcloud_pack.engine import releases
from overcloud_pack.sandbox import Shape
from overcloud_pack.sandbox.choices import RELEASES
from overcloud_pack.sandbox.services import mistral_release
from overcloud_pack.sandbox.supervisor import Supervisor
from tests.support import mistral_signatures


def test_the_sandbox_has_each_tested_release():
    assert {releases.Release(version).major: name for name, version in RELEASES.items()} == releases.TESTED


def test_the_installed_release_fits():
    fitting, misfits = mistral_signatures.examine()
    assert releases.find_installed().tested and fitting > 40 and misfits == []


def test_a_call_that_does_not_fit_is_found(tmp_path):
    calls = "api.get_task_execution()", "api.gone(1)", "client().start_task(task_ex_id=1)"
    (tmp_path / "use.py").write_text("\n".join(["from mistral.db.v2 import api", *calls]))
    assert {item.split(":")[1] for item in mistral_signatures.examine(tmp_path)[1]} == {"2", "3", "4"}


def test_all_entry_points_load_under_eventlet_as_older_releases_run_them():
    script = (
        "import eventlet; eventlet.monkey_patch(); from importlib.metadata import distribution\n"
        "for point in distribution('overcloud-pack').entry_points: point.load()"
    )
    done = subprocess.run([sys.executable, "-Wignore", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_context_that_an_older_release_quotes_is_not_printed():
    def start(_installation=None):
        with explained("start it"):
            raise APIException(
                400,
                "Can not evaluate YAQL expression [expression=pack_credentials(), "
                "error=Unknown function \"pack_credentials\", data={'auth_token': 'gAAAA'}]",
            )

    with pytest.raises(ClientError, match=r'function "pack_credentials"]$'):
        start()
    (finding,) = Check("workflows", start, asks_nodes=False).run(None)
    assert "Restart the engines" in finding.cure and "gAAAA" not in finding.problem


def test_an_empty_page_in_place_of_an_answer_is_explained():
    with pytest.raises(ClientError, match="healthcheck"), explained("list the workbooks"):
        requests.Response().json()


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_each_release_fits(release, tmp_path):
    shape = Shape(mistral=release)
    Supervisor(tmp_path, print).start(
        [row for row in mistral_release.rows(shape) if row.name != "mistral-pack"]
    )
    python = mistral_release.environment(shape) / "bin/python"
    done = subprocess.run([python, "-I", mistral_signatures.__file__], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
