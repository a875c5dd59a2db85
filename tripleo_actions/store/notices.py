"""The warnings that the state of a plan's containers can give."""

from overcloud_pack.errors import Problem
from tripleo_actions.store import names
from tripleo_actions.store.container import Container


def warn_of_ignored_object(name: str) -> Problem:
    return Problem("no file can have this name, so the object is not part of the plan", name)


def warn_of_late_write(path: str, revision: int) -> Problem:
    return Problem(
        f"the object in Swift went back to its content in revision {revision}. That revision's writer was "
        "interrupted, so this counts as its late write, and is undone. If you put it there, upload it again",
        path,
    )


def warn_of_lost_history(plan: str) -> Problem:
    return Problem(
        f"The history of plan {plan}, in {names.name_history_container(plan)}, is gone. The plan's "
        "files start "
        "a new one. Until they do, repair_plan brings the old one back from a backup, if there is one."
    )


def warn_of_surviving_history(plan: str) -> Problem:
    return Problem(
        f"Container {plan} was no plan, but the history of a plan of that name survived. The plan goes on "
        "from that history, with its files and passwords. To start afresh, delete the plan first."
    )


def warn_of_quota_reached(container: Container, revision: int) -> Problem:
    return Problem(
        f"Revision {revision} is stored, and workflows use it. But {container.quota} is reached, so the "
        f"objects in {container.name} are out of date. Raise the quota, and the next change writes them."
    )
