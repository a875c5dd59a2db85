"""Running doctor, and giving Mistral's processes another release of the pack."""

import contextlib
import re
from importlib import metadata

import pytest
from click.testing import CliRunner

from overcloud_pack.cli.commands.doctor import doctor

PACKAGES = ("murano_actions", "overcloud_pack", "tripleo_actions")


def examine(sandbox, user="admin"):
    """The exit status, and what doctor says of each check that is not ok."""
    result = CliRunner().invoke(doctor, env=sandbox.environment(user), catch_exceptions=False)
    print(result.output)
    return result.exit_code, dict(re.findall(r"^(?:FAULT|warning) +(.+)\n((?: .*\n)+)", result.output, re.M))


@contextlib.contextmanager
def release(folder, version, keep=lambda _name: True, more=""):
    """Processes started in the block find the pack at this version, with the entry points that are kept."""
    for distribution in metadata.distributions():
        if any(point.module.startswith(PACKAGES) for point in distribution.entry_points):
            text = distribution.read_text("entry_points.txt")
            lines = [line for line in text.splitlines() if "=" not in line or keep(line.split()[0])]
            _write(folder, distribution.name, version, "\n".join(lines))
    _write(folder, "rival", "1", more)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        yield


def _write(folder, name, version, entry_points):
    info = folder / f"{name.replace('-', '_')}-{version}.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    (info / "entry_points.txt").write_text(entry_points)
