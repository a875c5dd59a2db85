"""Checks a template that a deployment plan holds, before its parameters have values."""

from collections.abc import Collection

from murano_actions.plan import building
from overcloud_pack.errors import PackError, Problem


def check(content: bytes, file: str, resources: building.Resources, names: Collection[str]) -> list[Problem]:
    try:
        return building.check(building.parse(content, file), resources, {}, later=names)
    except PackError as error:
        return error.problems or [Problem(error.message, file)]
