"""TripleO turns a site's ContainerImagePrepare into a value for each image. The pack asks no registry."""

import re
from collections.abc import Iterable

from overcloud_pack.errors import Problem
from tripleo_actions.plan import rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan

NAME = re.compile(r"\b(?:Container|Docker)\w+Image\b")
NOT_PREPARED = Problem(
    "the pack does not turn this into the list of images. Make the list with `openstack tripleo container "
    "image prepare -e FILE --output-env-file images.yaml`, and push it with -e images.yaml",
    field="ContainerImagePrepare",
)


def relies_on_prepare(plan: Plan, missing: Iterable[str]) -> bool:
    """Whether the plan has the rule, and lacks one of these images or has none at all."""
    values = {} if rules.is_plain(plan) else layers.read_values(plan)
    if not values.get("ContainerImagePrepare"):
        return False
    lacks_one = any(NAME.fullmatch(name) and name not in values for name in missing)
    return lacks_one or not any(map(NAME.fullmatch, values))
