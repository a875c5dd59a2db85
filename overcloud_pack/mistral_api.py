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
        found = self._get(f"executions/{quote(execution_id, safe='')}?fields=id,state")
        return bool(found) and found["state"] in ("RUNNING", "PAUSED")

    def _get(self, path: str) -> Any:
        try:
            return self._session.get(f"{self._url}/{path}").json()
        except exceptions.NotFound:
            return None
