"""A plan's servers, with their agents and steps."""

from typing import Any

from overcloud_dashboard.jobs import ChangePage
from overcloud_dashboard.page import Entry, Page
from overcloud_dashboard.tables import Table, column, link
from overcloud_dashboard.text import state_label
from overcloud_pack.client import Job


class ServersTable(Table):
    key = "item"
    server = column("Server", "key", "plans-time")
    addresses = column("Addresses", "addresses")
    agent = column(
        "Agent", lambda server: None if server["agent"] == "none" else state_label(server["agent"])
    )
    state = column("State", lambda server: server["state"] and state_label(server["state"]))
    done = column("Steps Done", "done")
    due = column("Steps Due", "due")

    class Meta:
        name = "servers"
        row_actions = (
            link("preview", "Replace", when=lambda server: server["path"]),
            link("remove_server", "Remove", when=lambda server: "/" in (server["path"] or ""), danger=True),
        )
        multi_select = False

    def get_empty_message(self) -> str:
        return "The plan has no servers. They appear here once it is deployed."


class Servers(Page):
    template, tab = "tables.html", "servers"

    def context(self) -> Entry:
        found = self.read_beside_plan(self.handle.deployments.servers)
        rows = [{**server, "item": server["path"] or server["key"]} for server in found["servers"]]
        return {"tables": [ServersTable.paged(self, rows)]}


class Remove(ChangePage):
    title, tab = "Remove Server {item}", "servers"
    intro = "The server is deleted only when the plan is deployed, and after you confirm it there."

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.scale(self.item.partition("/")[0], remove=[self.item])
