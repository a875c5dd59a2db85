import pytest

from overcloud_pack import swift_references


def test_a_reference_names_the_object_it_was_made_for():
    reference = swift_references.to("plan", "a folder/é.yaml")
    assert swift_references.parse(reference) == ("plan", "a folder/é.yaml")


def test_the_scheme_may_be_in_any_case():
    assert swift_references.parse("SWIFT://plan/file") == ("plan", "file")


@pytest.mark.parametrize(
    "text",
    [
        "swift://",
        "swift://plan",
        "swift://plan/",
        "swift:///file",
        "swift://../x",
        "swift://a/../b",
        "http://a/b",
    ],
)
def test_what_names_no_object_is_not_parsed(text):
    assert swift_references.parse(text) is None
