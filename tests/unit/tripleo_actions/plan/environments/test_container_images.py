"""A site that gives a rule for its images, and no list, is told so once."""

import pytest

from tests.support.files import TRIPLEO_RULES, single_template
from tests.support.heat import MemoryHeat, http_error
from tests.support.project import Project

IMAGES = {f"Container{service}Image": {"type": "string"} for service in ("Nova", "Glance", "Heat")}
FILES = single_template(parameters=IMAGES) | TRIPLEO_RULES
RULE = {"ContainerImagePrepare": [{"set": {"namespace": "registry.example/cloud"}}]}


@pytest.mark.parametrize("given", [{}, {"ContainerNovaImage": "nova"}])
def test_one_warning_names_the_cause(memory, given):
    (warning,) = memory.create("lab", FILES, parameters=RULE | given)["warnings"]
    assert (warning["field"], "-e images.yaml" in warning["message"]) == ("ContainerImagePrepare", True)


def test_a_list_beside_the_rule_needs_no_word(memory):
    assert not memory.create("lab", FILES, parameters=RULE | dict.fromkeys(IMAGES, "an image"))["warnings"]


def test_heats_refusal_of_some_image_is_explained():
    def refuse(**request):
        raise http_error(400, "StackValidationFailed", "The Parameter (ContainerNovaImage) was not provided.")

    project = Project.in_memory(MemoryHeat())
    project.cloud.heat.stacks.validate = refuse
    error = project.fail(
        "tripleo.plan.create", container="lab", source_url=project.source(FILES), parameters=RULE
    )
    assert [problem["field"] for problem in error["problems"]] == ["ContainerImagePrepare"]
