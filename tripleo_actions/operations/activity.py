"""Recording who ran a command on a plan's servers or read one of its secrets."""

from typing import Any

from overcloud_pack.framework.action import Call
from tripleo_actions.store.records.activity import Activity, Kind, open_activity
from tripleo_actions.store.records.deployments import now

_LONGEST = 1000
_RECENT = 20


def note(call: Call, container: str, kind: Kind, what: str) -> None:
    """Call it before the act, which must not happen if this fails. `what` must hold no secret."""
    documents = open_activity(call.cloud.swift, container)
    # A plan that tripleo-common made has no history yet.
    if call.cloud.swift.container_headers(documents.container) is None:
        call.cloud.swift.put_container(documents.container)
    # An id ends with its task, so two that take the same count without the plan's lock both stay.
    name, execution = documents.make_id_for(call.task_key), call.credentials.execution_id
    entry = Activity(
        kind=kind, user=call.cloud.user_name, at=now(), execution=execution, what=what[:_LONGEST]
    )
    documents.put(name, entry)


def find_task(call: Call, container: str, kind: Kind, execution: str) -> str | None:
    """The key of the execution's task that made a recent entry of this kind."""
    documents = open_activity(call.cloud.swift, container)
    for name in documents.ids(_RECENT):
        if (entry := documents.get_if_whole(name)) and (entry.kind, entry.execution) == (kind, execution):
            return name.partition("-")[2]
    return None


def list_newest(call: Call, container: str, limit: int) -> list[dict[str, Any]]:
    documents = open_activity(call.cloud.swift, container)
    entries = filter(None, map(documents.get_if_whole, documents.ids(limit)))
    return [entry.model_dump(mode="json", exclude={"format"}) for entry in entries]
