"""The plug-in that Mistral's notifier calls on each event of each execution."""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from threading import Lock
from typing import Any

from cachetools import TTLCache

from overcloud_pack.auth import credentials
from overcloud_pack.engine import executions, records
from overcloud_pack.errors import Forbidden
from overcloud_pack.messages import payloads, zaqar

DEFAULT_QUEUE = "tripleo"
# Its execution is deleted at once, and only its caller wants the answer.
_READ = "tripleo.plan_management.v1.read"
_ENDINGS = {"WORKFLOW_SUCCEEDED", "WORKFLOW_FAILED", "WORKFLOW_CANCELLED"}
# A polling task succeeds on each try. python-tripleoclient gives up after 20 silent minutes.
_REPEAT_SECONDS = 60


class Publisher:
    """Mistral makes one, and logs what `publish` raises."""

    def __init__(self) -> None:
        self._told: TTLCache[tuple[str, str], bool] = TTLCache(maxsize=1024, ttl=_REPEAT_SECONDS)
        self._told_lock = Lock()

    def publish(self, ctx: Any, ex_id: str, data: Mapping[str, Any], event: str, timestamp: Any) -> None:
        workflow, ending = data["workflow_name"], event in _ENDINGS
        step = data["name"] if event == "TASK_SUCCEEDED" else event
        worth_telling = _is_ours(workflow) if ending else step in payloads.PROGRESS.get(workflow, ())
        if (
            workflow == _READ
            or not worth_telling
            or _lacks_zaqar(ctx)
            or (not ending and self._has_just_told(ex_id, step))
        ):
            return
        record = records.read(data.get("workflow_execution_id", ex_id))
        # The pack's own sub-workflows leave the telling to their parent.
        if _is_ours(record.parent_workflow or "") or (record.ended and not ending):
            return
        execution = record.execution
        if ending:
            payload = payloads.describe_outcome(execution, succeeded=event == "WORKFLOW_SUCCEEDED")
        else:
            payload = payloads.describe_progress(execution, step)
        if sender := _find_sender(record, in_own_project=ctx.project_id == data["project_id"]):
            queue_name = payloads.read_text_input(execution, "queue_name") or DEFAULT_QUEUE
            zaqar.send(zaqar.Message(sender, queue_name, workflow, payload))

    def _has_just_told(self, ex_id: str, step: str) -> bool:
        with self._told_lock:
            if (ex_id, step) in self._told:
                return True
            self._told[ex_id, step] = True
            return False


def _find_sender(record: records.Record, in_own_project: bool) -> credentials.Credentials | None:
    if not record.sealed_credentials:
        return None
    try:
        return credentials.unseal(executions.get_request_context(), record.sealed_credentials)
    except Forbidden:
        # Someone else has stopped the execution. An administrator's token would reach the wrong queue.
        return (
            credentials.take_from_request(executions.get_request_context(), record.execution.id)
            if in_own_project
            else None
        )


def _is_ours(workflow: str) -> bool:
    return f"{workflow.rpartition('.')[0]}.yaml" in _list_workbook_files()


@cache
def _list_workbook_files() -> frozenset[str]:
    return frozenset(file.name for file in resources.files("overcloud_pack.workbooks").iterdir())


def _lacks_zaqar(ctx: Any) -> bool:
    """Answers without a request. Under cron and after an executor's death the context has no catalog."""
    token = ctx.service_catalog  # Despite its name, the whole token.
    catalog = token.get("catalog") if isinstance(token, dict) else None
    return catalog is not None and all(service["type"] != zaqar.SERVICE_TYPE for service in catalog)
