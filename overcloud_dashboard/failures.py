"""Says in a plain sentence why a call failed."""

import re
from dataclasses import dataclass
from http import HTTPStatus

from keystoneauth1.exceptions import ConnectionError as Unreachable

from overcloud_dashboard.wording import reword
from overcloud_pack.client import ClientError, Refused

_NOT_INSTALLED = re.compile(r"Failed to find action|Workflow not found|Invalid input \[name=")


@dataclass(frozen=True)
class Failure:
    sentence: str
    status: HTTPStatus
    is_damage: bool = False

    @property
    def needs_login(self) -> bool:
        return self.status == HTTPStatus.UNAUTHORIZED

    @property
    def may_pass(self) -> bool:
        return self.status == HTTPStatus.SERVICE_UNAVAILABLE


def describe_failure(error: ClientError) -> Failure:
    code = error.code if isinstance(error, Refused) else None
    if code == "CredentialsExpired" or error.status == HTTPStatus.UNAUTHORIZED:
        return Failure("Your login has expired.", HTTPStatus.UNAUTHORIZED)
    if code in ("ServiceUnavailable", "Busy"):
        return Failure(str(error), HTTPStatus.SERVICE_UNAVAILABLE)
    if code is None and _NOT_INSTALLED.search(str(error)):
        sentence = (
            "Mistral does not have overcloud-pack, or has an older release than this panel. "
            "Ask the cloud's operator to install it."
        )
        return Failure(sentence, HTTPStatus.NOT_IMPLEMENTED)
    if isinstance(error.__cause__, Unreachable) or (error.status or 0) >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Failure(
            f"{error.service} is not answering. Try again in a moment.", HTTPStatus.SERVICE_UNAVAILABLE
        )
    if code in ("PlanNotFound", "NotFound") or error.status == HTTPStatus.NOT_FOUND:
        return Failure(reword(error), HTTPStatus.NOT_FOUND, "repair_plan" in str(error))
    return Failure(reword(error), HTTPStatus.CONFLICT, "repair_plan" in str(error))
