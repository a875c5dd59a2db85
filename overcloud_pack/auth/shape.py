"""What differs between the cloud's Mistral and a local engine. No action asks which one it runs in."""

from overcloud_pack.auth import trust_release, trusts
from overcloud_pack.auth.credentials import Credentials
from overcloud_pack.services.cloud import Cloud


class Shape:
    """The cloud's Mistral, which works with its caller's token and then with a trust."""

    def log_in(self, credentials: Credentials) -> Cloud:
        return trusts.log_in(credentials)

    def renew_login(self, credentials: Credentials) -> Cloud | None:
        """With a fresh token, if one can be had."""
        granted = trusts.redeem(credentials)
        return Cloud(granted) if granted else None

    def can_renew_fully(self) -> bool:
        """Whether Heat can make a lasting trust from a renewed token."""
        return False

    def prepare_for_long_work(self, credentials: Credentials) -> list[str]:
        """Returns warnings."""
        return trusts.ensure(credentials)

    def make_trust(self, credentials: Credentials) -> None:
        trusts.make(credentials)

    def release_trusts(self, execution_id: str, ran: trust_release.Period | None) -> bool:
        return trust_release.release(execution_id, ran)


current = Shape()
"""A local engine puts its own here as it starts."""
