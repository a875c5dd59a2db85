"""Sealed credentials: what lets a workflow go on once Mistral has dropped its caller's token."""

from datetime import datetime, timedelta, timezone
from typing import Any, Literal

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from overcloud_pack.config import settings
from overcloud_pack.errors import CredentialsExpired, Forbidden, Misconfigured

Caller = tuple[str | None, str | None, str | None]


class Credentials(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    token: str = Field(repr=False)
    expires_at: datetime
    caller: Caller = (None, None, None)
    """The user, the project and the cron trust that Mistral's context named."""
    trust_id: str | None = Field(default=None, repr=False)
    """A cron trigger's trust, or one that release 0.1 made."""
    execution_id: str | None = None
    """The execution that the user started."""
    lasting: bool = False
    """Whether the execution is to have a trust of its own, which `trusts` makes and finds."""
    later_token: str | None = Field(default=None, repr=False, exclude=True)
    """The token with which the same caller has resumed the execution or rerun a task."""

    @property
    def scheduled(self) -> bool:
        """Whether a cron trigger started the work."""
        return self.caller[2] is not None


def take_from_direct_call(context: Any) -> Credentials:
    return Credentials(
        token=_require_own_token(context.security),
        expires_at=_compute_expiry(),
        trust_id=context.security.trust_id,
        execution_id=context.execution.workflow_execution_id,
    )


def take_from_request(request: Any, execution_id: str) -> Credentials:
    """The credentials of whoever is calling the engine now. `request` is Mistral's context."""
    return Credentials(
        token=_require_own_token(request),
        expires_at=_compute_expiry(),
        caller=_identify_caller(request),
        trust_id=request.trust_id,
        execution_id=execution_id,
    )


def seal(credentials: Credentials) -> str:
    return _make_cipher().encrypt(credentials.model_dump_json().encode()).decode()


def unseal(request: Any, sealed: str) -> Credentials:
    try:
        credentials = Credentials.model_validate_json(_make_cipher().decrypt(str(sealed).encode()))
    except (InvalidToken, ValidationError):
        raise Forbidden("The credentials were not sealed with any of this node's sealing_keys.") from None
    if credentials.expires_at < datetime.now(timezone.utc):
        raise CredentialsExpired("The workflow has outlived trust_lifetime. Start it again.")
    # Every member of the project can read an action's inputs, and so could replay them.
    if not _belong_to(credentials, request):
        raise Forbidden("The credentials belong to another user.")
    if request.auth_token and request.auth_token != credentials.token:
        return credentials.model_copy(update={"later_token": request.auth_token})
    return credentials


def _belong_to(credentials: Credentials, request: Any) -> bool:
    if request.is_target:
        return False
    if request.auth_token:
        return _identify_caller(request) == credentials.caller
    # After an executor's death Mistral names no user, but still names the execution.
    return bool(request.root_execution_id == credentials.execution_id)


def _identify_caller(request: Any) -> Caller:
    return request.user_id, request.project_id, request.trust_id


def _require_own_token(security: Any) -> str:
    if security.is_target:
        # With these headers the caller states a user and a project that nobody has checked.
        raise Forbidden("The pack works on Mistral's own cloud only. Leave out the X-Target headers.")
    if not security.auth_token:
        raise CredentialsExpired("The action has no token. Hand it `credentials` from pack_credentials().")
    return str(security.auth_token)


def _compute_expiry() -> datetime:
    return datetime.now(timezone.utc) + timedelta(seconds=settings.trust_lifetime)


def _make_cipher() -> MultiFernet:
    try:
        return MultiFernet(Fernet(key) for key in settings.sealing_keys)
    except ValueError:
        raise Misconfigured("Set sealing_keys in [overcloud_pack] to one or more Fernet keys.") from None
