import subprocess
import sys
from importlib import import_module

import pytest
from oslo_utils import importutils

from overcloud_pack._aliases import MOVED
from overcloud_pack.engine import watchdog


@pytest.mark.parametrize("old", MOVED)
def test_an_old_path_gives_the_moved_module(old):
    assert import_module(old) is import_module(MOVED[old])
    assert import_module(old).__spec__.name == MOVED[old]


def test_an_old_path_works_as_the_first_import():
    subprocess.run([sys.executable, "-c", "from overcloud_pack.host import request_context"], check=True)


def test_a_stored_job_finds_the_watchdog_as_the_scheduler_looks_for_it():
    assert importutils.import_class("overcloud_pack.watchdog.look") is watchdog.look
