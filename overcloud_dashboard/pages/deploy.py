"""A plan's deployments: what is under way, by resource, step and server, and what went before."""

from collections import Counter
from urllib.parse import quote

from overcloud_dashboard.page import Entry, Fragment, Page, url
from overcloud_pack.client import ClientError, Refused, result_of
from overcloud_pack.client.executions import FINAL_STATES

_MOST_ROWS = 100
_AT_WORK = ("DEPLOYING", "UNDEPLOYING")
_FIRST = ("FAILED", "failed", "PROGRESS", "running")


def _keep_most_urgent(rows: list[Entry], key: str) -> list[Entry]:
    """Where not all fit, what failed or is running must."""
    if len(rows) <= _MOST_ROWS:
        return rows
    return sorted(rows, key=lambda row: not row[key].endswith(_FIRST))[:_MOST_ROWS]


class Deploy(Page):
    template, tab = "deploy.html", "deploy"

    def context(self) -> Entry:
        status = self.read_beside_plan(self.handle.deployments.status)
        records = [deployment for deployment in status["deployments"] if deployment["operation"] != "delete"]
        started = self.request.GET.get("execution")
        unrecorded = started and all(record["execution"] != started for record in records)
        starting, refusal = self._outcome(started) if unrecorded else (False, "")
        unfinished = [record for record in records if record["outcome"] is None]
        running = next((entry for entry in unfinished if entry["state"] != "awaiting_approval"), None)
        shown = (
            self.chosen(records, "recent deployment", "id")
            if self.item
            else running or next(iter(records), None)
        )
        in_heat = (status["stack_status"] or "").endswith("IN_PROGRESS")
        return {
            "status": status,
            "records": records,
            "running": running,
            "busy": bool(starting or running or in_heat),
            "live": bool(starting or unfinished or in_heat or self.plan["state"] in _AT_WORK),
            "refusal": refusal,
            "shown": shown,
            "progress_url": url("progress", self.name, **self.request.GET.dict()),
            **(self._log(shown) if shown else {}),
        }

    def _outcome(self, execution_id: str) -> tuple[bool, str]:
        """A deployment that is refused at once has no record, so only its execution knows why."""
        execution = self.client.get(quote(execution_id, safe=""))
        if execution.state not in FINAL_STATES:
            return True, ""
        try:
            result_of(self.client, execution)
        except ClientError as error:
            return False, str(error)
        return False, ""

    def _log(self, record: Entry) -> Entry:
        server = self.request.GET.get("server") or None
        try:
            log = self.handle.deployments.log(record["id"], server)
        except Refused as error:
            return {"no_log": str(error)}
        events = [event for event in log["events"] if event["path"]]
        # The deletion of a replaced resource does not tell the state of its successor.
        current = (event for event in events if not event["superseded"] or event["status"] == "DELETE_FAILED")
        resources = list({event["path"]: event for event in current}.values())
        return {
            "resources": _keep_most_urgent(resources, "status"),
            "resource_counts": sorted(Counter(resource["status"] for resource in resources).items()),
            "events": events[-_MOST_ROWS:],
            "steps": _keep_most_urgent(log["steps"], "state"),
            "step_counts": sorted(Counter(step["state"] for step in log["steps"]).items()),
            "server": server,
            "is_cut": max(len(resources), len(log["steps"])) > _MOST_ROWS,
        }


class Progress(Fragment, Deploy):
    template = "_progress.html"
