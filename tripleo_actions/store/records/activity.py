"""What people did with a plan that made no revision and no deployment, such as reading a secret."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.store import names
from tripleo_actions.store.records.documents import Documents

Kind = Literal["exec", "secret"]


class Activity(BaseModel):
    format: int = 1
    kind: Kind
    user: str
    at: datetime
    execution: str | None
    what: str
    """It holds no secret."""


def open_activity(swift: ObjectStore, plan_name: str) -> Documents[Activity]:
    return Documents(swift, names.name_history_container(plan_name), names.ACTIVITY_PREFIX, Activity)
