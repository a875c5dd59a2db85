"""Previewing, deploying, approving, rejecting, cancelling and undeploying."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, ClassVar

from django.shortcuts import redirect
from horizon import forms, messages

from overcloud_dashboard.forms import Count, Form, Line, Lines, name_confirmation
from overcloud_dashboard.jobs import JobPage
from overcloud_dashboard.page import Entry, url
from overcloud_dashboard.wording import reword
from overcloud_pack.caching import cached_property
from overcloud_pack.client import ClientError, Execution, Job, Refused, preview_lines
from overcloud_pack.results import Description

_MOST_MINUTES = 100_000
_WAYS_PAST = {
    "skip_servers": ("Servers to pass over", "Such as dead ones. Their steps stay due."),
    "skip_leaving": ("Servers that leave without their steps", "For a server that is dead already."),
    "run_again": ("Steps to run again", "Also where they are done."),
    "assume_done": ("Steps to take as done", "For a step that runs once, and gave no result."),
}


def _make_ways_past(plan: Description, *names: str) -> Entry:
    fields = {}
    for name in names if plan["has_steps"] else ():
        text, hint = _WAYS_PAST[name]
        fields[name] = Lines(label=text, required=False, help_text=f"{hint} One on each line.")
        fields[name].is_rare = True
    return fields


def _read_ways_past(values: Entry) -> Entry:
    return {name: values[name] for name in _WAYS_PAST if values.get(name)}


def _describe_preview(page: JobPage, preview: Entry) -> Entry:
    return {
        "preview": preview,
        "blocked": bool(preview["protected"] or preview.get("obstacle")),
        "obstacle": preview.get("obstacle"),
        "warnings": page.list_new_warnings(preview),
        "counts": preview_lines.count_changes([preview]),
        "lines": preview_lines.list_resource_lines(preview),
        "steps": [preview_lines.describe_step(step) for step in preview_lines.list_due_steps(preview)],
    }


class Preview(JobPage):
    title, tab, button = "Preview", "deploy", "Preview"
    intro = "A preview asks Heat what a deployment would change. It changes nothing itself."

    def form(self, **bound: Any) -> Form:
        replace = Lines(
            label="Resources to replace",
            required=False,
            initial=self.item,
            help_text="They are made anew although they have not changed. One on each line, such as web/1.",
        )
        return Form({"replace": replace}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.preview(replace=values["replace"] or None)

    def done(self, execution: Execution, result: Entry) -> Any:
        if result["preview_id"]:
            return redirect(url("confirm", self.name, item=result["preview_id"]))
        preview = {**result, "obstacle": "This preview could not be stored, so it cannot be deployed."}
        return self.show("preview.html", {"view": self, **_describe_preview(self, preview)})


class _Watched(JobPage):
    """Work that may take hours. The Deploy tab follows it."""

    tab = "deploy"

    is_about_record: ClassVar[bool] = False

    def still_running(self, execution: Execution) -> Any:
        record = self.item if self.is_about_record else None
        return redirect(url("deploy", self.name, execution=execution.id, item=record))

    def next_page(self, result: Entry) -> str:
        return url("deploy", self.name, item=result.get("deployment_id"))

    def refused(self, execution: Execution, error: ClientError) -> Any:
        """The tab shows the record, or why there is none. So a quick failure looks like a slow one."""
        if isinstance(error, Refused) and error.code == "InvalidInput":
            return super().refused(execution, error)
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
        return _describe_preview(self, self.preview)


class Confirm(_WithPreview):
    title, button = "Preview", "Deploy"
    intro = (
        "Deploying does exactly this. It is refused if the plan or the stack has changed since the preview."
    )

    @cached_property
    def preview(self) -> Entry:
        return dict(self.handle.deployments.read_preview(self.item or "none"))

    def context(self) -> Entry:
        ways = [("Preview Again", url("preview", self.name))] if self.preview["obstacle"] else []
        if used_by := self.preview["used_by"]:
            ways.append(("Show That Deployment", url("deploy", self.name, item=used_by)))
        return {**super().context(), "ways_on": ways}

    def form(self, **bound: Any) -> Form:
        required = self.preview["approval"] != "none"
        self.button = "Propose" if required else "Deploy"
        fields = {
            "approval": forms.BooleanField(
                label="Wait for approval",
                required=False,
                initial=required,
                disabled=required,
                help_text="The plan's policy requires it."
                if required
                else "Tick this to only propose the deployment. Otherwise Deploy starts it at once.",
            ),
            "timeout": Count(
                label="Minutes that Heat may take", min_value=1, max_value=_MOST_MINUTES, initial=240
            ),
            **_make_ways_past(self.plan, *_WAYS_PAST),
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
        return self.jobs.deploy(**inputs, **_read_ways_past(values))


class Approve(_WithPreview):
    title, button = "Approve Deployment", "Approve"
    intro = "The deployment goes on under your login, and does exactly this."
    is_about_record = True

    @cached_property
    def preview(self) -> Entry:
        """Empty once the proposal is decided."""
        for proposal in self.read_beside_plan(self.handle.deployments.status)["awaiting_approval"]:
            if proposal["deployment_id"] == self.item and (
                proposal["preview"] or proposal["operation"] != "deploy"
            ):
                keys = ("proposed_by", "operation", "subject", "command", "may_approve")
                return {**(proposal["preview"] or {}), **{key: proposal[key] for key in keys}}
        return {}

    def get(self, request: Any, **kwargs: Any) -> Any:
        return super().get(request, **kwargs) if self.preview else self._show_record()

    def post(self, request: Any, **kwargs: Any) -> Any:
        return super().post(request, **kwargs) if self.preview else self._show_record()

    def _show_record(self) -> Any:
        messages.info(self.request, "This proposal no longer waits for approval.")
        return redirect(url("deploy", self.name, item=self.item))

    def show(self, template: str, context: Mapping[str, Any], status: int = HTTPStatus.OK) -> Any:
        return super().show("proposal.html" if "proposal" in context else template, context, status)

    def context(self) -> Entry:
        if self.preview["operation"] == "deploy":
            shown = super().context()
        else:
            deletions = _read_deletions(self) if self.preview["operation"] == "undeploy" else {}
            shown = {"proposal": self.preview, **deletions}
        if not self.preview["may_approve"]:
            shown |= {"blocked": True, "obstacle": "You proposed this, so someone else must approve it."}
        return {**shown, "ways_on": [("Reject", url("reject", self.name, item=self.item))]}

    def form(self, **bound: Any) -> Form:
        if self.preview["operation"] == "deploy":
            return Form(self.confirmations(), **bound)
        return Form({"confirmation": name_confirmation(self.name)}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.approve(self.item)


class Reject(_Watched):
    title = button = "Reject Deployment"
    intro = "The stack stays as it is, and the plan keeps its changes."
    dangerous = is_about_record = True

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
        return {"unlisted": reword(error), "blocked": error.code in ("DeploymentRefused", "PlanInUse")}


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
        ways = _make_ways_past(self.plan, "skip_leaving")
        return Form({"confirmation": name_confirmation(self.name), **ways}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.undeploy(**_read_ways_past(values))
