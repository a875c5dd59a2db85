"""A plan's deployments: what is under way, by resource, step and server, and what went before."""

from collections import Counter
from datetime import datetime, timedelta, timezone
from urllib.parse import quote

from overcloud_dashboard.page import Entry, Fragment, Page, url
from overcloud_dashboard.text import parse_time
from overcloud_dashboard.wording import reword
from overcloud_pack.client import ClientError, Refused, result_of
from overcloud_pack.client.executions import FINAL_STATES

_MOST_ROWS = 100
_RECORDS, _MOST_RECORDS = 10, 1000
_AT_WORK = ("DEPLOYING", "UNDEPLOYING")
_FIRST = ("FAILED", "failed", "PROGRESS", "running")


def _keep_most_urgent(rows: list[Entry], key: str) -> list[Entry]:
    """Where not all fit, what failed or is running must."""
    if len(rows) <= _MOST_ROWS:
        return rows
    return sorted(rows, key=lambda row: not row[key].endswith(_FIRST))[:_MOST_ROWS]


def _find_last_moment(record: Entry) -> datetime:
    return parse_time(record["finished_at"] or record["started_at"]) or datetime.now(timezone.utc)


class Deploy(Page):
    template, tab = "deploy.html", "deploy"

    def context(self) -> Entry:
        limit = min(self.number("records") or _RECORDS, _MOST_RECORDS)
        status = self.read_beside_plan(lambda: self.handle.deployments.status(limit))
        records = [deployment for deployment in status["deployments"] if deployment["operation"] != "delete"]
        started = self.request.GET.get("execution")
        own = next((record for record in records if started and record["execution"] == started), None)
        starting, refusal = self._outcome(started, records) if started and not own else (False, "")
        unfinished = [record for record in records if record["outcome"] is None]
        running = next((entry for entry in unfinished if entry["state"] != "awaiting_approval"), None)
        shown = (
            self._find_record(records)
            if self.item
            else own or running or max(records, key=_find_last_moment, default=None)
        )
        more = {**self.request.GET.dict(), "records": limit * 3}
        in_heat = (status["stack_status"] or "").endswith("IN_PROGRESS")
        return {
            "status": status,
            "records": records,
            "running": running,
            "busy": bool(starting or running or in_heat),
            "live": bool(starting or unfinished or in_heat or self.plan["state"] in _AT_WORK),
            "refusal": refusal,
            "shown": shown,
            "more_url": status["has_more"] and limit < _MOST_RECORDS and url("deploy", self.name, **more),
            "progress_url": url("progress", self.name, **self.request.GET.dict()),
            **(self._log(shown) if shown else {}),
        }

    def _find_record(self, records: list[Entry]) -> Entry | None:
        listed = next((record for record in records if record["id"] == self.item), None)
        return listed or self.handle.deployments.log(self.item, with_output=False)["deployment"]

    def _outcome(self, execution_id: str, records: list[Entry]) -> tuple[bool, str]:
        """A deployment that is refused at once has no record, so only its execution knows why."""
        execution = self.client.get(quote(execution_id, safe=""))
        if execution.state not in FINAL_STATES:
            return True, ""
        try:
            result_of(self.client, execution)
        except ClientError as error:
            # What has happened since may have made the refusal false. Mistral counts whole seconds.
            since = (parse_time(execution.updated_at) or datetime.now(timezone.utc)) + timedelta(seconds=1)
            moments = [*map(_find_last_moment, records), parse_time(self.plan["changed_at"]) or since]
            return False, "" if max(moments) > since else reword(error)
        return False, ""

    def _log(self, record: Entry) -> Entry:
        server = self.request.GET.get("server") or None
        try:
            log = self.handle.deployments.log(record["id"], server)
        except Refused as error:
            return {"no_log": reword(error)}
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
