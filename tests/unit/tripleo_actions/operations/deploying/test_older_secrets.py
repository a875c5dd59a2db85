"""Deploying an older revision brings back no secret that was replaced since."""

import pytest


@pytest.fixture
def rotated(site):
    """Revision 2 has the leaked secret, and is deployed. Revision 3 has its successor."""
    site.set(db_password="the-leaked-one")
    assert site.deploy().error is None
    site.set(db_password="the-successor")
    return site


def test_it_is_refused_unless_asked_for_even_with_a_preview(rotated):
    assert rotated.deploy().error is None
    for inputs in ({"revision": 2}, {"preview_id": rotated.preview(revision=2)["preview_id"]}):
        error = rotated.deploy(**inputs).error
        assert (error["code"], error["problems"][0]["field"]) == ("DeploymentRefused", "db_password")
    assert rotated.record()["revision"] == 3
    assert rotated.deploy(revision=2, with_passwords=True).error is None


def test_a_secret_that_the_stack_still_has_is_not_brought_back(rotated):
    assert rotated.deploy(revision=2).error is None


def test_an_older_revision_with_todays_secrets_is_deployed(rotated):
    rotated.set(other="later")
    assert rotated.deploy().error is None
    assert rotated.deploy(revision=3).error is None
