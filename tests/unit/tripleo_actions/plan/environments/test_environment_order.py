"""Putting a plan's environments in order."""

UPDATE = "tripleo.heat_capabilities.update"
REGISTRY, SMALL, MONITORING = (
    "overcloud-resource-registry.yaml",
    "environments/small.yaml",
    "environments/monitoring.yaml",
)


def test_named_files_change_places_and_the_others_stay(memory):
    memory.create("lab")
    memory.run(UPDATE, container="lab", environments={SMALL: True, MONITORING: True})
    changed = memory.run(UPDATE, container="lab", order=[MONITORING, REGISTRY])
    assert changed["diff"]["environments"] == {"order": [MONITORING, SMALL, REGISTRY]}


def test_a_file_that_is_not_enabled_has_no_place(memory):
    memory.create("lab")
    error = memory.fail(UPDATE, container="lab", order=[SMALL, REGISTRY])
    assert [(problem["file"], problem["field"]) for problem in error["problems"]] == [(SMALL, "order")]
