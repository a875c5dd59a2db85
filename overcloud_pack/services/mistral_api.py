"""What actions ask of Mistral's own API, as the caller."""

import json
from typing import Any
from urllib.parse import quote

from keystoneauth1 import exceptions
from keystoneauth1.session import Session


class MistralApi:
    def __init__(self, session: Session, url: str, *other_regions: str) -> None:
        self._session = session
        self._urls = [url, *other_regions]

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

    def failure(self, execution_id: str) -> dict[str, Any]:
        """The error with which one of the pack's workflows failed."""
        found = self._get(f"executions/{quote(execution_id, safe='')}") or {}
        return dict((json.loads(found.get("output") or "{}") or {}).get("error") or {})

    def resume(self, execution_id: str) -> None:
        self._put(execution_id, {"state": "RUNNING"})

    def cancel(self, execution_id: str, reason: str) -> None:
        self._put(execution_id, {"state": "CANCELLED", "state_info": reason})

    def _put(self, execution_id: str, change: dict[str, str]) -> None:
        self._request("PUT", f"executions/{quote(execution_id, safe='')}", json=change)

    def _get(self, path: str) -> Any:
        try:
            return self._request("GET", path).json()
        except exceptions.NotFound:
            return None

    def _request(self, method: str, path: str, **options: Any) -> Any:
        """Ask each region in turn. A thing is missing only if every region says so."""
        failures: list[Exception] = []
        for url in self._urls:
            try:
                return self._session.request(f"{url}/{path}", method, **options)
            except (exceptions.NotFound, exceptions.ConnectionError, exceptions.HttpServerError) as error:
                failures.append(error)
        raise min(failures, key=lambda error: isinstance(error, exceptions.NotFound))
