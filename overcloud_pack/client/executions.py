"""Starts workflows and waits for them."""

import contextlib
import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from keystoneauth1 import exceptions as keystone_errors
from keystoneauth1.session import Session
from mistralclient.api.base import APIException
from mistralclient.api.v2.client import Client as MistralClient
from requests import JSONDecodeError, Response

from overcloud_pack import private_inputs, swift_references
from overcloud_pack.engine.wording import strip_context
from overcloud_pack.errors import Problem
from overcloud_pack.services.object_store.ownership import ContainerUnavailable, OwnContainers

SERVICE_TYPE = "workflowv2"
FINAL_STATES = ("SUCCESS", "ERROR", "CANCELLED")
OUTAGE_SECONDS = 60

# Takes a task's name and its new state.
TaskListener = Callable[[str, str], None]
_Answer = TypeVar("_Answer")


class ClientError(Exception):
    """A request was refused or could not be made. ``status`` is the HTTP status, if there was a reply."""

    def __init__(self, message: str, status: int | None = None, service: str = "Mistral") -> None:
        super().__init__(message)
        self.status, self.service = status, service


class Refused(ClientError):
    """The pack's own error. `cause` is its message without the problems, which that repeats."""

    def __init__(self, error: Mapping[str, Any]) -> None:
        super().__init__(error["message"])
        self.code: str = error["code"]
        self.details: Any = error.get("details")
        self.problems = [Problem(**problem) for problem in error.get("problems") or ()]
        self.cause: str = error.get("summary") or error["message"]


@contextlib.contextmanager
def explained(doing: str, service: str = "Mistral") -> Iterator[None]:
    """Turn the errors of Keystone's and Mistral's clients into "Cannot <doing>: <cause>"."""
    try:
        yield
    except APIException as error:
        cause = strip_context(str(error.error_message))
        raise ClientError(f"Cannot {doing}: {cause}", error.error_code) from error
    except JSONDecodeError as error:
        raise ClientError(
            f"Cannot {doing}: the answer is not JSON. Check the catalog's address. "
            "Mistral 22 answers so if [healthcheck] is enabled in mistral.conf."
        ) from error
    except keystone_errors.ClientException as error:
        raise ClientError(f"Cannot {doing}: {error}", getattr(error, "http_status", None), service) from error


@dataclass(frozen=True)
class Execution:
    id: str
    workflow: str
    state: str
    state_info: str | None
    output: dict[str, Any]
    uploads: tuple[str, ...] = ()
    """The objects that hold its private inputs."""
    updated_at: str | None = None
    """In UTC, as Mistral writes it."""

    @property
    def succeeded(self) -> bool:
        return self.state == "SUCCESS"


def _parse_execution(resource: Any) -> Execution:
    output = json.loads(getattr(resource, "output", None) or "{}")
    info = resource.state_info and strip_context(resource.state_info)
    inputs = json.loads(getattr(resource, "input", None) or "{}") or {}
    uploads = tuple(filter(private_inputs.is_reference, inputs.values()))
    updated_at = getattr(resource, "updated_at", None)
    return Execution(
        resource.id, resource.workflow_name, resource.state, info, output or {}, uploads, updated_at
    )


class Client:
    """A client of the cloud's Mistral. `mistral` is python-mistralclient's, for what this class lacks."""

    has_operator = True
    """Whether someone else sets the engine up."""

    def __init__(
        self,
        session: Session,
        *,
        region: str | None = None,
        interface: str | list[str] = "public",
        mistral_url: str | None = None,
        outage_seconds: float = OUTAGE_SECONDS,
        mistral_session: Session | None = None,
    ) -> None:
        self.outage_seconds = outage_seconds
        self.session = session
        self.region = region
        self.interface = interface
        url = mistral_url or self.endpoint(SERVICE_TYPE)
        self.mistral = MistralClient(
            session=mistral_session or session, mistral_url=url, enforce_raw_definitions=True
        )
        # Left alone, these would override the session's CA and client certificate.
        self.mistral.executions.http_client.ssl_options.clear()

    def endpoint(self, service_type: str) -> str:
        """A service's address in the catalog, for this client's region and interface."""
        with explained("log in"):
            self.session.get_token()
        with explained(f"find the {service_type} service"):
            url = self.session.get_endpoint(
                service_type=service_type, region_name=self.region, interface=self.interface
            )
        if not url:
            raise ClientError(f"The catalog has no {service_type} service.")
        return url.rstrip("/")

    def object_url(self, reference: str) -> str:
        if not (place := swift_references.parse(reference)):
            raise ClientError(f"{reference} is not of the form swift://CONTAINER/OBJECT.")
        return f"{self.endpoint('object-store')}/{quote('/'.join(place))}"

    def ensure_container(self, name: str) -> str:
        """Make the project's container, and return its real name. On Ceph another project may hold `name`."""
        account = self.endpoint("object-store")

        def send(method: str, target: str, headers: Mapping[str, str]) -> Response:
            return self.session.request(account + target, method, headers=dict(headers), raise_exc=False)

        def refuse(message: str, status: int) -> ClientError:
            return ClientError(
                f"Cannot use the container {name}: {message} (HTTP {status}).", status, "Swift"
            )

        try:
            return OwnContainers(send, refuse, self.session.get_project_id() or "").ensure(name, {})
        except ContainerUnavailable as error:
            raise ClientError(error.message) from None

    def put_object(self, name: str, content: bytes, seconds: int) -> str:
        """Store an upload for a while, and return its reference."""
        with explained("upload to Swift", "Swift"):
            reference = swift_references.to(self.ensure_container(private_inputs.CONTAINER), name)
            headers = {"X-Delete-After": str(seconds)}
            self.session.put(self.object_url(reference), data=content, headers=headers, log=False)
        return reference

    def get_object(self, reference: str) -> bytes:
        url = self.object_url(reference)
        with explained(f"download {reference}", "Swift"):
            return bytes(self.session.get(url, headers={"X-Newest": "true"}, log=False).content)

    def discard(self, *references: str) -> None:
        """Remove objects that were only on their way. They expire, so a failure to do so is none."""
        for reference in references:
            with contextlib.suppress(ClientError), explained(f"remove {reference}"):
                self.session.delete(self.object_url(reference))

    def start(self, workflow: str, inputs: Mapping[str, Any] | None = None) -> Execution:
        with explained(f"start {workflow}"):
            return _parse_execution(self.mistral.executions.create(workflow, workflow_input=inputs))

    def get(self, execution_id: str) -> Execution:
        return self._through_outages(
            f"read execution {execution_id}",
            lambda: _parse_execution(self.mistral.executions.get(execution_id)),
        )

    def _tasks(self, execution_id: str) -> list[Any]:
        return self._through_outages(
            f"list the tasks of execution {execution_id}",
            lambda: list(self.mistral.tasks.list(execution_id, fields=["id", "name", "state"])),
        )

    def _through_outages(self, doing: str, ask: Callable[[], _Answer]) -> _Answer:
        deadline, pause = time.monotonic() + self.outage_seconds, 0.25
        while True:
            try:
                with explained(doing):
                    return ask()
            except ClientError as error:
                if (error.status or 500) < 500 or time.monotonic() >= deadline:
                    raise
            time.sleep(pause)
            pause = min(2 * pause, 4)

    def wait(
        self,
        execution: Execution,
        timeout: float = math.inf,
        on_task: TaskListener | None = None,
        until: Callable[[Execution], bool] | None = None,
    ) -> Execution:
        """Return the execution once it has ended, well or badly, or once `until` holds for it.

        A short outage of the API is sat out.
        """
        began = time.monotonic()
        seen: dict[str, str] = {}
        while True:
            execution = self.get(execution.id)
            for task in self._tasks(execution.id) if on_task else []:
                if on_task and seen.get(task.id) != task.state:
                    seen[task.id] = task.state
                    on_task(task.name, task.state)
            if execution.state in FINAL_STATES:
                self.discard(*execution.uploads)
                return execution
            if until and until(execution):
                return execution
            waited = time.monotonic() - began
            if waited > timeout:
                raise ClientError(
                    f"Execution {execution.id} of {execution.workflow} is still {execution.state} "
                    f"after {timeout:g} s. It goes on in Mistral."
                )
            time.sleep(min(0.08 + waited / 10, 2))

    def run(
        self,
        workflow: str,
        inputs: Mapping[str, Any] | None = None,
        timeout: float = math.inf,
        on_task: TaskListener | None = None,
    ) -> Execution:
        return self.wait(self.start(workflow, inputs), timeout, on_task)
