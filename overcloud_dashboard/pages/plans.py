"""The project's plans: the list, and creating, updating, copying, exporting and deleting one."""

from typing import Any

from django.http import HttpResponse
from horizon import forms

from overcloud_dashboard.forms import Form, Line, Lines, name_confirmation
from overcloud_dashboard.jobs import ChangePage, JobPage
from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.tables import Table, anchor, column, link
from overcloud_dashboard.text import label, markup, plan_label, when
from overcloud_dashboard.wording import reword
from overcloud_pack.client import ClientError, Execution, Job, Refused, result_of
from overcloud_pack.client.jobs import EXPORT
from overcloud_pack.client.transfer import take

_PLANS_ON_A_PAGE = 20
_MOST_MEGABYTES = 128
_SOURCES = {
    "archive": "An archive or a template on this computer",
    "url": "A git repository, or the address of an archive",
    "default": "The default templates",
    "composed": "Nothing: compose it from roles of the catalogue",
}


def _show_attention(plan: Entry) -> Any:
    if plan["problem"]:
        return markup('<span class="text-danger">{}</span>', reword(plan["problem"]))
    deploy = url("deploy", plan["name"])
    if plan["awaiting_approval"]:
        waiting = anchor(deploy, label("Awaiting approval", "warning"))
        return markup("{} {}", waiting, _show_attention({**plan, "awaiting_approval": False}))
    return anchor(deploy, label("Undeployed changes", "info")) if plan["undeployed_changes"] else None


def _show_last_change(plan: Entry) -> Any:
    by = f"{when(plan['changed_at'])} by {plan['changed_by']}" if plan["changed_by"] else ""
    return markup('<div class="plans-line">{}</div><span class="text-muted">{}</span>', plan["reason"], by)


class PlansTable(Table):
    plan = column("Name", lambda plan: anchor(url("overview", plan["name"]), plan["name"]))
    state = column("State", lambda plan: plan_label(plan))
    attention = column("Waiting", _show_attention)
    revision = column("Revision", "revision")
    last_change = column("Last Change", _show_last_change)

    class Meta:
        name = "plans"
        table_actions = (
            link("create", "Create Plan", "plus"),
            link("all_schedules", "Schedules and Backups"),
        )
        row_actions = (
            link("deploy", "Deploy"),
            link("copy", "Copy"),
            link("export", "Export"),
            link("delete", "Delete", danger=True),
        )
        multi_select = False

    def get_empty_message(self) -> str:
        if self.request.GET:
            return "No plan has such a name."
        return "This project has no plans yet. Choose Create Plan to make one."


class Plans(Page):
    template, title = "plans.html", "Plans"

    def context(self) -> Entry:
        # The address holds the marker of every page so far, so that there is a way back.
        markers, search = self.request.GET.getlist("marker"), self.request.GET.get("search", "").strip()
        marker = markers[-1] if markers else None
        found = self.plans.list_page(search, marker, _PLANS_ON_A_PAGE)
        rows = [{**plan, "plan_name": plan["name"]} for plan in found["details"]]
        previous = {"marker": markers[:-1]} if markers else None
        following = {"marker": [*markers, found["next_marker"]]} if found["next_marker"] else None
        return {
            "table": PlansTable(self, rows, previous, following),
            "search": search,
            "warnings": found["warnings"],
        }


def plan_name_field(text: str, initial: str = "") -> Any:
    rule = "Use letters, digits and hyphens."
    return forms.RegexField(
        r"^[A-Za-z0-9-]+$",
        label=text,
        initial=initial,
        max_length=200,
        strip=True,
        help_text=rule,
        error_messages={"invalid": rule},
    )


class _SourceForm(Form):
    """Where a plan's files come from."""

    def __init__(self, first: Entry, sources: list[str], last: Entry, **bound: Any) -> None:
        fields = {
            "source": forms.ChoiceField(
                label="Files",
                choices=[(source, _SOURCES[source]) for source in sources],
                initial=sources[0],
                widget=forms.RadioSelect,
            ),
            "source_url": Line(
                label="Address",
                required=False,
                help_text="A git URL may end in @ and a branch, tag or commit.",
            ),
            "archive": forms.FileField(
                label="File",
                required=False,
                help_text=f"A tar or zip archive, one template, or an export, up to {_MOST_MEGABYTES} MB.",
            ),
            "template": Line(
                label="Root template",
                required=False,
                help_text="Its path among the files. Needed only if several could be the root.",
            ),
            "environments": Lines(
                label="Environments to enable", required=False, help_text="A path on each line, in order."
            ),
        }
        fields["source_url"].shown_for, fields["archive"].shown_for = "url", "archive"
        fields["template"].shown_for = fields["environments"].shown_for = "url archive"
        source = "archive" if bound.get("data", {}).get("source") == "archive" else "source_url"
        codes = dict.fromkeys(("SourceForbidden", "SourceUnreachable", "InvalidArchive"), source)
        places = {"container": "name", "PlanExists": "name", **codes} if first else codes
        super().__init__({**first, **fields, **last}, places, **bound)

    def clean(self) -> None:
        source, archive = self.cleaned_data.get("source"), self.cleaned_data.get("archive")
        if source == "url" and not self.cleaned_data.get("source_url"):
            self.add_error("source_url", "Give the address.")
        elif source == "archive" and not (self.data.get("upload") or "archive" in self.errors):
            self.add_error("archive", f"It is over {_MOST_MEGABYTES} MB." if archive else "Choose a file.")


class _SourcePage(JobPage):
    def post(self, request: Any, **kwargs: Any) -> Any:
        # Before the form is checked: a browser sends a file only once, and a refusal must not lose it.
        if file := request.FILES.get("archive"):
            self.discard_upload()
            if 0 < file.size <= _MOST_MEGABYTES * 2**20:
                self.uploaded(file.read())
                self.carried["upload_name"] = file.name
        return super().post(request, **kwargs)

    def read_source(self, values: Entry) -> Entry:
        return {
            "source_url": self.uploaded(None) if values["source"] == "archive" else values["source_url"],
            "template": values["template"] or None,
            "environments": values["environments"] or None,
            "validate_stack": True,
        }


class Create(_SourcePage):
    title = button = "Create Plan"
    intro = "A plan holds the templates and settings of one deployment. Creating it deploys nothing."

    def form(self, **bound: Any) -> Form:
        return _SourceForm({"name": plan_name_field("Name")}, list(_SOURCES), {}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        jobs = self.plans[values["name"]].jobs
        if values["source"] == "composed":
            return jobs.create_composed()
        if values["source"] == "default":
            return jobs.create(None, use_default_templates=True)
        return jobs.create(**self.read_source(values))

    def next_page(self, result: Entry) -> str:
        return url("overview", self.carried["name"].strip())


class UpdateFiles(_SourcePage, ChangePage):
    title = "Update Files"
    intro = "The new files are laid over the plan's own. Its values and passwords stay."

    def form(self, **bound: Any) -> Form:
        remove = forms.BooleanField(label="Remove the files that the source does not have", required=False)
        return _SourceForm({}, ["archive", "url"], {"remove_missing": remove}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.update(**self.read_source(values), remove_missing=values["remove_missing"])


class Copy(JobPage):
    title = button = "Copy Plan"
    intro = "The copy has the plan's files and values. The history and the stack stay with the original."

    def form(self, **bound: Any) -> Form:
        fields = {
            "destination": plan_name_field("Name of the copy", f"{self.name}-copy"),
            "include_passwords": forms.BooleanField(
                label="Keep the same passwords",
                required=False,
                help_text="Otherwise generated ones are made anew, and you set the others before you deploy.",
            ),
        }
        return Form(fields, {"PlanExists": "destination"}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.copy_to(values["destination"], passwords=values["include_passwords"])

    def next_page(self, result: Entry) -> str:
        return url("overview", self.carried["destination"].strip())


class Export(JobPage):
    title = button = "Export Plan"
    intro = "An export is a tar archive of the plan's files. Create Plan takes it, here or on another cloud."

    def form(self, **bound: Any) -> Form:
        return Form(
            {"include_passwords": forms.BooleanField(label="Include the passwords", required=False)}, **bound
        )

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.export(passwords=values["include_passwords"])

    def done(self, execution: Execution, result: Entry) -> Any:
        return self.show(
            "exported.html", {"result": result, "address": url("download", self.name, item=execution.id)}
        )


class Download(Page):
    """The browser may have no way to Swift, so the archive comes through Horizon."""

    def get(self, request: Any, **kwargs: Any) -> Any:
        exported = result_of(self.client, self.execution(EXPORT))
        try:
            content = take(self.client, exported["source_url"])
        except ClientError as error:
            if error.status != 404:
                raise
            raise ClientError(
                "This export is used or has expired. Export the plan again.", error.status
            ) from error
        attachment = {"Content-Disposition": f'attachment; filename="{self.name}.tar.gz"'}
        return HttpResponse(content, content_type="application/gzip", headers=attachment)


class Delete(JobPage):
    title = button = "Delete Plan"
    intro = (
        "This deletes the plan with its history, exports and schedules. Its backups stay. Undeploy a "
        "deployed plan first, or leave its stack to Heat."
    )
    dangerous = True

    def opened(self) -> None:
        try:
            super().opened()
        except Refused as error:
            # A damaged plan cannot be described, but it can be deleted.
            if error.code == "PlanNotFound":
                raise

    def form(self, **bound: Any) -> Form:
        keep = forms.BooleanField(
            label="Leave the stack to Heat", required=False, help_text="If it has one, its servers run on."
        )
        return Form({"confirmation": name_confirmation(self.name), "keep_stack": keep}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.delete(values["keep_stack"])

    def next_page(self, result: Entry) -> str:
        return url("index")


class Repair(JobPage):
    title, button = "Repair Plan", "Repair"
    intro = "This rebuilds the plan from what survives of it and from its backups, and says what was lost."

    def opened(self) -> None:
        """A damaged plan cannot be described."""

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.repair()
