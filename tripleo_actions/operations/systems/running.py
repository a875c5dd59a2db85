"""Carries a system's preview out. The workflow gives each plan its turn once those before it are done."""

import json
from dataclasses import replace
from typing import Any, cast

from overcloud_pack import results
from overcloud_pack.errors import Forbidden, InvalidInput, NotFound, Problem, join_names
from overcloud_pack.framework.action import Call
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.errors import DeploymentRefused, StalePreview, SystemFailed
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import decisions, deployment, previews, records, undeployment
from tripleo_actions.operations.deploying.orders import Order
from tripleo_actions.operations.deploying.upstream import Upstream
from tripleo_actions.operations.editing import intake
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.systems import previewing
from tripleo_actions.plan import policy, system_file
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.files import Files
from tripleo_actions.store.records.runs import Choices
from tripleo_actions.store.records.systems import Member, Operation, Run, SystemStore


class System:
    def __init__(self, call: Call, name: str, run_id: str) -> None:
        self._call, self._name, self._run_id = call, name, run_id
        self._store = SystemStore(call.cloud.swift, name)

    def read_preview(self) -> results.SystemPreview:
        shown = json.loads(self._store.read_part(self._run_id, "shown"))
        return cast(
            results.SystemPreview, {**shown, "proposed_by": self._store.require_run(self._run_id).proposed_by}
        )

    def begin(self, operation: Operation, allow_destroy: bool, approval: bool, is_read: bool) -> list[str]:
        """Refuse it, propose it or start it. Returns the plans whose turn comes first."""
        with self._store.lock():
            run, stage = self._require_unused(operation), self._store.read_stage()
            if run.started_by or run.proposed_by:
                return self._give_turns(run) if run.started_by else []
            self._refuse_losses(run, allow_destroy)
            run.allow_destroy, run.is_read = allow_destroy, is_read
            if any(member.changed for member in run.members.values()):
                run.approval = policy.choose_strictest(run.approval, "anyone" if approval else "none")
            if run.approval == "none":
                return self._start(run)
            run.proposed_by, stage.proposal = self._call.cloud.user_name, run.id
            self._store.put_run(run)
            self._store.put_stage(stage)
            return []

    def approve(self, operation: Operation) -> list[str]:
        with self._store.lock():
            run, user = self._require_unused(operation), self._call.cloud.user_name
            if run.started_by:
                return self._give_turns(run)
            self._require_waiting()
            if run.approval == "another_user" and user == run.proposed_by:
                raise Forbidden(f"The policy requires approval by someone other than {user}.")
            run.approved_by = user
            return self._start(run)

    def reject(self) -> results.Outcome:
        with self._store.lock():
            self._require_waiting()
            self._store.remove_files(self._run_id)
            self._store.put_stage(self._store.read_stage().model_copy(update={"proposal": None}))
        return {"message": f"The proposal for system {self._name} is rejected."}

    def prepare(self, name: str, minutes: int) -> dict[str, Any]:
        """Take the plan as far as its deployment's record. `work` names the workflow that goes on with it."""
        run, context = self._store.require_run(self._run_id), PlanContext(self._call, name)
        member = run.members[name]
        if run.operation == "undeploy":
            work, deployment_id = self._begin_undeployment(context, member, minutes)
        else:
            work, deployment_id = self._begin_deployment(context, run, member, minutes)
        if deployment_id:
            decisions.pass_on_approval(context, deployment_id, str(run.proposed_by), run.approved_by)
        return {"work": work, "deployment_id": deployment_id, "allow_destroy": run.allow_destroy}

    def finish(self, name: str, deployment_id: str | None, failure: str | None) -> list[str]:
        """Note the plan's outcome. Returns the plans whose turn it now is."""
        context = PlanContext(self._call, name)
        if failure and deployment_id and context.deployments.get(deployment_id):
            records.update(
                context,
                deployment_id,
                lambda record: record if record.outcome else record.finished("FAILED", failure),
            )
        with self._store.lock():
            run = self._store.require_run(self._run_id)
            member = run.members[name]
            member.state, member.deployment_id = "failed" if failure else "done", deployment_id
            member.message = failure or (
                f"It is {run.operation}ed." if deployment_id else "It had nothing to do."
            )
            return self._give_turns(run)

    def describe(self) -> results.SystemRun:
        run = self._store.require_run(self._run_id)
        done = sum(bool(member.deployment_id) for member in run.members.values())
        message = f"System {self._name} is {run.operation}ed: {done} of {len(run.members)} plans changed."
        if waits := bool(run.proposed_by and not run.started_by):
            message = (
                f"The {run.operation}ment of system {self._name} waits for approval. Nothing has changed."
            )
        elif any(member.state != "done" for member in run.members.values()):
            message = f"System {self._name} is not {run.operation}ed yet."
        return {
            "message": message,
            "preview_id": run.id,
            "awaiting_approval": waits,
            "plans": [
                {"name": name, "state": member.state, "message": member.message}
                for name, member in run.members.items()
            ],
        }

    def sum_up(self) -> results.SystemRun:
        found = self.describe()
        if found["awaiting_approval"]:
            return found
        self._store.remove_files(self._run_id)
        unfinished = [plan for plan in found["plans"] if plan["state"] != "done"]
        if not unfinished:
            return found
        stopped = [plan["name"] for plan in unfinished if plan["state"] == "waiting"]
        spared = f" These depend on that, and were not touched: {join_names(stopped)}." if stopped else ""
        raise SystemFailed(
            f"Some plans of system {self._name} failed.{spared} Run it again to go on from there",
            [
                Problem(plan["message"] or "It did not finish.", field=plan["name"])
                for plan in unfinished
                if plan["state"] != "waiting"
            ],
        )

    def _require_unused(self, operation: Operation) -> Run:
        run = self._store.require_run(self._run_id)
        if run.operation != operation:
            raise InvalidInput(f"Preview {run.id} is that of a {run.operation}ment.")
        if run.started_by not in (None, self._call.task_key):
            raise StalePreview(f"Preview {run.id} has been used. Preview the system again.")
        return run

    def _require_waiting(self) -> None:
        if self._store.read_stage().proposal != self._run_id:
            raise NotFound(f"Preview {self._run_id} of system {self._name} does not wait for approval.")

    def _refuse_losses(self, run: Run, allow_destroy: bool) -> None:
        if run.refusals:
            problems = [Problem(**refusal) for refusal in run.refusals]
            raise DeploymentRefused(
                "A policy protects what this would destroy, and no flag overrides it", problems
            )
        if run.needs_allow_destroy and not allow_destroy:
            raise DeploymentRefused(
                f"To allow these losses and no others, deploy preview {run.id} with allow_destroy",
                [Problem(**loss) for loss in run.needs_allow_destroy],
                {"system": self._name, "preview_id": run.id},
            )

    def _start(self, run: Run) -> list[str]:
        for name, member in run.members.items():
            if member.changed:
                self._require_as_previewed(PlanContext(self._call, name), run, member)
        run.started_by, stage = self._call.task_key, self._store.read_stage()
        # Any other proposal was previewed before this one's work.
        stage.plans, stage.proposal = list(dict.fromkeys([*stage.plans, *run.members])), None
        turns = self._give_turns(run)
        self._store.put_stage(stage)
        return turns

    def _require_as_previewed(self, context: PlanContext, run: Run, member: Member) -> None:
        if run.operation == "undeploy":
            head = stack.version if (stack := context.find_stack()) else None
        else:
            head = (
                context.read().revision_id()
                if open_plans(self._call).container(context.name).is_plan
                else None
            )
        if head != member.head:
            raise StalePreview(f"Plan {context.name} changed after the preview. Preview the system again.")

    def _give_turns(self, run: Run) -> list[str]:
        """A plan that had nothing to do needs a turn only if one before it did something."""
        for member in run.members.values():
            before = [run.members[name] for name in member.after]
            if member.state == "waiting" and all(earlier.state == "done" for earlier in before):
                if member.changed or any(earlier.deployment_id for earlier in before):
                    member.state, member.started_by = "running", self._call.task_key
                else:
                    member.state, member.message = "done", "It had nothing to do."
        self._store.put_run(run)
        return [name for name, member in run.members.items() if member.started_by == self._call.task_key]

    def _begin_undeployment(
        self, context: PlanContext, member: Member, minutes: int
    ) -> tuple[str, str | None]:
        if (stack := context.find_stack()) is None or not member.changed:
            return "nothing", None
        if stack.version != member.head:
            raise StalePreview(f"Stack {context.name} changed after the preview. Preview the system again.")
        return "undeploy", undeployment.begin(context, minutes, can_wait=True).id

    def _begin_deployment(
        self, context: PlanContext, run: Run, member: Member, minutes: int
    ) -> tuple[str, str | None]:
        call, name = self._call, context.name
        files = system_file.unbundle(archive.unpack(self._store.read_part(run.id, "files")), name)
        order = Order(name, minutes, allow_destroy=run.allow_destroy, preview_unread=not run.is_read)
        record = context.deployments.get(context.deployments.make_id_for(call.task_key))
        if record is None:
            if (shown := self._preview_again(context, run, member, files, order)) is None:
                return "nothing", None
            order = replace(order, preview_id=shown["preview_id"], configures=shown["has_steps"])
            record = context.deployments.require(deployment.begin(call, order, Choices())["deployment_id"])
        checkout = context.read()
        if checkout.number == record.revision:
            previewing.note_upload(call, name, files, checkout.revision_id())
        deployment.review(call, order, record.id)
        return "configure" if STEPS_FILE in checkout.at(record.revision) else "deploy", record.id

    def _preview_again(
        self, context: PlanContext, run: Run, member: Member, files: Files, order: Order
    ) -> results.Preview | None:
        """With the real values of its inputs. None if it has nothing to do after all."""
        call, name, wanted = self._call, context.name, previewing.make_intake(self._name, files)
        if member.head is None:
            intake.create(call.for_step("create"), Edit(name), wanted)
        elif (checkout := context.read()).history.find_made_by(checkout.tip, call.task_key) is None:
            self._require_as_previewed(context, run, member)
            if not member.changed and previewing.has_nothing_to_do(Upstream(call), checkout.plan):
                return None
        shown = previews.preview_source(call, order, Edit(name), wanted)
        if unseen := [
            path for path, id_ in previewing.list_losses(shown) if (path, id_) not in member.losses
        ]:
            raise StalePreview(
                f"Plan {name} would now lose what the preview did not show: {join_names(unseen)}."
            )
        return shown if shown["changed"] or not previewing.is_deployed(Upstream(call).open(name)) else None
