"""A plan's roles, with their counts and networks."""

from typing import Any

from horizon import forms

from overcloud_dashboard.forms import (
    Count,
    Form,
    Line,
    Lines,
    Several,
    Text,
    TextInput,
    apply_edits,
    make_choices,
)
from overcloud_dashboard.jobs import ChangePage
from overcloud_dashboard.page import Entry, Page
from overcloud_dashboard.tables import Table, column, link
from overcloud_pack.caching import cached_property
from overcloud_pack.client import Job


class RolesTable(Table):
    role = column("Role", "name")
    count = column("Count", "count")
    networks = column("Networks", "networks")
    tags = column("Tags", "tags")
    description = column("Description", "description")

    class Meta:
        name = "roles"
        table_actions = (link("add_role", "Add Role", "plus"),)
        row_actions = (
            link("count_role", "Set Count"),
            link("connect_role", "Set Networks"),
            link("edit_role", "Edit"),
            link("remove_role", "Remove", danger=True),
        )
        multi_select = False

    def get_empty_message(self) -> str:
        return "The plan has no roles. Choose Add Role to give it a kind of server."


class Roles(Page):
    template, tab = "tables.html", "roles"

    def context(self) -> Entry:
        rows = [{**role, "count": self.plan["counts"].get(role["name"])} for role in self.plan["roles"]]
        return {"tables": [RolesTable.paged(self, rows)]}


class Add(ChangePage):
    title, tab = "Add Role", "roles"
    intro = "A role is a kind of server. Set its count and networks once it is added."

    @cached_property
    def available(self) -> list[Entry]:
        return self.handle.available_roles()

    def form(self, **bound: Any) -> Form:
        own = [role["name"] for role in self.plan["roles"]]
        offered = [role["name"] for role in self.available if role["name"] not in own]
        bases = [
            ("Available roles", make_choices(offered)),
            ("A copy of", make_choices(own)),
            ("", "An empty role"),
        ]
        fields = {
            "base": forms.ChoiceField(
                label="Start from",
                required=False,
                initial=next(iter(offered), ""),
                choices=[base for base in bases if base[1]],
            ),
            "name": Line(label="Name", required=False, help_text="An available role may keep its own."),
        }
        if not own:
            fields["tags"] = Lines(
                label="Tags", required=False, initial=["primary"], help_text="One role must be primary."
            )
        form = Form(fields, {"role_names": "name"}, **bound)
        if form.is_valid():
            name = form.cleaned_data["name"] or form.cleaned_data["base"]
            if not name or name in own:
                form.add_error("name", "Give a name that none of the plan's roles has.")
        return form

    def job(self, values: Entry) -> Job[Any]:
        if values.get("tags"):
            base = next((role for role in self.available if role["name"] == values["base"]), {})
            tags = list(dict.fromkeys([*values["tags"], *(base.get("tags") or ())]))
            return self.jobs.put_roles([{**base, "name": values["name"] or values["base"], "tags": tags}])
        if not values["base"]:
            return self.jobs.put_roles([{"name": values["name"]}])
        choice = f"{values['base']}:{values['name']}" if values["name"] else values["base"]
        return self.jobs.add_roles([choice])


class _OfRole(ChangePage):
    tab = "roles"

    @cached_property
    def role(self) -> Entry:
        return self.chosen(self.plan["roles"], "role")


class Edit(_OfRole):
    title = "Edit Role {item}"
    intro = "The role's other settings stay as they are."

    def form(self, **bound: Any) -> Form:
        fields = {
            "description": Text(label="Description", required=False),
            "HostnameFormatDefault": Line(
                label="Host names", required=False, help_text="Such as %stackname%-web-%index%."
            ),
            "tags": Lines(label="Tags", required=False, help_text="One on each line."),
            "ServicesDefault": Lines(
                label="Services", required=False, widget=TextInput(8), help_text="One on each line."
            ),
        }
        return Form(fields, initial=self.role, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.put_roles([apply_edits(self.role, self.role, values)])


class SetCount(_OfRole):
    title = "Set Count of {item}"
    intro = "Servers are added or removed only when the plan is deployed."

    def form(self, **bound: Any) -> Form:
        count = Count(label="Count", min_value=0, initial=self.plan["counts"][self.role["name"]])
        return Form({"count": count}, {f"{self.item}Count": "count"}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.set({f"{self.item}Count": values["count"]})


class SetNetworks(_OfRole):
    title = "Set Networks of {item}"
    intro = "The role keeps its subnet on each network that it is on already."

    def form(self, **bound: Any) -> Form:
        own = list(self.role.get("networks") or ())
        names = dict.fromkeys([*own, *(network["name"] for network in self.plan["networks"])])
        return Form(
            {"networks": Several(label="Networks", required=False, choices=make_choices(names), initial=own)},
            **bound,
        )

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.assign_networks(self.item, values["networks"], only=True)


class Remove(_OfRole):
    title = "Remove Role {item}"
    intro = "The role's servers are deleted only when the plan is deployed, and after you confirm it there."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.remove_roles([self.role["name"]])
