"""A plan's policy: who approves, and what no deployment may destroy."""

from typing import Any

from horizon import forms

from overcloud_dashboard.forms import Form, Lines
from overcloud_dashboard.jobs import ChangePage
from overcloud_dashboard.page import Entry
from overcloud_pack.client import Job

_APPROVALS = (("none", "Nobody"), ("anyone", "Any member"), ("another_user", "Someone but the proposer"))


class SetPolicy(ChangePage):
    title = "Set Policy"
    intro = "A stricter policy holds at once. A looser one holds once it is deployed, under the old rules."

    def form(self, **bound: Any) -> Form:
        fields = {
            "approval": forms.ChoiceField(label="Who must approve a deployment", choices=_APPROVALS),
            "protect": Lines(
                label="Protect",
                required=False,
                help_text="A resource, a type or a pattern on each line, such as db or OS::Cinder::Volume.",
            ),
        }
        return Form(fields, initial=self.plan["policy"], **bound)

    def job(self, values: Entry) -> Job[Any]:
        old, new = (self.plan["policy"] or {}).get("protect", []), values["protect"]
        added, dropped = [name for name in new if name not in old], [name for name in old if name not in new]
        return self.jobs.set_policy(values["approval"], added, dropped)
