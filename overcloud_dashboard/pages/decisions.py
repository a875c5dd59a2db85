"""Previewing, deploying, approving, rejecting, cancelling and undeploying."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from django.shortcuts import redirect
from horizon import forms

from overcloud_dashboard.forms import Form, Line, name_confirmation
from overcloud_dashboard.jobs import JobPage
from overcloud_dashboard.page import Entry, url
from overcloud_pack.caching import cached_property
from overcloud_pack.client import ClientError, Execution, Job, Refused, result_of
from overcloud_pack.client.jobs import PREVIEW

_MOST_RESOURCES = 200


class Preview(JobPage):
    title, tab, button = "Preview", "deploy", "Preview"
    intro = "A preview asks Heat what a deployment would change. It changes nothing itself."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.preview()

    def done(self, execution: Execution, result: Entry) -> Any:
        return redirect(url("confirm", self.name, item=execution.id))


class _Watched(JobPage):
    """Work that may take hours. The Deploy tab follows it."""

    tab = "deploy"

    def still_running(self, execution: Execution) -> Any:
        return redirect(url("deploy", self.name, execution=execution.id))

    def refused(self, execution: Execution, error: ClientError) -> Any:
        """The tab shows the record, or why there is none. So a quick failure looks like a slow one."""
        return self.still_running(execution)


class _WithPreview(_Watched):
    """Shows a preview, and has each of its losses confirmed."""

    template = "preview.html"
    preview: Any

    def confirmations(self) -> Entry:
        # A group's members and their own resources are confirmed together.
        names = dict.fromkeys(
            (destroy.get("field") or destroy["message"]).partition("/")[0]
            for destroy in self.preview["destroys"]
        )
        fields = {
            f"loss_{index}": forms.BooleanField(
                label=f"I accept the losses of {name}",
                error_messages={"required": "Confirm this loss, or change the plan."},
            )
            for index, name in enumerate(names)
        }
        return {**fields, "confirmation": name_confirmation(self.name)} if fields else {}

    def context(self) -> Entry:
        changes = self.preview["resource_changes"]
        kinds = [kind for kind in ("deleted", "replaced", "updated", "added") if changes.get(kind)]
        return {
            "preview": self.preview,
            "blocked": bool(self.preview["protected"]),
            "changes": [(kind, len(changes[kind]), changes[kind][:_MOST_RESOURCES]) for kind in kinds],
        }


class Confirm(_WithPreview):
    title, button = "Preview", "Deploy"
    intro = (
        "Deploying does exactly this. It is refused if the plan or the stack has changed since the preview."
    )

    @cached_property
    def preview(self) -> Entry:
        return result_of(self.client, self.execution(PREVIEW))

    def form(self, **bound: Any) -> Form:
        required = self.preview["approval"] != "none"
        fields = {
            "approval": forms.BooleanField(
                label="Wait for approval",
                required=False,
                initial=required,
                disabled=required,
                help_text="The plan's policy requires it."
                if required
                else "Nothing changes until someone approves.",
            ),
            "timeout": forms.IntegerField(label="Minutes that Heat may take", min_value=1, initial=240),
        }
        if self.preview["destroys"] and not self.preview["needs_allow_destroy"]:
            doubtful = forms.BooleanField(
                label="Let Heat replace these resources if it has to",
                required=False,
                help_text="Otherwise the deployment stops at such a resource, and keeps it.",
            )
            return Form({"allow_destroy": doubtful, **fields}, **bound)
        return Form({**self.confirmations(), **fields}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        inputs = {
            "preview_id": self.preview["preview_id"],
            "allow_destroy": self.preview["needs_allow_destroy"] or bool(values.get("allow_destroy")),
            "approval": values["approval"],
            "timeout": values["timeout"],
        }
        return self.jobs.deploy(**inputs)


class Approve(_WithPreview):
    title, button = "Approve Deployment", "Approve"
    intro = "The deployment goes on under your login, and does exactly this."

    @cached_property
    def preview(self) -> Entry:
        status = self.read_beside_plan(self.handle.deployments.status)
        waiting = status["awaiting_approval"]
        proposal = self.chosen(
            [entry for entry in waiting if entry["preview"] or entry["operation"] != "deploy"],
            "waiting deployment",
            "deployment_id",
        )
        return {
            **(proposal["preview"] or {}),
            **{key: proposal[key] for key in ("proposed_by", "operation", "subject", "command")},
        }

    def show(self, template: str, context: Mapping[str, Any], status: int = HTTPStatus.OK) -> Any:
        return super().show("proposal.html" if "proposal" in context else template, context, status)

    def context(self) -> Entry:
        if self.preview["operation"] == "deploy":
            return super().context()
        deletions = _read_deletions(self) if self.preview["operation"] == "undeploy" else {}
        return {"proposal": self.preview, **deletions}

    def form(self, **bound: Any) -> Form:
        if self.preview["operation"] == "deploy":
            return Form(self.confirmations(), **bound)
        return Form({"confirmation": name_confirmation(self.name)}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.approve(self.item)


class Reject(_Watched):
    title = button = "Reject Deployment"
    intro = "The stack stays as it is, and the plan keeps its changes."
    dangerous = True

    def fields(self) -> Entry:
        return {
            "reason": Line(
                label="Reason", required=False, max_length=1000, help_text="Kept in the deployment's record."
            )
        }

    def form(self, **bound: Any) -> Form:
        return Form(self.fields(), **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.handle.editing(reason=values["reason"] or None).jobs.reject(self.item or None)


class Cancel(Reject):
    title = button = "Cancel Deployment"
    intro = (
        "No further work starts, and Heat is told to stop. What is done stays done, unless Heat "
        "rolls it back."
    )

    def fields(self) -> Entry:
        rollback = forms.BooleanField(
            label="Have Heat roll the stack back", required=False, help_text="Only while Heat is updating it."
        )
        return {"rollback": rollback, **super().fields()}

    def job(self, values: Entry) -> Job[Any]:
        jobs = self.handle.editing(reason=values["reason"] or None).jobs
        return jobs.cancel(self.item or None, values["rollback"])


def _read_deletions(page: JobPage) -> Entry:
    """A service that is down must not keep a stack from being deleted."""
    try:
        return {"deletions": page.handle.deployments.preview_undeploy()}
    except Refused as error:
        return {"unlisted": str(error), "blocked": error.code == "DeploymentRefused"}


class Undeploy(_Watched):
    template = "proposal.html"
    title = button = "Undeploy"
    intro = (
        "This deletes the plan's stack, with every server and volume in it. The plan and its history stay."
    )
    dangerous = True

    def context(self) -> Entry:
        return _read_deletions(self)

    def form(self, **bound: Any) -> Form:
        return Form({"confirmation": name_confirmation(self.name)}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.undeploy()
