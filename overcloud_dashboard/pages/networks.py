"""A plan's networks."""

import re
from typing import Any

from horizon import forms

from overcloud_dashboard.forms import Count, Form, Line, Lines, apply_edits
from overcloud_dashboard.jobs import ChangePage
from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.tables import Table, column, link
from overcloud_pack.caching import cached_property
from overcloud_pack.client import Job, picture

_DEFAULTS = {"enabled": True, "vip": False}


class NetworksTable(Table):
    network = column(
        "Network", lambda entry: entry["name"] + (" (disabled)" if entry.get("enabled") is False else "")
    )
    subnets = column("Subnets", picture.list_subnets)
    vlan = column("VLAN", "vlan")
    mtu = column("MTU", "mtu")
    roles = column("Roles", "roles")

    class Meta:
        name = "networks"
        table_actions = (link("add_network", "Add Network", "plus"),)
        row_actions = (link("edit_network", "Edit"), link("remove_network", "Remove", danger=True))
        multi_select = False

    def get_empty_message(self) -> str:
        return "The plan has no networks. Choose Add Network, and then put roles on it."


class Networks(Page):
    template, tab = "tables.html", "networks"

    def context(self) -> Entry:
        rows = [
            {**network, "roles": picture.list_roles_on(network, self.plan["roles"])}
            for network in self.plan["networks"]
        ]
        return {"tables": [NetworksTable.paged(self, rows)]}


class _Pools(Lines):
    def __init__(self, text: str) -> None:
        super().__init__(label=text, required=False, help_text="A range on each line, as first - last.")
        self.widget.attrs["rows"] = 2

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            value = [f"{pool.get('start')} - {pool.get('end')}" for pool in value]
        return super().prepare_value(value)

    def clean(self, value: Any) -> list[Any]:
        ranges = [re.split(r"[\s,-]+", line) for line in super().clean(value)]
        if any(len(other_range) != 2 for other_range in ranges):
            raise forms.ValidationError(
                "Write each range as its first and last address, such as 10.0.0.10 - 10.0.0.99."
            )
        return [{"start": start, "end": end} for start, end in ranges]


class _NetworkPage(ChangePage):
    tab = "networks"
    network: Entry

    def settings(self) -> Entry:
        return {
            "ip_subnet": Line(label="IPv4 subnet", required=False, help_text="Such as 172.16.3.0/24."),
            "allocation_pools": _Pools("IPv4 addresses for servers"),
            "gateway_ip": Line(label="IPv4 gateway", required=False),
            "ipv6_subnet": Line(label="IPv6 subnet", required=False),
            "ipv6_allocation_pools": _Pools("IPv6 addresses for servers"),
            "gateway_ipv6": Line(label="IPv6 gateway", required=False),
            "vlan": Count(label="VLAN", required=False),
            "mtu": Count(label="MTU", required=False),
            "vip": forms.BooleanField(label="Has a virtual IP", required=False),
            "enabled": forms.BooleanField(label="Enabled", required=False),
        }

    def job(self, values: Entry) -> Job[Any]:
        network = apply_edits(self.network, _DEFAULTS | self.network, values)
        if network["name"] != self.network.get("name"):
            # It follows from the name, and no two networks may share it.
            network.pop("name_lower", None)
        return self.jobs.put_networks([network])


class Add(_NetworkPage):
    title = "Add Network"
    intro = "Put roles on the network once it is added."

    @cached_property
    def available(self) -> list[Entry]:
        own = {network["name"] for network in self.plan["networks"]}
        found = self.handle.available_networks()
        return list({entry["name"]: entry for entry in found if entry["name"] not in own}.values())

    def form(self, **bound: Any) -> Form:
        self.network = self.chosen(self.available, "available network") if self.item else {}
        name = Line(label="Name", validators=[self._require_new])
        return Form({"name": name, **self.settings()}, initial=_DEFAULTS | self.network, **bound)

    def context(self) -> Entry:
        return {
            "starts": [
                (entry["name"], url("add_network", self.name, item=entry["name"])) for entry in self.available
            ]
        }

    def _require_new(self, name: str) -> None:
        if any(network["name"] == name for network in self.plan["networks"]):
            raise forms.ValidationError("The plan has a network of this name already.")


class Edit(_NetworkPage):
    title = "Edit Network {item}"
    intro = "The network's other settings, such as routes and further subnets, stay as they are."

    def form(self, **bound: Any) -> Form:
        self.network = self.chosen(self.plan["networks"], "network")
        return Form(self.settings(), initial=_DEFAULTS | self.network, **bound)


class Remove(ChangePage):
    title, tab = "Remove Network {item}", "networks"
    intro = "A network can be removed once no role is on it."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.remove_networks([self.item])
