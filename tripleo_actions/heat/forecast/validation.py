"""Heat's preview of a new stack from the request, which checks every template with its values."""

from overcloud_pack.caching import cached_property
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.forecast.live import LiveStack, Path
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.api import AT_QUOTA, PREVIEW_NAME
from tripleo_actions.plan.secrets.masking import Secrets


class CreatePreview:
    """Heat is asked only when needed, since it looks at every member of every group."""

    def __init__(self, live: LiveStack, request: Request, secrets: Secrets) -> None:
        self._live, self._request, self._secrets = live, request, secrets

    def validate(self) -> None:
        self._names  # noqa: B018

    def has(self, path: Path) -> bool:
        """Whether the preview lists the resource, or anything inside it."""
        return "-".join([PREVIEW_NAME, *path]) in self._names

    @cached_property
    def _names(self) -> set[str]:
        if self._request.pending:
            return set()
        try:
            listed = self._live.stacks.preview_create(self._request, self._secrets)
        except StackRejected as error:
            # A project at its quota may update its stacks, but not preview a new one.
            if self._live.exists and AT_QUOTA in error.reason:
                return set()
            raise
        return {
            name
            for entry in listed
            for name in (entry["stack_name"], f"{entry['stack_name']}-{entry['resource_name']}")
        }
