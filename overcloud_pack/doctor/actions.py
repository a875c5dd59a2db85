"""The actions through which `overcloud-pack doctor` asks Mistral's nodes."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from overcloud_pack.doctor import node
from overcloud_pack.engine import executions
from overcloud_pack.errors import Misconfigured
from overcloud_pack.framework.action import Call, action, internal
from overcloud_pack.services import keystone
from overcloud_pack.services.locking import hold_lock
from overcloud_pack.services.object_store import trial
from overcloud_pack.services.swift import Swift

Service = Annotated[
    Literal["keystone", "swift", "heat", "mistral", "locks", "trusts"], Field(description="What to try.")
]


@action
def _describe_executor(call: Call) -> dict[str, Any]:
    return {"executor": node.describe("executor").model_dump(), "message": "Described two processes."}


class DescribeNodes(_describe_executor):  # type: ignore[valid-type, misc]
    """Tell the version and the settings of the engine and the executor that take this call."""

    def __init__(self, credentials: str | None = None) -> None:
        super().__init__(credentials)
        # Mistral builds an action in an engine, and runs it in an executor.
        self.engine = node.describe("engine").model_dump()

    def run(self, context: Any) -> Any:
        result = super().run(context)
        if result.is_success():
            result.data["engine"] = self.engine
        return result


@internal
@action
def try_service(call: Call, service: Service) -> dict[str, Any]:
    """Use a service from an executor as workflows do, and fail as they would."""
    _TRIALS[service](call)
    noticed = _NOTICES[service](call) if service in _NOTICES else {}
    return {**noticed, "message": f"The executor can use {service}."}


@internal
@action
def try_store(call: Call) -> dict[str, Any]:
    """Store long and non-ASCII names and open a temporary URL, in a container that is removed again."""
    store = call.cloud.swift
    found = trial.try_store(store) if isinstance(store, Swift) else {"store": "A folder", "findings": []}
    return {**found, "message": "Tried the object store."}


def _try_locks(call: Call) -> None:
    with hold_lock(call.task_key, "a trial"):
        pass


def _try_trusts(call: Call) -> None:
    request, own = executions.get_request_context(), call.credentials
    trust_id = keystone.create_trust(
        own.token, request.user_id, call.cloud.project_id, request.roles, own.expires_at
    )
    try:
        if keystone.redeem(trust_id) is None:
            raise Misconfigured("Keystone refuses Mistral's service user the trust that was made for it.")
    finally:
        keystone.delete_trust(own.token, trust_id)


_TRIALS: dict[str, Callable[[Call], object]] = {
    "keystone": lambda call: call.cloud,
    "swift": lambda call: call.cloud.swift.container_headers("overcloud"),
    "heat": lambda call: list(call.cloud.heat.stacks.list(filters={"name": "overcloud"})),
    "mistral": lambda call: call.cloud.mistral.environment("overcloud"),
    "locks": _try_locks,
    "trusts": _try_trusts,
}
_NOTICES: dict[str, Callable[[Call], dict[str, Any]]] = {
    "swift": lambda call: {
        "endpoints": call.cloud.endpoints("object-store") if isinstance(call.cloud.swift, Swift) else []
    },
    "heat": lambda call: {"endpoints": call.cloud.endpoints("orchestration")},
}
