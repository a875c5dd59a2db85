"""Holds the preview to what the real services do, over seeded random changes."""

import os

import pytest

from tests.compute.judging import try_seeds

pytestmark = pytest.mark.compute

SEEDS = range(6)
CHANGES = int(os.environ.get("OVERCLOUD_PACK_CHANGES", "30"))


def test_whatever_is_lost_was_shown_and_allowed_and_little_is_refused_in_vain(compute_sandbox):
    counts, faults = try_seeds(compute_sandbox, SEEDS, CHANGES)
    assert faults == []
    assert counts["needless refusals"] * 20 <= counts["changes"]
    for tried in ("servers erased", "servers deleted", "volumes deleted", "ports deleted", "failed in Heat"):
        assert counts[tried], f"No change led to: {tried}"
