"""Finding and setting a plan's parameters."""

import json
from typing import Any

from django.utils.text import Truncator

from overcloud_dashboard import parameter_fields
from overcloud_dashboard.forms import Form
from overcloud_dashboard.jobs import ChangePage
from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.tables import PAGE_SIZE, Table, column, link, show_value
from overcloud_dashboard.text import label, markup
from overcloud_dashboard.values import as_text
from overcloud_pack.caching import cached_property
from overcloud_pack.client import ClientError, Execution, Job

_SHOWN_CHARACTERS = 200


def _name(parameter: Entry) -> Any:
    description = Truncator(parameter["description"]).chars(_SHOWN_CHARACTERS)
    return markup('<strong>{}</strong><div class="text-muted">{}</div>', parameter["name"], description)


def _show_value(parameter: Entry) -> Any:
    if parameter["source"] is None:
        return label("No value", "warning")
    return (
        label("Secret")
        if parameter["secret"]
        else show_value(Truncator(as_text(parameter["value"])).chars(_SHOWN_CHARACTERS))
    )


class ParametersTable(Table):
    parameter = column("Parameter", _name)
    kind = column("Type", parameter_fields.name_type)
    value = column("Value", _show_value)
    source = column("Source", "source")

    class Meta:
        name = "parameters"
        row_actions = (
            link("set_parameter", "Set"),
            link("reset_parameter", "Reset", when=lambda entry: entry["own"]),
        )
        multi_select = False

    def get_empty_message(self) -> str:
        return "No parameter matches. Try fewer words."


class Parameters(Page):
    template, tab = "parameters.html", "parameters"

    def context(self) -> Entry:
        search, only_set = self.request.GET.get("search", "").strip()[:300], "only_set" in self.request.GET
        found = self.read_beside_plan(
            lambda: self.handle.search_parameters(search, only_set, self.number("offset") or 0, PAGE_SIZE)
        )
        table = ParametersTable.from_offset(self, [*map(dict, found["parameters"])], found["total"])
        return {"table": table, "search": search, "only_set": only_set, "total": found["total"]}


class _OfParameter(ChangePage):
    tab = "parameters"

    def next_page(self, result: Entry) -> str:
        return url("parameters", self.name, search=self.item)


class Set(_OfParameter):
    template, title = "parameter.html", "Set {item}"

    @cached_property
    def parameter(self) -> Entry:
        found = self.handle.search_parameters(self.item, only_set=False, offset=0, limit=1)
        return dict(self.chosen(found["parameters"], "parameter"))

    def form(self, **bound: Any) -> Form:
        return parameter_fields.make_form(self.parameter, **bound)

    def context(self) -> Entry:
        return {"parameter": self.parameter, "type": parameter_fields.name_type(self.parameter)}

    def job(self, values: Entry) -> Job[Any]:
        if not self.parameter["secret"]:
            return self.jobs.set({self.item: values["value"]})
        # Every member of the project can read an execution's input, so a secret goes through Swift.
        content = None if values["value"] is None else json.dumps({self.item: values["value"]}).encode()
        return self.jobs.set_uploaded_secrets(self.uploaded(content))

    def refused(self, execution: Execution, error: ClientError) -> Any:
        self.discard_upload()
        return super().refused(execution, error)


class Reset(_OfParameter):
    title = "Reset {item}"
    intro = "The plan's own value goes, and that of an environment or of the template counts again."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.unset([self.item])
