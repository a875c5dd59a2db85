"""Backups and checks that Mistral's cron triggers run, and restoring a backup."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from http import HTTPStatus
from typing import Any

from django.shortcuts import redirect
from django.template.defaultfilters import filesizeformat
from horizon import forms, messages

from overcloud_dashboard.forms import Count, Form, Line
from overcloud_dashboard.jobs import ChangePage, FormPage, JobPage
from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.pages.plans import plan_name_field
from overcloud_dashboard.tables import PAGE_SIZE, Table, column, link
from overcloud_dashboard.text import label, markup, state_label, when
from overcloud_dashboard.triggers import find_missed_time
from overcloud_dashboard.wording import reword
from overcloud_pack.client import ClientError, Job, explained
from overcloud_pack.client.schedules import WORK

_PATTERNS = {
    "0 2 * * *": "Every day at 02:00 UTC",
    "0 * * * *": "Every hour",
    "0 2 * * 0": "Every Sunday at 02:00 UTC",
}
_NO_PATTERN = "This is no cron pattern. One is 30 4 * * 1, for Mondays at 04:30."
_MISSED = (
    "Mistral has no run for this time. A schedule stops when its owner loses any role in the project: "
    "delete it and add it again. If that does not help, ask the operator whether cron triggers run."
)


def _show_outcome(schedule: Entry) -> Any:
    last = schedule["last"]
    if missed := find_missed_time(
        schedule["next"], schedule["fired_at"], last and last["at"], datetime.now(timezone.utc)
    ):
        return markup(
            '{} {}<div class="text-muted">{}</div>', label("Missed", "danger"), when(missed), _MISSED
        )
    if not last:
        return "Has not run yet"
    return markup(
        '{} {}<div class="text-muted">{}</div>',
        state_label(last["state"]),
        when(last["at"]),
        reword(last["message"] or ""),
    )


class SchedulesTable(Table):
    key = "id"
    schedule = column("Name", "name")
    work = column("Work", "work")
    pattern = column(
        "When", lambda entry: _PATTERNS.get(entry["pattern"], entry["pattern"] or "Once"), "plans-time"
    )
    following = column("Next Run", lambda entry: when(entry["next"]), "plans-time")
    last = column("Last Outcome", _show_outcome)

    class Meta:
        name, verbose_name, hidden_title = "schedules", "Schedules", False
        table_actions = (link("add_schedule", "Add Schedule", "plus"),)
        row_actions = (link("delete_schedule", "Delete", danger=True),)
        multi_select = False

    def get_empty_message(self) -> str:
        return "Nothing is scheduled. Choose Add Schedule to have backups made or checks run."


class BackupsTable(Table):
    key = "backup"
    plan = column("Plan", "plan")
    created_at = column("Made", lambda entry: when(entry["created_at"]))
    size = column("Size", lambda entry: filesizeformat(entry["bytes"]))

    class Meta:
        name, verbose_name, hidden_title = "backups", "Backups", False
        table_actions = (link("back_up", "Back Up Now"),)
        row_actions = (
            link("revert", "Go Back to This", when=lambda entry: entry["on_its_page"]),
            link("restore", "Restore as New Plan"),
        )
        multi_select = False

    def get_empty_message(self) -> str:
        return "There are no backups. Choose Back Up Now, or add a schedule."


class _SchedulePage(Page):
    tab = "schedules"

    @property
    def back(self) -> str:
        return url("schedules", self.name) if self.name else url("all_schedules")

    def schedules(self) -> list[Entry]:
        """The project's triggers for the pack's maintenance, or those that concern the plan."""
        with explained("list the schedules"):
            triggers = self.client.mistral.cron_triggers.list()
        found = []
        for trigger in sorted(triggers, key=lambda trigger: trigger.name):
            work, plan = (
                WORK.get(trigger.workflow_name),
                json.loads(trigger.workflow_input or "{}").get("container"),
            )
            ours = trigger.project_id == self.request.user.project_id
            if work and ours and (not self.name or plan in (None, self.name)):
                text = f"{work.text}: {plan}" if plan and not self.name else work.text
                found.append(
                    {
                        "id": trigger.id,
                        "name": trigger.name,
                        "work": text,
                        "pattern": getattr(trigger, "pattern", None),
                        "next": trigger.next_execution_time,
                        "fired_at": getattr(trigger, "updated_at", None),
                    }
                )
        return found


class Schedules(_SchedulePage):
    template = "tables.html"

    def context(self) -> Entry:
        self.title = "" if self.name else "Schedules and Backups"
        backups = (
            self.read_beside_plan(lambda: self.plans.backups(self.name))
            if self.name
            else self.plans.backups()
        )
        backups = [
            {**backup, "on_its_page": bool(self.name)} for backup in backups if not backup["of_former_plan"]
        ]
        schedules, offset = self.schedules(), self.number("offset") or 0
        with ThreadPoolExecutor(4) as pool:
            rows = list(pool.map(self._with_last_run, schedules[offset : offset + PAGE_SIZE]))
        return {
            "tables": [
                SchedulesTable.from_offset(self, rows, len(schedules)),
                BackupsTable.paged(self, backups),
            ]
        }

    def _with_last_run(self, schedule: Entry) -> Entry:
        # Mistral names the trigger in the description of each execution that it starts.
        with explained("list the schedule's runs"):
            runs = self.client.mistral.executions.list(
                description=f"has:{schedule['id']}",
                sort_keys="created_at",
                sort_dirs="desc",
                limit=1,
                nulls="root_execution_id",
            )
        if not runs:
            return {**schedule, "last": None}
        run = self.client.get(runs[0].id)
        message = run.output.get("message") or run.state_info
        return {**schedule, "last": {"state": run.state, "at": runs[0].created_at, "message": message}}


class Add(_SchedulePage, FormPage):
    title = button = "Add Schedule"
    intro = "Mistral runs the work under your login, also when you are logged out."

    def form(self, **bound: Any) -> Form:
        offered = [(name, work.text) for name, work in WORK.items() if work.of_one_plan == bool(self.name)]
        fields = {
            "name": Line(label="Name", max_length=200),
            "work": forms.ChoiceField(label="Work", choices=offered),
            "source": forms.ChoiceField(
                label="When",
                choices=[*_PATTERNS.items(), ("pattern", "By a cron pattern")],
                initial=next(iter(_PATTERNS)),
                widget=forms.RadioSelect,
            ),
            "pattern": Line(
                label="Cron pattern",
                required=False,
                max_length=100,
                help_text="Minute, hour, day, month and weekday, in UTC.",
            ),
            "keep": Count(
                label="How many to keep",
                required=False,
                min_value=1,
                help_text="By default, 14 backups or 50 revisions of each plan.",
            ),
        }
        fields["pattern"].shown_for = "pattern"
        return Form(fields, **bound)

    def post(self, request: Any, **kwargs: Any) -> Any:
        form = self.posted_form()
        if not form.is_valid():
            return self.show_form(form)
        values = form.cleaned_data
        pattern = values["pattern"] if values["source"] == "pattern" else values["source"]
        if not pattern:
            form.add_error("pattern", _NO_PATTERN)
            return self.show_form(form)
        try:
            with explained("add the schedule"):
                self.client.mistral.cron_triggers.create(
                    values["name"], values["work"], self._inputs(values), pattern=pattern
                )
        except ClientError as error:
            if error.status == HTTPStatus.CONFLICT:
                form.add_error(
                    "name",
                    "There is a schedule of this name already, or one for the same work at the same times.",
                )
            elif error.status == HTTPStatus.BAD_REQUEST and "pattern" in str(error):
                form.add_error("pattern", _NO_PATTERN)
            elif "next date" in str(error):
                form.add_error("pattern", "No day fits this pattern, so it would never run.")
            else:
                raise
            return self.show_form(form)
        messages.success(request, f"Schedule {values['name']} is added.")
        return redirect(self.back)

    def _inputs(self, values: Entry) -> Entry:
        work = WORK[values["work"]]
        inputs = {
            "container": self.name and self.plan["name"],
            "keep": work.kept and (values["keep"] or work.kept),
            "enforce": work.enforce,
        }
        return {key: value for key, value in inputs.items() if value}


class Delete(_SchedulePage, FormPage):
    title = button = "Delete Schedule"
    dangerous = True

    def context(self) -> Entry:
        schedule = self.chosen(self.schedules(), "schedule", "id")
        self.intro = (
            f"Schedule {schedule['name']} ({schedule['work'].lower()}) will not run again. Backups"
            " that it made stay."
        )
        return {}

    def post(self, request: Any, **kwargs: Any) -> Any:
        schedule = self.chosen(self.schedules(), "schedule", "id")
        with explained("delete the schedule"):
            self.client.mistral.cron_triggers.delete(schedule["id"])
        messages.success(request, f"Schedule {schedule['name']} is deleted.")
        return redirect(self.back)


class BackUp(_SchedulePage, JobPage):
    title, button = "Back Up Now", "Back Up"
    intro = (
        "A backup holds a plan with its history. A plan that has not changed since its last "
        "backup gets no new one. No backup is deleted."
    )

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.backup() if self.name else self.plans.make_backup_job()


class Restore(_SchedulePage, JobPage):
    title = button = "Restore as New Plan"
    intro = (
        "The backup becomes a new plan, with its history. "
        "To take a plan that exists back to a backup, use that plan's own Schedules tab."
    )

    def form(self, **bound: Any) -> Form:
        name = f"{self.name}-restored" if self.name else self.item.partition("/")[0]
        return Form({"container": plan_name_field("Name", name)}, {"PlanExists": "container"}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.plans[values["container"]].jobs.restore(self.item)

    def next_page(self, result: Entry) -> str:
        return url("overview", self.carried["container"].strip())


class Revert(ChangePage):
    title, tab = "Go Back to a Backup", "schedules"
    intro = "The backup's files become the plan's next revision. What it has now stays in its history."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.restore(self.item, replace=True)

    def next_page(self, result: Entry) -> str:
        return url("history", self.name)
