"""Which token Heat gets for an operation on a stack.

Unless it is set to renew tokens, Heat does the whole operation with the token of the request. It also keeps
a trust of the last user for each stack. It makes that from the request's token too, and a trust that is made
from a trust's token ends when that trust does.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from heatclient import exc

from overcloud_pack.auth import shape, trusts
from overcloud_pack.framework.action import Call
from overcloud_pack.services.cloud import Cloud
from tripleo_actions.errors import DeploymentRefused, StackRejected
from tripleo_actions.heat.request.stack_request import Request

# The default timeout is longer than any token, so only a token with less left than this is worth a warning.
_SHORT = timedelta(minutes=30)
_WORTH_RENEWING = timedelta(minutes=5)


@dataclass(frozen=True)
class Login:
    cloud: Cloud
    warnings: list[str]
    trust_ends: bool
    """Whether the trust that Heat keeps for the stack would end with the workflow's."""

    def require_lasting_trust(self, request: Request) -> None:
        """Heat scales with that trust, long after the deployment, and nobody would see it stop."""
        if self.trust_ends and "::ScalingPolicy" in json.dumps(request.to_dict()):
            raise DeploymentRefused(
                "Your token has ended, so Heat would get a trust that ends too, and the stack's scaling "
                "policies would stop with it. Log in, and deploy again."
            )


def choose_login(call: Call, minutes: int, *, heat_has_trust: bool) -> Login:
    """`heat_has_trust` says that the stack exists, and that this same user made its last operation."""
    cloud, now = call.cloud, datetime.now(timezone.utc)
    timeout = timedelta(minutes=minutes)
    ages = cloud.token_expires_at - now < _SHORT or now - cloud.token_issued_at > _WORTH_RENEWING
    # Heat cannot make a trust from any token of a cron trigger, so a fresh one loses nothing.
    loses_nothing = heat_has_trust or call.credentials.scheduled or shape.current.can_renew_fully()
    if cloud.token_expires_at < now + timeout and ages and loses_nothing:
        fresh = shape.current.renew_login(call.credentials)
        if fresh and fresh.token_expires_at > cloud.token_expires_at:
            cloud = fresh
    warnings = []
    if cloud.token_expires_at < now + min(timeout, _SHORT):
        warnings.append(
            f"Heat gets a token that ends at {trusts.format_minute(cloud.token_expires_at)}. If it is "
            "still working then, it fails, unless it has reauthentication_auth_method = trusts."
            + ("" if cloud.by_trust else " Log in again to give it a fresh token.")
        )
    if trust_ends := cloud.by_trust and not heat_has_trust and not call.credentials.scheduled:
        warnings.append(
            "Your token has ended, so the trust that Heat keeps for the stack is made from the workflow's, "
            f"and ends with it at {trusts.format_minute(call.credentials.expires_at)}. Deployments "
            "work after that; Heat's unattended work, such as autoscaling, does not."
        )
    return Login(cloud, warnings, trust_ends)


@contextmanager
def explain_trust_failures(call: Call, stack_name: str) -> Iterator[None]:
    """Heat says only "Internal Error" when Keystone refuses it a trust, and would do so on every retry."""
    try:
        yield
    except exc.HTTPInternalServerError as error:
        if (error.error.get("error") or {}).get("type") != "RemoteError":
            raise
        needs = (
            f"Heat could not change stack {stack_name}. It needs a new trust when a stack is new, when "
            "another user changed it last, or when its trust has ended"
        )
        if call.credentials.scheduled:
            raise DeploymentRefused(
                f"{needs}, and none can be made from a cron trigger's. Deploy the plan once by hand as "
                f"{call.cloud.user_name}, who owns the trigger; the trigger can then update it."
            ) from None
        if call.cloud.by_application_credential:
            raise StackRejected(
                f"{needs}, and Keystone by default refuses trusts to application credentials. "
                "Log in with a password for this one deployment."
            ) from None
        raise
