"""What actions ask of Mistral's own API, as the caller."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from keystoneauth1 import exceptions
from keystoneauth1.session import Session

CLOUDS_ENGINE = "cloud"


class MistralApi:
    engine_id = CLOUDS_ENGINE
    """Tells it from the other engines that work on the same plans."""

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

    def describe(self, execution_id: str) -> tuple[str, dict[str, Any]]:
        """An execution's workflow and inputs, which are empty if there is no such execution."""
        found = self._get(f"executions/{quote(execution_id, safe='')}") or {}
        return found.get("workflow_name", ""), json.loads(found.get("input") or "{}")

    def start(self, execution_id: str, workflow: str, inputs: dict[str, Any]) -> None:
        """A repeat with the same id starts nothing."""
        body = {"id": execution_id, "workflow_name": workflow, "input": json.dumps(inputs)}
        self._request("POST", "executions", json=body)

    def list_triggers(self, project_id: str) -> list[dict[str, Any]]:
        """The project's own cron triggers, each with its `inputs`."""
        return [
            {**trigger, "inputs": json.loads(trigger.get("workflow_input") or "{}") or {}}
            for trigger in self._request("GET", "cron_triggers").json()["cron_triggers"]
            if trigger.get("project_id") == project_id
        ]

    def delete_trigger(self, trigger_id: str) -> None:
        with suppress(exceptions.NotFound):
            self._request("DELETE", f"cron_triggers/{quote(trigger_id, safe='')}")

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
