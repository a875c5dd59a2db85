"""Turns the pack's values into text for a page."""

import datetime
import html
from collections.abc import Mapping
from typing import Any

from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.utils.safestring import mark_safe

from overcloud_dashboard.values import as_text
from overcloud_dashboard.wording import reword
from overcloud_pack.errors import Problem

_COLOURS = {
    "success": ("DEPLOY_SUCCESS", "succeeded", "done", "configured", "up", "SUCCESS", "COMPLETE"),
    "danger": ("DEPLOY_FAILED", "UNDEPLOY_FAILED", "failed", "down", "ERROR", "FAILED"),
    "info": (
        "DEPLOYING",
        "UNDEPLOYING",
        "previewing",
        "provisioning",
        "in_heat",
        "configuring",
        "running",
        "RUNNING",
        "PROGRESS",
    ),
    "warning": (
        "awaiting_approval",
        "stale",
        "SUSPENDED",
        "UNCONFIGURED",
        "cancelled",
        "rolled_back",
        "unfinished",
    ),
}
_STATES = {
    "DEPLOY_SUCCESS": "Deployed",
    "UNDEPLOYED": "Not deployed",
    "in_heat": "In Heat",
    "SUCCESS": "Succeeded",
    "ERROR": "Failed",
}


def exact(value: Any) -> Any:
    """Escape text without changing it. Use it only inside an element that is ng-non-bindable.

    Horizon's own escaping rewrites `{$` and `$}` to keep them from AngularJS, which would corrupt a script.
    """
    return mark_safe(html.escape(as_text(value)))


def markup(pattern: str, *parts: Any) -> Any:
    """Fill our own HTML with users' text."""
    return mark_safe(pattern.format(*(part if hasattr(part, "__html__") else exact(part) for part in parts)))


def label(text: str, colour: str = "default") -> Any:
    return markup('<span class="label label-{}">{}</span>', colour, text)


def state_label(state: str | None) -> Any:
    state = state or "unknown"
    keys = (state, state.rpartition("_")[2])
    colour = next((colour for key in keys for colour, states in _COLOURS.items() if key in states), "default")
    return label(_STATES.get(state) or state.replace("_", " ").capitalize(), colour)


def plan_label(plan: Mapping[str, Any]) -> Any:
    kind = (plan["setback"] or {}).get("kind", "failed")
    return state_label(plan["state"] if kind == "failed" else kind)


def parse_time(moment: str | None) -> datetime.datetime | None:
    """Mistral gives UTC without saying so."""
    parsed = parse_datetime(moment or "")
    return parsed.replace(tzinfo=parsed.tzinfo or datetime.timezone.utc) if parsed else None


def when(moment: str | None) -> str:
    """In the user's time zone."""
    return f"{timezone.localtime(parsed):%Y-%m-%d %H:%M:%S}" if (parsed := parse_time(moment)) else ""


def problem_text(problem: Mapping[str, Any]) -> str:
    message = reword(problem["message"])
    return str(Problem(message, problem.get("file"), problem.get("line"), problem.get("field")))
