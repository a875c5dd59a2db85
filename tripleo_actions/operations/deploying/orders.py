"""What a caller asks of a deployment or a preview."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Order:
    container: str
    minutes: int
    revision: int | None = None
    skip_deploy_identifier: bool = False
    allow_destroy: bool = False
    configures: bool = False
    run_steps: bool = False
    """Whether the workflow runs the revision's steps itself, if it has any."""
    approval: bool = False
    preview_id: str | None = None
    preview_unread: bool = False
    with_passwords: bool = False
    """Whether an older revision may bring back secrets that were replaced since."""
    deployment_id: str | None = None
    """The record that an earlier task began."""
    replace: tuple[str, ...] = ()
    """The paths of resources to replace although they have not changed."""
    expected_revision: int | str | None = None
    pending_inputs: frozenset[str] = frozenset()
    """In a system's preview, the inputs that are known only after another plan's deployment."""
    watched_outputs: frozenset[str] = frozenset()
    """And the outputs that the system's other plans will take."""

    def identifier(self, started_at: datetime) -> int | str:
        return "" if self.skip_deploy_identifier else int(started_at.timestamp())
