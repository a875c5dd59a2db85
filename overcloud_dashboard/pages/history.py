"""A plan's revisions: who changed what, when and why, and the way back."""

from typing import Any

from overcloud_dashboard.jobs import ChangePage
from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.tables import PAGE_SIZE, Table, anchor, column, link
from overcloud_dashboard.text import label, markup, when
from overcloud_pack.client import Job

_PATCH_STYLES = {"+": "added", "-": "removed", "@": "place"}


def _commit(revision: Entry) -> str:
    return (revision.get("commit") or "")[:10] + (" (dirty)" if revision.get("dirty") else "")


class HistoryTable(Table):
    key = "revision"
    revision = column("Revision", "link")
    created_at = column("When", lambda entry: when(entry["created_at"]), "plans-time")
    user = column("Who", "user")
    reason = column("Why", "reason")
    commit = column("Commit", _commit)

    class Meta:
        name = "history"
        row_actions = (
            link("revision", "Show Changes"),
            link("rollback", "Roll Back", when=lambda entry: entry["is_old"]),
        )
        multi_select = False

    def get_empty_message(self) -> str:
        return "The plan has no revisions yet. Its first change makes one."


class History(Page):
    template, tab = "tables.html", "history"

    def context(self) -> Entry:
        before = self.number("before")
        found = self.read_beside_plan(lambda: self.handle.history(PAGE_SIZE, before or None))
        rows = [
            {
                **revision,
                "link": self._link(revision["revision"]),
                "is_old": revision["revision"] < found["revision"],
            }
            for revision in found["revisions"]
        ]
        previous = {"before": before + PAGE_SIZE} if before and before <= found["revision"] else None
        following = {"before": rows[-1]["revision"]} if found["more"] else None
        return {
            "tables": [HistoryTable(self, rows, previous, following)],
            "note": found["message"] if found["direct_edits"] else "",
        }

    def _link(self, number: int) -> Any:
        deployed = label("Deployed", "success") if number == self.plan["deployed_revision"] else ""
        return markup("{} {}", anchor(url("revision", self.name, item=number), number), deployed)


class Revision(Page):
    template, title, tab = "revision.html", "Revision {item}", "history"

    def context(self) -> Entry:
        number = self.number("item") or self.plan["revision"] or 0
        found = self.read_beside_plan(lambda: self.handle.diff(self.number("since"), number, text=number > 1))
        listed = self.handle.history(1, number + 1)["revisions"]
        patches = [
            {
                **patch,
                "lines": [
                    (_PATCH_STYLES.get(line[:1], ""), line) for line in (patch["text"] or "").splitlines()[2:]
                ],
            }
            for patch in found.get("patches") or ()
        ]
        return {
            "found": found,
            "patches": patches,
            "revision": next((entry for entry in listed if entry["revision"] == number), None),
            "rollback": number < (self.plan["revision"] or 0) and url("rollback", self.name, item=number),
        }


class Rollback(ChangePage):
    title, tab = "Roll Back to Revision {item}", "history"
    intro = (
        "This makes a new revision with the old one's files and values, and today's secrets. The stack "
        "changes only when you deploy."
    )

    def job(self, values: Entry) -> Job[Any]:
        return self.jobs.rollback(self.number("item") or 0)
