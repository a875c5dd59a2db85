"""Reads through the pack's actions, which leaves no execution in Mistral."""

import json
from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from overcloud_pack.client.executions import Client, ClientError, Execution, Refused, explained
from overcloud_pack.client.transfer import download

READ = "tripleo.plan_management.v1.read"
_READ_SECONDS = 55


def read(client: Client, action: str, inputs: Mapping[str, Any] | None = None) -> Any:
    """Run an action that changes nothing, and return its whole result.

    A direct call would leave no execution either, but Mistral's engine would do nothing else meanwhile.
    """
    started = client.start(READ, {"action": action, "inputs": inputs})
    try:
        done = client.wait(started, _READ_SECONDS)
    except ClientError as error:
        if error.status or error.__cause__:
            raise
        raise ClientError(
            f"{action} gave no answer in {_READ_SECONDS} s.", HTTPStatus.GATEWAY_TIMEOUT
        ) from None
    finally:
        with suppress(ClientError), explained("delete the execution"):
            client.mistral.executions.delete(started.id, force=True)
    return _fetch_whole(client, result_of(client, done)["result"])


def result_of(client: Client, execution: Execution) -> dict[str, Any]:
    """The whole output of an execution that has ended. Raises unless it succeeded."""
    if not execution.succeeded:
        raise _make_failure(
            execution.output.get("error"), execution.state_info or f"It is {execution.state}."
        )
    # An export's tempurl is the archive.
    whole = {} if "source_url" in execution.output else _fetch_whole(client, execution.output)
    return {**execution.output, **whole}


def _make_failure(error: Any, otherwise: str) -> ClientError:
    return Refused(error) if isinstance(error, dict) and "code" in error else ClientError(otherwise)


def _fetch_whole(client: Client, result: Any) -> Any:
    """What is too large for Mistral is in Swift."""
    if isinstance(result, dict) and result.get("tempurl"):
        return json.loads(download(client, result["tempurl"]))
    return result
