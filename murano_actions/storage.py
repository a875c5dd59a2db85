"""What agent calls keep in the caller's Swift. The project can write there, so it names no broker object."""

import json
import time
from http import HTTPStatus
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError
from swiftclient.exceptions import ClientException

from murano_actions.broker.addresses import NAME_PATTERN
from overcloud_pack.agent_interface.agent_work import Attempt
from overcloud_pack.agent_interface.fleet import UserData
from overcloud_pack.errors import InvalidFile, UnsupportedFormat
from overcloud_pack.services.object_store.base import ObjectStore

# No plan's name has a dot.
CONTAINER = "murano.agents"
KEPT_SECONDS = 7 * 24 * 3600
MAX_OBJECT_BYTES = 32 * 2**20


class Versioned(BaseModel):
    format: Literal[1] = 1


class CallRecord(Versioned):
    call_id: str
    agent: Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]
    started_at: float = Field(allow_inf_nan=False)
    deadline: float = Field(allow_inf_nan=False)
    probe: bool
    """Whether any reply is a success."""
    agent_seen: bool
    message: str
    """The plan as it is sent, to send again."""


class BatchRecord(Versioned):
    attempts: dict[str, Attempt]


class Identity(Versioned):
    password: str = Field(pattern="^[0-9a-f]{48}$", repr=False)


class LastStamp(Versioned):
    stamp: int = Field(ge=0)


_Model = TypeVar("_Model", bound=Versioned)


class Storage:
    def __init__(self, swift: ObjectStore) -> None:
        self._swift = swift

    def prove_right_to_write(self) -> None:
        """Do this before using the operator's broker login. Any role, even reader, may start a workflow."""
        try:
            self._put("access-check", b"", time.time())
        except ClientException as error:
            # The store looks at its quota only for those who may write.
            if error.http_status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                raise

    def call(self, call_id: str) -> CallRecord | None:
        return self._load(CallRecord, f"calls/{call_id}.json")

    def save_call(self, call: CallRecord) -> None:
        self._put(f"calls/{call.call_id}.json", call.model_dump_json().encode(), call.deadline)

    def reply(self, call: CallRecord) -> bytes | None:
        return self._get(f"replies/{call.call_id}.json")

    def save_reply(self, call: CallRecord, reply: bytes) -> None:
        self._put(f"replies/{call.call_id}.json", reply, call.deadline)

    def save_output(self, call: CallRecord, output: Any) -> str:
        return self._put(f"output/{call.call_id}.json", json.dumps(output).encode(), call.deadline)

    def find_unclaimed_reply(self, call: CallRecord) -> bytes | None:
        return self._get(f"unclaimed/{call.agent}/{call.call_id}.json")

    def save_unclaimed_reply(self, agent: str, call_id: str, reply: bytes) -> None:
        """Kept by agent, so that no server can answer for another."""
        self._put(f"unclaimed/{agent}/{call_id}.json", reply, time.time())

    def batch(self, batch_id: str) -> BatchRecord | None:
        return self._load(BatchRecord, f"batches/{batch_id}.json")

    def save_batch(self, batch_id: str, batch: BatchRecord) -> None:
        last = max((attempt.deadline or 0 for attempt in batch.attempts.values()), default=0)
        self._put(f"batches/{batch_id}.json", batch.model_dump_json().encode(), last)

    def list_agents(self) -> set[str]:
        return {entry.name.split("/")[1] for entry in self._swift.listing(CONTAINER, "agents/") or ()}

    def identity(self, agent: str) -> Identity | None:
        return self._load(Identity, f"agents/{agent}/identity.json")

    def save_identity(self, agent: str, identity: Identity) -> None:
        self.save_agent_file(agent, "identity.json", identity.model_dump_json())

    def take_next_stamp(self, agent: str, at_least: int) -> int:
        """Hold the agent's lock. Stamps then rise whatever the executors' clocks say."""
        last = self._load(LastStamp, f"agents/{agent}/stamp.json")
        stamp = max(at_least, last.stamp + 1 if last else 0)
        self.save_agent_file(agent, "stamp.json", LastStamp(stamp=stamp).model_dump_json())
        return stamp

    def save_agent_file(self, agent: str, name: str, content: str) -> str:
        return self._put(f"agents/{agent}/{name}", content.encode())

    def user_data(self, agent: str) -> UserData | None:
        content = self._get(name := f"agents/{agent}/user-data")
        return UserData(self._swift.reference(CONTAINER, name), content.decode()) if content else None

    def delete_agent(self, agent: str) -> None:
        # By name, since a listing may lag.
        names = ("identity.json", "stamp.json", "agent.conf", "user-data")
        self._swift.delete_many(CONTAINER, [f"agents/{agent}/{name}" for name in names])

    def _get(self, name: str) -> bytes | None:
        stored = self._swift.get(CONTAINER, name, MAX_OBJECT_BYTES)
        return stored.content if stored else None

    def _put(self, name: str, content: bytes, deadline: float | None = None) -> str:
        """Return the object's reference. What belongs to a call expires."""
        headers = {}
        if deadline is not None:
            headers["X-Delete-After"] = str(int(max(deadline - time.time(), 0)) + KEPT_SECONDS)
        try:
            self._swift.put(CONTAINER, name, content, headers)
        except ClientException as error:
            if error.http_status != HTTPStatus.NOT_FOUND:
                raise
            self._swift.put_container(CONTAINER)
            self._swift.put(CONTAINER, name, content, headers)
        return self._swift.reference(CONTAINER, name)

    def _load(self, model: type[_Model], name: str) -> _Model | None:
        content = self._get(name)
        try:
            return None if content is None else model.model_validate_json(content)
        except ValidationError as error:
            for fault in error.errors():
                if fault["loc"] == ("format",):
                    known = model.model_fields["format"].default
                    raise UnsupportedFormat.of(f"{CONTAINER}/{name}", fault["input"], known) from None
            raise InvalidFile(f"{CONTAINER}/{name} is damaged. Delete it.") from None
