"""Prints a system's preview, and follows its plans while they are deployed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from time import monotonic
from typing import Any

import click

from overcloud_pack.cli.output.preview import (
    list_markdown_blocks,
    list_preview_sections,
    make_fence,
)
from overcloud_pack.cli.output.printing import Section, print_line, print_section
from overcloud_pack.cli.output.progress import name_execution
from overcloud_pack.cli.output.proposals import list_deletion_sections
from overcloud_pack.cli.output.spinner import show_spinner
from overcloud_pack.cli.output.text import get_own_command, say
from overcloud_pack.client import ClientError, Execution, System
from overcloud_pack.client.preview_lines import count_changes
from overcloud_pack.results import SystemPreview

Entry = Mapping[str, Any]
_PAUSE = 2


def print_system_preview(preview: SystemPreview, next_command: str = "") -> None:
    for plan, sections in _list_plans(preview):
        print_line(f"Plan {plan['name']}{_describe_turn(plan, sections)}", "bold")
        for section in sections:
            print_section(*section)
        if sections:
            print_line("")
    print_left(preview["left"])
    if next_command:
        print_line(next_command)
    print_line(_sum_up(preview), "bold")


def print_system_markdown(preview: SystemPreview, next_command: str = "") -> None:
    blocks = [f"**{_sum_up(preview)}**"]
    for plan, sections in _list_plans(preview):
        blocks.append(f"### Plan `{plan['name']}`{_describe_turn(plan, sections)}")
        blocks += list_markdown_blocks(sections, plan["preview"] or {})
    blocks += map(_describe_left, preview["left"])
    blocks += [make_fence("text", next_command.splitlines())] if next_command else []
    click.echo("\n\n".join(blocks))


def print_left(names: list[str]) -> None:
    for name in names:
        print_line(_describe_left(name), "yellow")


def _describe_left(name: str) -> str:
    return f"Plan {name} has left the file, and stays as it is. `undeploy` and `delete` remove it."


def _list_plans(preview: SystemPreview) -> Iterator[tuple[Entry, list[Section]]]:
    for plan in preview["plans"]:
        if not (own := plan["preview"]) or not own.get("changed", True):
            yield plan, []
        else:
            yield (
                plan,
                (list_preview_sections if preview["operation"] == "deploy" else list_deletion_sections)(own),
            )


def _describe_turn(plan: Entry, sections: list[Section]) -> str:
    if not sections:
        return ": nothing to do"
    return f", after {', '.join(plan['needs'])}" if plan["needs"] else ""


def _sum_up(preview: SystemPreview) -> str:
    busy = [plan["preview"] for plan, sections in _list_plans(preview) if sections]
    if preview["operation"] == "deploy":
        counts = count_changes(busy)
    else:
        deleted = [entry for own in busy for entry in own["deleted"]]
        counts = f"{len(deleted)} to delete, {sum(entry['is_loss'] for entry in deleted)} of them for good."
    return f"Preview: {len(busy)} of {len(preview['plans'])} plans change; {counts}"


def follow_system(system: System, execution: Execution, preview_id: str) -> Execution:
    states: dict[str, str] = {}
    due = monotonic() + 0.5

    def look(current: Execution) -> bool:
        nonlocal due
        if monotonic() < due and current.state == "RUNNING":
            return False
        with suppress(ClientError):
            for plan in system.read_progress(preview_id)["plans"]:
                if states.get(plan["name"], "waiting") != plan["state"]:
                    told = plan["message"] if plan["state"] == "done" else plan["state"]
                    activity(f"{plan['name']}: {told}")
                states[plan["name"]] = plan["state"]
            activity.describe(", ".join(name for name, state in states.items() if state == "running"))
        due = monotonic() + _PAUSE
        return False

    try:
        with show_spinner(name_execution(execution)) as activity:
            execution = system.client.wait(execution, until=look)
            look(execution)
    except KeyboardInterrupt:
        say(f"It goes on in Mistral. To stop a plan and all after it: {get_own_command()} cancel PLAN")
        raise
    return execution
