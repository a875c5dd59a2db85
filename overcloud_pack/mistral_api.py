"""What actions ask of Mistral's own API, as the caller."""

import json
from typing import Any
from urllib.parse import quote

from keystoneauth1 import exceptions
from keystoneauth1.session import Session


class MistralApi:
    def __init__(self, session: Session, url: str) -> None:
        self._session = session
        self._url = url

    def environment(self, name: str) -> Any:
        """The variables of a Mistral environment, or None."""
        found = self._get(f"environments/{quote(name, safe='')}")
        variables = found and found["variables"]
        return json.loads(variables) if isinstance(variables, str) else variables

    def is_running(self, execution_id: str) -> bool:
        return self.state(execution_id) in ("RUNNING", "PAUSED")

    def state(self, execution_id: str) -> str | None:
        """None for an execution that was deleted."""
        found = self._get(f"executions/{quote(execution_id, safe='')}?fields=id,state")
        return str(found["state"]) if found else None

    def failure(self, execution_id: str) -> str | None:
        """The message with which one of the pack's workflows failed."""
        found = self._get(f"executions/{quote(execution_id, safe='')}") or {}
        message: str | None = (json.loads(found.get("output") or "{}") or {}).get("message")
        return message

    def resume(self, execution_id: str) -> None:
        self._put(execution_id, {"state": "RUNNING"})

    def cancel(self, execution_id: str, reason: str) -> None:
        self._put(execution_id, {"state": "CANCELLED", "state_info": reason})

    def _put(self, execution_id: str, change: dict[str, str]) -> None:
        self._session.put(f"{self._url}/executions/{quote(execution_id, safe='')}", json=change)

    def _get(self, path: str) -> Any:
        try:
            return self._session.get(f"{self._url}/{path}").json()
        except exceptions.NotFound:
            return None
