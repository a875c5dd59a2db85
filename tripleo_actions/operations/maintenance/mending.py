"""Finding and mending a plan's damaged records. Call these under the plan's lock."""

from contextlib import suppress
from dataclasses import dataclass, field

from overcloud_pack.errors import NotFound, PackError, Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.service_errors import translate_errors
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import ownership, policies, records
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan.policy import WHOLE_STACK, Policy
from tripleo_actions.store import names
from tripleo_actions.store.records.deployments import Deployment, Deployments, Outcome
from tripleo_actions.store.records.documents import COUNTED_ID
from tripleo_actions.store.records.kinds import read_damaged
from tripleo_actions.store.records.previews import Previews
from tripleo_actions.store.recovery.backups import Backups


@dataclass
class RecordDamage:
    call: Call
    plan_name: str
    unreadable: dict[str, bytes]
    orphan: Stack | None = None
    """The plan's own stack, if the record that its tag names is damaged or gone."""
    warnings: list[Problem] = field(default_factory=list)

    @classmethod
    def find(cls, call: Call, plan_name: str) -> "RecordDamage":
        found = cls(call, plan_name, read_damaged(call.cloud.swift, plan_name))
        try:
            with translate_errors():
                stack = Stacks(call.cloud).find(plan_name)
        except PackError as error:
            found.warnings.append(
                Problem(f"Whether the stack's record is there is not known. {error.message}")
            )
            return found
        deployments = Deployments(call.cloud.swift, plan_name)
        if (
            stack
            and COUNTED_ID.fullmatch(stack.deployment_id or "")
            and not deployments.get(stack.deployment_id)
        ):
            is_orphan = not records.find_running(deployments, stack) and ownership.is_own(
                PlanContext(call, plan_name), stack
            )
            found.orphan = stack if is_orphan else None
        return found

    @property
    def problems(self) -> list[Problem]:
        causes = dict.fromkeys(self.unreadable, "is damaged")
        if self.orphan:
            name = f"{names.DEPLOYMENTS_PREFIX}{self.orphan.deployment_id}"
            causes.setdefault(name, "is missing, and is the record of what the stack runs")
        history = names.name_history_container(self.plan_name)
        return [Problem(cause, f"{history}/{name}") for name, cause in causes.items()]

    @property
    def set_aside(self) -> dict[str, bytes]:
        return {
            names.set_aside(name, content): content for name, content in self.unreadable.items() if content
        }

    def list_losses(self) -> list[Problem]:
        saved, history = self._saved_deployments(), names.name_history_container(self.plan_name)
        mended = {names.DEPLOYMENTS_PREFIX + record.id for record in saved.values() if record.outcome}
        losses = [
            Problem(_describe_loss(name), f"{history}/{name}")
            for name in self.unreadable
            if name not in mended and not name.startswith(names.HOLDER_PREFIX)
        ]
        if self.orphan and self._orphans_revision(saved) is None:
            losses.insert(0, Problem("Which revision the stack runs is not known until the next deployment."))
        return losses

    def mend(self) -> None:
        """Only deployments come from backups: an old record of servers or steps would pass for today's."""
        swift, history = self.call.cloud.swift, names.name_history_container(self.plan_name)
        saved, deployments = self._saved_deployments(), Deployments(swift, self.plan_name)
        mended = {name: record for name, record in saved.items() if record.outcome}
        if self.orphan and self.orphan.deployment_id not in mended:
            mended[str(self.orphan.deployment_id)] = self._stand_in(
                self.orphan, self._orphans_revision(saved)
            )
        swift.put_many(history, [Upload(name, content, {}) for name, content in self.set_aside.items()])
        for record in mended.values():
            deployments.put(record)
        rewritten = {names.DEPLOYMENTS_PREFIX + name for name in mended}
        swift.delete_many(history, [name for name in self.unreadable if name not in rewritten])

    def _saved_deployments(self) -> dict[str, Deployment]:
        """The newest backed-up copy of each lost record. An id names one deployment, in any lineage."""
        prefix, backups = names.DEPLOYMENTS_PREFIX, Backups(self.call.cloud.swift)
        wanted = {name.removeprefix(prefix) for name in self.unreadable if name.startswith(prefix)}
        wanted |= {str(self.orphan.deployment_id)} if self.orphan else set()
        documents, found = (
            Deployments(self.call.cloud.swift, self.plan_name).documents,
            dict[str, Deployment](),
        )
        for backup in reversed(backups.of_plan(self.plan_name) if wanted else []):
            objects: dict[str, bytes] = {}
            with suppress(NotFound):
                objects = backups.open(backup).objects if wanted - found.keys() else {}
            for name in wanted - found.keys():
                with suppress(KeyError, DamagedRecord):
                    found[name] = documents.parse(name, objects[prefix + name])
        return found

    def _orphans_revision(self, saved: dict[str, Deployment]) -> int | None:
        """The preview that the deployment took knows it too."""
        tag = self.orphan.deployment_id if self.orphan else None
        if tag in saved:
            return saved[str(tag)].revision
        previews = Previews(self.call.cloud.swift, self.plan_name).newest_first()
        return next((preview.revision for preview in previews if preview.used_by == tag), None)

    def _stand_in(self, stack: Stack, revision: int | None) -> Deployment:
        record = records.make_record(self.call, str(stack.deployment_id), "deploy", "in_heat", 0).changed(
            revision=revision,
            execution=None,
            workflow_execution=None,
            user="unknown",
            proposed_by=None,
            stack_id=stack.id,
            stack_status=stack.status,
        )
        checkout = open_plans(self.call).read(self.plan_name)
        deployed = records.open_revision(checkout, record)
        rules = policies.load_from_plan(deployed or checkout.plan)
        if deployed is None and open_plans(self.call).container(self.plan_name).stack_has_policy:
            # It had a policy, and the strictest guess is safe: a deployment can always lift that.
            rules = rules.with_(Policy(protect=[WHOLE_STACK]))
        record = record.changed(policy=rules, steps_pending=STEPS_FILE in (deployed or checkout.plan))
        outcome: Outcome = (
            "FAILED" if stack.status.endswith("_FAILED") or stack.action == "ROLLBACK" else "SUCCESS"
        )
        return record.finished(outcome, "Its record was lost, and this one was made from the stack.")


def _describe_loss(name: str) -> str:
    if name.startswith(names.DEPLOYMENTS_PREFIX):
        return "who deployed this, and when, is no longer known"
    if name.startswith("preview"):
        return "preview again, and propose again what waited on it"
    if name.startswith(names.ACTIVITY_PREFIX):
        return "no copy is left"
    return "the next deployment runs the steps again whose outcome is no longer known"
