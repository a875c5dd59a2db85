"""The pack installs beside each release of Mistral that it supports."""

import configparser
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.clouds.matrix import CLOUDS

CHECKOUT = Path(__file__).parents[2]


def read_requirements(text):
    return [Requirement(line) for line in text.splitlines() if line and not line.startswith("#")]


@pytest.mark.parametrize("release", CLOUDS)
def test_a_releases_pins_meet_the_packs_requirements(release):
    setup = configparser.ConfigParser()
    setup.read(CHECKOUT / "setup.cfg")
    needs = read_requirements(setup["options"]["install_requires"])
    allowed = {canonicalize_name(need.name): need.specifier for need in needs}
    pins = read_requirements((CHECKOUT / f"overcloud_pack/sandbox/releases/{release}.txt").read_text())
    checked = {
        str(pin): exact.version in allowed[name]
        for pin in pins
        if (name := canonicalize_name(pin.name)) in allowed
        for exact in pin.specifier
    }
    assert checked
    assert [pin for pin, fits in checked.items() if not fits] == []
