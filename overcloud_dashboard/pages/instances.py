"""A composed plan's instances, and the catalogue's roles that they are made from."""

from typing import Any

from horizon import forms

from overcloud_dashboard.forms import Count, Form, Line, TextFile
from overcloud_dashboard.jobs import ChangePage, JobPage
from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.tables import Table, anchor, column, link, show_value
from overcloud_dashboard.values import as_text
from overcloud_pack.caching import cached_property
from overcloud_pack.client import Job
from overcloud_pack.results import Composition


class InstancesTable(Table):
    instance = column("Instance", "name")
    role = column("Role", "role")
    version = column("Version", "version")
    count = column("Count", "count")
    values = column("Parameters", "values")

    class Meta:
        name, verbose_name, hidden_title = "instances", "Instances", False
        table_actions = (
            link("add_instance", "Add Instance", "plus"),
            link("register_role", "Add Role to Catalogue"),
        )
        row_actions = (
            link("count_instance", "Set Count"),
            link("upgrade_instance", "Set Version"),
            link("remove_instance", "Remove", danger=True),
        )
        multi_select = False

    def get_empty_message(self) -> str:
        return "The plan has no instances. Add a role to the catalogue, and then choose Add Instance."


class SharedTable(Table):
    shared = column("Name", "name")
    value = column("Value", lambda entry: show_value(as_text(entry["value"])))
    members = column("Used By", "members")

    class Meta:
        name, verbose_name, hidden_title = "shared", "Shared Values", False
        table_actions = (link("share", "Share a Value", "plus"),)
        row_actions = (link("set_parameter", "Set Value"), link("unshare", "Stop Sharing"))
        multi_select = False

    def get_empty_message(self) -> str:
        return "Nothing is shared. Choose Share a Value to set a parameter of several instances at once."


class BindingsTable(Table):
    key = "parameter"
    parameter = column("Parameter", "parameter")
    output = column("Takes Output", "output")
    take = column("Of Members", "take")

    class Meta:
        name, verbose_name, hidden_title = "bindings", "Bindings", False
        table_actions = (link("bind", "Bind a Parameter", "plus"),)
        row_actions = (link("unbind", "Unbind"),)
        multi_select = False

    def get_empty_message(self) -> str:
        return "Nothing is bound. Choose Bind a Parameter to feed it from another instance's output."


class Instances(Page):
    template, tab = "tables.html", "instances"

    def context(self) -> Entry:
        found = self.read_beside_plan(self.handle.composition.describe)
        instances = [{**instance, "values": self._values_link(instance)} for instance in found["instances"]]
        return {
            "tables": [
                InstancesTable.paged(self, instances),
                SharedTable.paged(self, found["shared"]),
                BindingsTable.paged(self, found["bindings"]),
            ]
        }

    def _values_link(self, instance: Entry) -> Any:
        missing = sum(slot["source"] == "missing" for slot in instance["parameters"].values())
        address = url("parameters", self.name, search=f"{instance['name']}::")
        return anchor(address, f"{missing} without a value" if missing else "Show")


class CompositionPage(ChangePage):
    tab = "instances"

    @cached_property
    def composition(self) -> Composition:
        return self.handle.composition.describe()

    @property
    def instance(self) -> Entry:
        return self.chosen(self.composition["instances"], "instance")

    def list_versions(self) -> list[tuple[str, int]]:
        """Each role's newest first. An imported plan has its own copies, which the catalogue may lack."""
        known = {(entry["name"], entry["version"]) for entry in self.plans.catalogue()}
        known |= {(one["role"], one["version"]) for one in self.composition["instances"] if one["version"]}
        return sorted(known, key=lambda entry: (entry[0], -entry[1]))


class RegisterRole(JobPage):
    title, tab, button = "Add Role to Catalogue", "instances", "Add Role"
    intro = (
        "A role is a Heat template for one server. All of the project's plans can use it. A known"
        " name gets a new version."
    )

    def form(self, **bound: Any) -> Form:
        fields = {
            "name": Line(label="Name"),
            "template": TextFile(
                label="Template", required=False, help_text="One file that refers to no other."
            ),
            "source_url": Line(
                label="Or a git repository", required=False, help_text="It has the template as <name>.yaml."
            ),
        }
        return Form(fields, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.plans.make_register_job(values["name"], values["template"], values["source_url"] or None)


class Add(CompositionPage):
    title = "Add Instance"
    intro = (
        "An instance is a group of servers of one role. If no role is offered, first add one to "
        "the catalogue."
    )

    def form(self, **bound: Any) -> Form:
        offered = [
            (f"{role} {version}", f"{role}, version {version}") for role, version in self.list_versions()
        ]
        fields = {
            "role": forms.ChoiceField(label="Role", choices=offered),
            "name": Line(label="Name", required=False, help_text="Defaults to the role's."),
            "count": Count(label="Count", min_value=0, initial=1),
        }
        return Form(fields, **bound)

    def job(self, values: Entry) -> Job[Any]:
        role, version = values["role"].split()
        return self.jobs.add_instance(role, values["name"] or None, int(version), values["count"])


class SetCount(CompositionPage):
    title = "Set Count of {item}"
    intro = "Servers are added or removed only when the plan is deployed."

    def form(self, **bound: Any) -> Form:
        fields = {
            "counts": Count(label="Count", min_value=0, initial=self.instance["count"]),
            "remove_members": Line(
                label="Members to remove",
                required=False,
                help_text="Their indexes, such as 0, 3. Otherwise the last ones go.",
            ),
        }
        return Form(fields, **bound)

    def job(self, values: Entry) -> Job[Any]:
        members = values["remove_members"].replace(",", " ").split()
        return self.jobs.scale_instance(self.item, values["counts"], members)


class SetVersion(CompositionPage):
    title = "Set Version of {item}"
    intro = "The instance keeps its values and its name in the stack."

    def form(self, **bound: Any) -> Form:
        versions = [
            (version, f"{role}, version {version}")
            for role, version in self.list_versions()
            if role == self.instance["role"]
        ]
        return Form(
            {"version": forms.TypedChoiceField(label="Version", choices=versions, coerce=int)}, **bound
        )

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.upgrade_instance(self.item, values["version"])


class Remove(CompositionPage):
    title = "Remove Instance {item}"
    intro = "Its servers are deleted only when the plan is deployed, and after you confirm it there."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.remove_instance(self.item)
