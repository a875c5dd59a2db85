"""Forms that run a workflow.

A request waits only a moment for the workflow. After that the browser asks again, and carries the form's
values and the execution's id, so Horizon keeps nothing and a late problem still finds its field.
"""

import hashlib
import json
import time
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote

from django.shortcuts import redirect
from horizon import messages

from overcloud_dashboard.failures import Failure, describe_failure
from overcloud_dashboard.forms import SECRET, Form, make_reason_field, merge_edit
from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.text import problem_text
from overcloud_dashboard.wording import reword
from overcloud_pack.caching import cached_property
from overcloud_pack.client import ClientError, Execution, Job, Refused, result_of, upload
from overcloud_pack.client.executions import FINAL_STATES
from overcloud_pack.client.jobs import Jobs

_WAIT_SECONDS = 2.5
_HIDDEN = ("revision_id", "opened", "reviewed", "upload", "upload_name")
_WARNINGS_SHOWN = 5


class FormPage(Page):
    template = "form.html"
    intro = ""
    button = ""
    dangerous: ClassVar[bool] = False

    @cached_property
    def carried(self) -> Any:
        """What was posted, and what the next request will post again."""
        self.request.sensitive_post_parameters = [SECRET]
        return self.request.POST.copy()

    @property
    def back(self) -> str:
        return url(self.tab, self.name) if self.name else url("index")

    def form(self, **bound: Any) -> Form:
        return Form(**bound)

    def posted_form(self) -> Form:
        return self.form(data=self.carried, files=self.request.FILES)

    def get(self, request: Any, **kwargs: Any) -> Any:
        self.opened()
        return self.show_form(self.form())

    def opened(self) -> None:
        """A plan that does not exist has no forms."""
        if self.name:
            self.carried["revision_id"] = self.plan["revision_id"]

    def show_form(self, form: Form, **more: Any) -> Any:
        context = self.context()
        hidden = [(key, self.carried[key]) for key in _HIDDEN if self.carried.get(key)]
        more["has_rare_fields"] = any(hasattr(field, "is_rare") for field in form.fields.values())
        return self.show(self.template, {"view": self, "form": form, "hidden": hidden, **context, **more})

    def failed(self, failure: Failure, **more: Any) -> Any:
        return super().failed(failure, hidden=self.posted_again())

    def posted_again(self) -> list[tuple[str, str]]:
        left_out = ("csrfmiddlewaretoken", SECRET)
        return [
            (key, value) for key, values in self.carried.lists() if key not in left_out for value in values
        ]


class JobPage(FormPage):
    @property
    def jobs(self) -> Jobs:
        return self.handle.jobs

    def job(self, values: Entry) -> Job[Any]:
        raise NotImplementedError

    def post(self, request: Any, **kwargs: Any) -> Any:
        if execution_id := self.carried.get("execution"):
            execution = self.client.get(quote(execution_id, safe=""))
        else:
            form = self.posted_form()
            if not form.is_valid():
                return self.show_form(form)
            execution = self.start(self.job(form.cleaned_data))
            self.carried["execution"] = execution.id
        execution = self._after_a_moment(execution)
        if execution.state not in FINAL_STATES:
            return self.still_running(execution)
        self.client.discard(*execution.uploads)
        try:
            result = result_of(self.client, execution)
        except ClientError as error:
            del self.carried["execution"]
            if describe_failure(error).needs_login:
                raise
            return self.refused(execution, error)
        return self.done(execution, result)

    def start(self, job: Job[Any]) -> Execution:
        return job.start()

    def uploaded(self, content: bytes | None) -> str:
        """A source_url for the content, or else for what this form uploaded before."""
        if content is not None:
            self.discard_upload()
            self.carried["upload"] = upload(self.client, content)
        return str(self.carried["upload"])

    def discard_upload(self) -> None:
        self.carried.pop("upload_name", None)
        self.client.discard(*self.carried.pop("upload", []))

    def still_running(self, execution: Execution) -> Any:
        return self.show("waiting.html", {"view": self, "hidden": self.posted_again()})

    def refused(self, execution: Execution, error: ClientError) -> Any:
        form = self.posted_form()
        form.add_refusal(error)
        return self.show_form(form)

    def done(self, execution: Execution, result: Entry) -> Any:
        self.discard_upload()
        messages.success(self.request, reword(result.get("summary") or result["message"]))
        for warning in (result.get("warnings") or [])[:_WARNINGS_SHOWN]:
            messages.warning(self.request, problem_text(warning))
        return redirect(self.next_page(result))

    def next_page(self, result: Entry) -> str:
        return self.back

    def _after_a_moment(self, execution: Execution) -> Execution:
        deadline = time.monotonic() + _WAIT_SECONDS
        while execution.state not in (*FINAL_STATES, "PAUSED") and time.monotonic() < deadline:
            time.sleep(0.15)
            execution = self.client.get(execution.id)
        return execution


class ChangePage(JobPage):
    """A change is first a dry run, whose diff is shown. Only that very change is then stored."""

    button = "Review Change"

    def get(self, request: Any, **kwargs: Any) -> Any:
        self.opened()
        form = self.form()
        self.carried["opened"] = json.dumps(form.read_initial())
        return self.show_form(form)

    def start(self, job: Job[Any]) -> Execution:
        # Without one, the pack would take the change whatever the plan's revision.
        expected = self.carried.get("revision_id") or "0"
        inputs = {**job.inputs, "expected_revision": expected}
        digest = hashlib.sha256(json.dumps([job.workflow, inputs], sort_keys=True).encode()).hexdigest()
        reviewed = self.carried.pop("reviewed", None) == [digest]
        self.carried["reviewing"] = "" if reviewed else digest
        reason = self.carried.get("reason", "").strip() or None
        return replace(job, inputs={**inputs, "dry_run": not reviewed, "reason": reason}).start()

    def refused(self, execution: Execution, error: ClientError) -> Any:
        if not (isinstance(error, Refused) and error.code == "StaleRevision"):
            return super().refused(execution, error)
        self._keep_only_edits()
        plan, form = self.plan, self.posted_form()
        by = f" by {plan['changed_by']}" if plan["changed_by"] else ""
        sentence = (
            f"The plan has changed since you opened this form, so nothing was stored. It is now at revision "
            f"{plan['revision']}{by}: {plan['reason']}. Review your change again, against that revision."
        )
        form.add_error(None, sentence)
        self.carried["revision_id"] = plan["revision_id"]
        return self.show_form(form)

    def _keep_only_edits(self) -> None:
        """What the user left alone takes the plan's new value, or the next try would undo another's edit."""
        form, opened = self.form(), json.loads(self.carried.get("opened") or "{}")
        current = form.read_initial()
        for name, now in current.items():
            posted = self.carried.getlist(name)
            self.carried.setlist(name, merge_edit(form.fields[name], opened.get(name, []), posted, now))
        self.carried["opened"] = json.dumps(current)

    def done(self, execution: Execution, result: Entry) -> Any:
        if not (digest := self.carried.get("reviewing")):
            return super().done(execution, result)
        if result["changed"]:
            self.carried["reviewed"] = digest
        return self.show_form(self.posted_form(), review=result, warnings=self.list_new_warnings(result))

    def show_form(self, form: Form, **more: Any) -> Any:
        _ = self.plan
        form.fields["reason"] = make_reason_field()
        return super().show_form(form, **more)
