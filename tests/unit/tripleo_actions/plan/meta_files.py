"""The example plan, and small changes to it."""

from pathlib import Path

import pytest

from overcloud_pack import yaml_io

_ROOT = Path(__file__).parents[4] / "examples" / "two-tier"

EXAMPLE = {str(path.relative_to(_ROOT)): path.read_bytes() for path in _ROOT.rglob("*") if path.is_file()}


def plan(roles=None, networks=None):
    """Files from text, or from data."""
    given = {"roles_data.yaml": roles, "network_data.yaml": networks}
    return {
        path: content.encode() if isinstance(content, str) else yaml_io.dump(content)
        for path, content in given.items()
        if content is not None
    }


def problems(error, function, *args, **kwargs):
    with pytest.raises(error) as raised:
        function(*args, **kwargs)
    return raised.value.problems
