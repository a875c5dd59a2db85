"""Prints a preview, and what has drifted."""

from collections.abc import Mapping
from typing import Any

from overcloud_pack.cli.printing import as_json, described, print_diff, print_line, print_section
from overcloud_pack.cli.text import counted, own_command

# Past this, those that destroy nothing say more as a count.
MOST_RESOURCES_SHOWN = 60

_KINDS = {
    "added": ("+", "green", "add"),
    "updated": ("~", "yellow", "change"),
    "replaced": ("-/+", "red", "replace"),
    "deleted": ("-", "red", "delete"),
}


def print_preview(name: str, preview: Mapping[str, Any], how_to_deploy: bool = True) -> None:
    """The plan's changes, Heat's, the losses, the steps, and a last line of counts."""
    changes, losses = preview["resource_changes"], preview["destroys"]
    steps = [each for each in preview.get("steps") or () if each["servers"] or each.get("maybe")]
    print_diff(preview["diff"])
    print_section(
        "Resources", [line for kind in _KINDS for line in _resources(kind, changes.get(kind) or [])]
    )
    print_section("Losses", [(f"! {described(each)}", "bold red") for each in losses])
    print_section(
        "Protected by the plan's policy", [(f"! {described(each)}", "red") for each in preview["protected"]]
    )
    print_section("Steps", [(f"> {_step(each)}", "") for each in steps])
    if not preview["changed"]:
        print_line("No changes: the stack matches the plan.", "green")
        return
    print_line("")
    if how_to_deploy:
        print_line(_next_command(name, preview))
    counts = [f"{len(changes.get(kind) or ())} to {verb}" for kind, (_, _, verb) in _KINDS.items()]
    lost = f"{len(losses)} {'loss' if len(losses) == 1 else 'losses'}"
    print_line(f"Preview: {', '.join(counts)}; {lost}; {counted(len(steps), 'step')} to run.", "bold")


def _resources(kind: str, listed: list[dict[str, Any]]) -> list[tuple[str, str]]:
    sign, style, _ = _KINDS[kind]
    shown = listed[:MOST_RESOURCES_SHOWN] if kind in ("added", "updated") else listed
    lines = [
        f"{sign} {each.get('path') or each['resource']} ({each['type'].rpartition('/')[2]})" for each in shown
    ]
    if len(shown) < len(listed):
        lines.append(f"{sign} and {len(listed) - len(shown)} more, which --format yaml lists")
    return [(line, style) for line in lines]


def _step(step: Mapping[str, Any]) -> str:
    servers = [*step["servers"], *(f"perhaps {each}" for each in step.get("maybe") or ())]
    return f"{step['step']}{' (before they leave)' * (step['when'] == 'leaving')}: {', '.join(servers)}"


def _next_command(name: str, preview: Mapping[str, Any]) -> str:
    if preview["protected"]:
        return "The plan's policy forbids this deployment, and no flag overrides it."
    if not preview["preview_id"]:
        return "This preview is not stored, since the plan has no revision yet. Deploy the files themselves."
    flag = " --allow-destroy" * preview["needs_allow_destroy"]
    approval = "\nThe plan's policy then asks for an approval." * (preview["approval"] != "none")
    command = f"{own_command()} deploy {name} --preview {preview['preview_id']}{flag}"
    return f"To deploy exactly this:\n  {command}{approval}"


def print_drift(drift: Mapping[str, Any]) -> None:
    for message in [each["message"] for each in drift["findings"]] or [drift["message"]]:
        print_line(message, "yellow" if drift["findings"] else "green")
    parameters = [
        (f"~ {name}: {as_json(each['deployed'])} -> {as_json(each['live'])}", "yellow")
        for name, each in (drift.get("parameters") or {}).items()
    ]
    print_section("Parameters changed in Heat", parameters)
    print_section(
        "Resources changed in Heat",
        [(f"~ {each['path']}", "yellow") for each in drift.get("resources") or ()],
    )
    print_diff(drift["diff"])
