"""Error codes of plans and deployments."""

from typing import Any

from overcloud_pack.errors import PackError


class PlanNotFound(PackError):
    """There is no such plan, or the container of that name is no plan."""


class PlanExists(PackError):
    """The name is taken."""


class InvalidPlan(PackError):
    """The plan, or the plan after the change, is not valid. Nothing was stored."""


class TemplateError(PackError):
    """A Jinja2 source cannot be rendered."""


class InvalidArchive(PackError):
    """The archive is broken, or holds something that a plan may not."""


class SourceForbidden(PackError):
    """The operator does not allow this source_url."""


class SourceUnreachable(PackError):
    """The source_url cannot be fetched."""


class StaleRevision(PackError):
    """The plan is no longer at expected_revision."""


class DamagedHistory(PackError):
    """Objects or containers of the plan are missing or damaged. repair_plan rebuilds it."""


class DamagedRecord(PackError):
    """A stored record of a deployment, a preview, a run of steps or the plan's servers cannot be read."""

    @classmethod
    def of(cls, path: str) -> "DamagedRecord":
        return cls(f"{path} is damaged. Run repair_plan, which mends it or sets it aside.")


class PlanInUse(PackError):
    """Other plans take inputs from the plan."""


class StackExists(PackError):
    """The plan's stack lives, so the plan stays."""


class StackRejected(PackError):
    """Heat refused the templates or the parameters."""

    def __init__(self, *arguments: Any, reason: str = "") -> None:
        super().__init__(*arguments)
        self.reason = reason or self.message
        """Heat's own words."""


class DeploymentRefused(PackError):
    """The deployment would harm the live stack, or cannot work. Heat was not called."""


class DeploymentInProgress(PackError):
    """The plan is being deployed or undeployed already."""


class StepFailed(PackError):
    """A configuration step failed on a server. `details` has the step, the server and its stderr."""


class StepInDoubt(PackError):
    """A step with `once` may have run already. Deploy again with it in `assume_done` or in `run_again`."""


class DriftFound(PackError):
    """The stack changed, failed or vanished outside the pack."""


class MaintenanceFailed(PackError):
    """The work failed for some plans or agents, which `problems` names. The rest were done."""


class DeploymentFailed(PackError):
    """Heat's stack operation failed, or ran past `timeout`."""


class StalePreview(PackError):
    """The plan or the stack changed after the preview, or the preview was used. Nothing was changed."""


class DeploymentCancelled(PackError):
    """Someone cancelled the deployment. `get_deployment_status` says what became of the stack."""


class DeploymentRolledBack(PackError):
    """The deployment failed with the code in `details.failure`. The last good revision is deployed again."""


class DeploymentRejected(PackError):
    """Someone rejected the deployment while it waited for approval. Nothing was changed."""


class SystemFailed(PackError):
    """Some of a system's plans failed, and those that depend on them were not touched."""
