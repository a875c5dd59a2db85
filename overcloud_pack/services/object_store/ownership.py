"""A project's own containers, on a store where another project may hold the name that we want.

Unless it has implicit tenants, Ceph keeps one set of names for the whole cloud. Whoever comes first gets
`murano.agents`, and may open it to all. So a container counts only if the project's own account lists it,
and one whose name cannot be had is made as NAME.PROJECT_ID.
"""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from urllib.parse import quote

import requests

from overcloud_pack.errors import PackError

# Takes a method, what follows the account's URL, and headers.
Send = Callable[[str, str, Mapping[str, str]], requests.Response]
# Makes the error for a reply that was not expected.
Refusal = Callable[[str, int], Exception]

# Ceph also refuses names of fewer than three characters.
_NOT_TO_BE_HAD = (HTTPStatus.CONFLICT, HTTPStatus.BAD_REQUEST)


class ContainerUnavailable(PackError):
    """The object store gave the project no container: the name is another's, or a quota is used up."""


class OwnContainers:
    """Remembers what it has found, so it should live no longer than one action."""

    def __init__(self, send: Send, refusal: Refusal, project_id: str) -> None:
        self._send = send
        self._refusal = refusal
        self._suffix = f".{project_id}" if project_id else ""
        self._owned: set[str] = set()

    def strip_project(self, real_name: str) -> str:
        return real_name.removesuffix(self._suffix)

    def find(self, name: str) -> str | None:
        """The real name of the project's container."""
        return self._known(name) or self._look_up(name)

    def ensure(self, name: str, headers: Mapping[str, str]) -> str:
        """Make the container, or add to its metadata, and return its real name."""
        found = self._look_up(name) or self._create(name, headers)
        # Ceph refuses a second PUT of a container that has an ACL.
        if headers:
            self._require(self._send("POST", f"/{quote(found)}", headers), "Container POST failed")
        return found

    def _create(self, name: str, headers: Mapping[str, str]) -> str:
        for candidate in (name, name + self._suffix):
            reply = self._send("PUT", f"/{quote(candidate)}", headers)
            if reply.status_code not in _NOT_TO_BE_HAD:
                self._require(reply, "Container PUT failed")
                self._owned.add(candidate)
                return candidate
            # A colleague who makes it at the same moment causes a conflict too.
            if found := self._look_up(name):
                return found
        raise ContainerUnavailable(
            f"The object store refuses the container {name}, also as {candidate} "
            f"({reply.status_code} {reply.text[:60]}). If another project holds these names, ask the "
            "operator to free one. If this project has too many containers, delete some."
        )

    def forget(self, real_name: str) -> None:
        self._owned.discard(real_name)

    def _known(self, name: str) -> str | None:
        # The longer name stays in use after the other project has given up the plain one.
        return next((name for name in (name + self._suffix, name) if name in self._owned), None)

    def _look_up(self, name: str) -> str | None:
        reply = self._send("GET", f"?format=json&stats=false&prefix={quote(name)}", {})
        self._require(reply, "Account GET failed")
        listed = {entry["name"] for entry in (reply.json() if reply.content else [])}
        self._owned -= {name, name + self._suffix} - listed
        self._owned |= listed
        return self._known(name)

    def _require(self, reply: requests.Response, failure: str) -> None:
        if reply.status_code >= HTTPStatus.MULTIPLE_CHOICES:
            raise self._refusal(failure, reply.status_code)
