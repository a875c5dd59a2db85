"""A composed plan's shared values and bindings."""

from typing import Any

from horizon import forms

from overcloud_dashboard.forms import Form, Line, Several, make_choices
from overcloud_dashboard.page import Entry, url
from overcloud_dashboard.pages.instances import CompositionPage
from overcloud_pack.client import Job
from overcloud_pack.results import Composition


def _list_free_parameters(composition: Composition) -> list[str]:
    slots = (slot for instance in composition["instances"] for slot in instance["parameters"].values())
    return [slot["name"] for slot in slots if slot["source"] != "bound"]


class Share(CompositionPage):
    title = "Share a Value"
    intro = "The chosen parameters take one value from now on."

    def form(self, **bound: Any) -> Form:
        names = make_choices(_list_free_parameters(self.composition))
        fields = {
            "name": Line(label="Name of the shared value"),
            "members": Several(label="Parameters", choices=names),
            "value_from": forms.ChoiceField(
                label="If their values differ, keep that of",
                required=False,
                choices=[("", "None: refuse the change"), *names],
            ),
        }
        suggested = self.chosen(self.composition["suggestions"], "parameter to share") if self.item else {}
        return Form(fields, {"ParameterClash": "members"}, initial=suggested, **bound)

    def context(self) -> Entry:
        names = [suggestion["name"] for suggestion in self.composition["suggestions"]]
        return {"starts": [(name, url("share", self.name, item=name)) for name in names]}

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.share(values["name"], values["members"], value_from=values["value_from"] or None)


class Unshare(CompositionPage):
    title = "Stop Sharing {item}"
    intro = "The chosen parameters keep the value, and can then be set one by one."

    def form(self, **bound: Any) -> Form:
        members = self.chosen(self.composition["shared"], "shared value")["members"]
        return Form(
            {"members": Several(label="Parameters", choices=make_choices(members), initial=members)}, **bound
        )

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.unshare(self.item, values["members"])


class Bind(CompositionPage):
    title = "Bind a Parameter"
    intro = "The parameter takes its value from another instance's output when the plan is deployed."

    def form(self, **bound: Any) -> Form:
        parameters = [
            *_list_free_parameters(self.composition),
            *(entry["name"] for entry in self.composition["shared"]),
        ]
        outputs = [output for instance in self.composition["instances"] for output in instance["outputs"]]
        members = [
            ("", "As the parameter's type suggests"),
            ("first", "The first member"),
            ("all", "All members, as a list"),
        ]
        fields = {
            "parameter": forms.ChoiceField(label="Parameter", choices=make_choices(parameters)),
            "output": forms.ChoiceField(label="Output", choices=make_choices(outputs)),
            "take": forms.ChoiceField(label="Of", required=False, choices=members),
        }
        return Form(fields, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.bind(values["parameter"], values["output"], values["take"] or None)


class Unbind(CompositionPage):
    title = "Unbind {item}"
    intro = "The parameter takes a value of its own again."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.unbind(self.item)
