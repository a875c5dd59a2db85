"""Posting to Zaqar, away from the threads that do Mistral's work."""

import logging
import re
import uuid
from dataclasses import dataclass
from typing import Any

import tenacity

from overcloud_pack.auth import shape
from overcloud_pack.auth.credentials import Credentials
from overcloud_pack.engine import background
from overcloud_pack.errors import InvalidInput, Misconfigured, PackError
from overcloud_pack.messages import payloads
from overcloud_pack.services.service_errors import translate_errors

LOG = logging.getLogger(__name__)

SERVICE_TYPE = "messaging"
# Zaqar's max_messages_post_size is 256 KiB by default, and covers the envelope too.
MAX_PAYLOAD_BYTES = 255 * 1024
_LIFETIME_SECONDS = 3600
_REQUEST_SECONDS = 10
_TRIES = 5
_LANES = 4
_BACKLOG_PER_LANE = 100
_CLIENT_ID = str(uuid.uuid4())


@dataclass(frozen=True)
class Message:
    credentials: Credentials
    queue_name: str
    type: str
    payload: dict[str, Any]

    @property
    def execution_id(self) -> str:
        return str(self.payload["execution_id"])


def send(message: Message) -> None:
    """Return at once. One execution's messages are posted in order."""
    lane = f"zaqar-{hash(message.execution_id) % _LANES}"
    if not background.submit(lane, lambda: _post_or_log(message), _BACKLOG_PER_LANE):
        LOG.warning("A message of execution %s is dropped: Zaqar is too far behind.", message.execution_id)


def _post_or_log(message: Message) -> None:
    try:
        _post(message)
    except PackError as error:
        LOG.warning("A message of execution %s was not posted: %s", message.execution_id, error)


@tenacity.retry(
    retry=tenacity.retry_if_exception(lambda error: isinstance(error, PackError) and error.retryable),
    wait=tenacity.wait_exponential(),
    stop=tenacity.stop_after_attempt(_TRIES),
    reraise=True,
)
def _post(message: Message) -> None:
    with translate_errors():
        cloud = shape.current.log_in(message.credentials)
        try:
            endpoint = cloud.endpoint(SERVICE_TYPE).removesuffix("/v2")
        except Misconfigured:
            return
        if not re.fullmatch(r"[\w-][\w.-]{0,63}", message.queue_name, re.ASCII):
            raise InvalidInput("queue_name must be up to 64 letters, digits, dots, hyphens and underscores.")
        body = {"type": message.type, "payload": payloads.fit_payload(message.payload, MAX_PAYLOAD_BYTES)}
        cloud.session.post(
            f"{endpoint}/v2/queues/{message.queue_name}/messages",
            json={"messages": [{"body": body, "ttl": _LIFETIME_SECONDS}]},
            headers={"Client-ID": _CLIENT_ID},
            timeout=_REQUEST_SECONDS,
            log=False,
        )
