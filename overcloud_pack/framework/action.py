"""Turns a typed function into a Mistral action, behind the input boundary and the error boundary."""

import copy
import hashlib
import inspect
import json
import logging
import traceback
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Concatenate

from mistral_lib import actions

from overcloud_pack import private_inputs, swift_references
from overcloud_pack.auth import credentials, heartbeats, shape
from overcloud_pack.caching import cached_property
from overcloud_pack.engine import executions, log_filter
from overcloud_pack.errors import InternalError, InvalidInput, LimitExceeded, NotFound, PackError, Problem
from overcloud_pack.framework import oversize
from overcloud_pack.framework.inputs import Inputs
from overcloud_pack.framework.storable import (
    MAX_RESULT_DEPTH,
    as_json,
    make_storable_error,
    measure_stored_size,
)
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.service_errors import translate_errors
from overcloud_pack.values import is_deeper_than

LOG = logging.getLogger(__name__)
log_filter.install()

# Mistral fails a task whose result is over 1024 KB, and a workflow's output wraps the result.
MAX_RESULT_BYTES = 900_000
_MAX_PRIVATE_INPUT_BYTES = 4 * 2**20


@dataclass
class Call:
    """One run of an action: who called, and from where."""

    _context: Any
    _sealed: str | None
    task_key: str
    """The same on every try of one task, and different for every other task."""
    warnings: list[str] = field(default_factory=list)
    """These are added to the result's `message`."""
    exposed: dict[str, Any] = field(default_factory=dict)
    """Users' values that came as plain inputs, and so are in Mistral's database."""
    shares_output_with: Any = None
    """What the workflow puts into the same output as the result, which then has less room."""

    @cached_property
    def credentials(self) -> credentials.Credentials:
        if self._sealed:
            return credentials.unseal(executions.get_request_context(), self._sealed)
        return credentials.take_from_direct_call(self._context)

    @cached_property
    def cloud(self) -> Cloud:
        self.warnings += shape.current.prepare_for_long_work(self.credentials)
        return shape.current.log_in(self.credentials)

    @property
    def workflow_execution_id(self) -> str | None:
        """The execution that this task belongs to, which may be a sub-workflow of the user's."""
        own = self._context and self._context.execution.workflow_execution_id
        return str(own) if own else self.credentials.execution_id

    def for_step(self, name: str) -> "Call":
        """For a task that makes several revisions, each of which needs a key of its own."""
        step = copy.copy(self)
        step.task_key = hashlib.sha256(f"{self.task_key} {name}".encode()).hexdigest()[:32]
        return step

    def keep_alive(self, execution_id: str | None) -> None:
        """Tell other engines, for as long as it runs, that this execution is alive."""
        if self._context and execution_id:
            heartbeats.keep(self.cloud, self.credentials, execution_id)


class PackAction(actions.Action):  # type: ignore[misc]
    """Holds only its raw inputs: Mistral builds it in the engine and rebuilds it in an executor."""

    _function: ClassVar[Callable[..., Any]]
    _inputs: ClassVar[Inputs]
    _returns: ClassVar[Any]
    is_internal: ClassVar[bool] = False
    given: dict[str, Any]
    sealed: str | None

    def run(self, context: Any) -> Any:
        return self.perform(Call(context, self.sealed, self._task_key(context)))

    def perform(self, call: Call) -> Any:
        """Run the function behind both boundaries."""
        try:
            with translate_errors():
                given = {name: _fetch_if_private(call, name, value) for name, value in self.given.items()}
                arguments = self._inputs.parse(given)
                exposed = private_inputs.may_hold_secrets(self.given)
                call.exposed = {
                    input_.name: input_.parse(exposed[input_.name])
                    for input_ in self._inputs.all
                    if input_.name in exposed
                }
                result = self.invoke(call, arguments)
            result = _append_warnings(result, call.warnings)
            if is_deeper_than(result, MAX_RESULT_DEPTH):
                raise LimitExceeded(f"The result is nested more than {MAX_RESULT_DEPTH} levels deep.")
            result = as_json(result)
            if measure_stored_size(result) > MAX_RESULT_BYTES:
                raise LimitExceeded(f"The result is over Mistral's limit of {MAX_RESULT_BYTES} bytes.")
        except PackError as error:
            return actions.Result(error=make_storable_error(error.to_dict()))
        except Exception as error:
            # An exception's own text may quote a secret, so only its type and place are told.
            kind, name = type(error).__name__, type(self).__name__
            LOG.error("%s in %s\n%s", kind, name, "".join(traceback.format_tb(error.__traceback__)))
            failure = InternalError(f"Unexpected {kind} in {name}. The executor's log says where.")
            return actions.Result(error=failure.to_dict())
        return actions.Result(data=result)

    @classmethod
    def invoke(cls, call: Call, arguments: dict[str, Any]) -> Any:
        result = cls._function(call, **arguments)
        if "tempurl" not in getattr(cls._returns, "__optional_keys__", ()):
            return result

        def publish(whole: bytes) -> str:
            name = f"{call.task_key}.json"
            return call.cloud.swift.publish(oversize.CONTAINER, name, whole, oversize.LIFETIME_SECONDS)

        return oversize.offload_if_too_large(result, publish, call.shares_output_with)

    def _task_key(self, context: Any) -> str:
        task = context.execution.task_execution_id or uuid.uuid4().hex
        # The items of a with-items task share its id, and differ in their inputs.
        identity = json.dumps([task, type(self).__name__, self.given], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:32]


def _fetch_if_private(call: Call, name: str, value: Any) -> Any:
    if not (private_inputs.is_reference(value) and (place := swift_references.parse(value))):
        return value
    if not (stored := call.cloud.swift.get(*place, _MAX_PRIVATE_INPUT_BYTES)):
        raise NotFound(f"The upload with the input {name} is gone. Each serves one execution.")
    try:
        return json.loads(stored.content)
    except (ValueError, RecursionError):
        raise InvalidInput("Invalid input", [Problem("its upload is not JSON", field=name)]) from None


def _append_warnings(result: Any, warnings: list[str]) -> Any:
    if not (warnings and isinstance(result, dict)):
        return result
    texts = {key: str(result.get(key) or "") for key in {"message"} | {"summary"} & result.keys()}
    added = [f"Warning: {warning}" for warning in dict.fromkeys(warnings) if warning not in texts["message"]]
    return result | {key: " ".join([text, *added]).strip() for key, text in texts.items()}


def action(function: "Callable[Concatenate[Call, ...], Any]") -> type[PackAction]:
    """Make the action class for `function(call, ...)`.

    The function's docstring, annotations and defaults are the action's published interface.
    Every action also takes `credentials`, the sealed value that a workflow hands to it.
    """
    inputs = Inputs(function)

    def __init__(self: PackAction, credentials: str | None = None, **given: Any) -> None:
        self.given, self.sealed = given, credentials

    # Mistral reads the inputs from this signature, and cannot see keyword-only parameters.
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    published = [
        inspect.Parameter("self", kind),
        *(
            inspect.Parameter(other_input.name, kind, default=other_input.default)
            for other_input in inputs.all
        ),
        inspect.Parameter("credentials", kind, default=None),
    ]
    __init__.__signature__ = inspect.Signature(published)  # type: ignore[attr-defined]
    members = {
        "__init__": __init__,
        "__doc__": function.__doc__,
        "__module__": function.__module__,
        "_function": function,
        "_inputs": inputs,
        "_returns": inspect.signature(function, eval_str=True).return_annotation,
    }
    return type(function.__name__, (PackAction,), members)


def internal(made: type[PackAction]) -> type[PackAction]:
    """Mark an action that only the pack's own workbooks and clients call. The reference leaves it out."""
    made.is_internal = True
    return made
