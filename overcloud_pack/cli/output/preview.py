"""Prints a preview, and what has drifted."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import click

from overcloud_pack.cli.output.printing import (
    Section,
    describe_problem,
    list_diff_sections,
    print_diff,
    print_line,
    print_section,
)
from overcloud_pack.cli.output.text import escape_controls, get_own_command
from overcloud_pack.client.diff_rows import as_json
from overcloud_pack.client.preview_lines import (
    count_changes,
    describe_step,
    list_due_steps,
    list_resource_lines,
)

Entry = Mapping[str, Any]

_NO_CHANGES = "No changes: the stack matches the plan."


def print_preview(name: str, preview: Entry, how_to_deploy: bool = True) -> None:
    """The plan's changes, Heat's, the losses, the steps, and a last line of counts."""
    for section in list_preview_sections(preview):
        print_section(*section)
    if not preview["changed"]:
        print_line(_NO_CHANGES, "green")
        return
    print_line("")
    if how_to_deploy:
        print_line(_make_next_command(name, preview))
    print_line(f"Preview: {count_changes([preview])}", "bold")


def print_markdown(name: str, preview: Entry) -> None:
    summary = f"Preview: {count_changes([preview])}" if preview["changed"] else _NO_CHANGES
    blocks = [
        f"### Plan `{name}`",
        f"**{summary}**",
        *list_markdown_blocks(list_preview_sections(preview), preview),
    ]
    if preview["changed"]:
        blocks.append(make_fence("text", _make_next_command(name, preview).splitlines()))
    click.echo("\n\n".join(blocks))


def list_markdown_blocks(sections: list[Section], preview: Entry) -> Iterator[str]:
    """Users' text stands only in fenced blocks, where it can be no markup."""
    warnings = [(f"! {describe_problem(warning)}", "") for warning in preview.get("warnings") or ()]
    for title, lines in sorted([*sections, ("Warnings", warnings)], key=lambda entry: entry[0] != "Losses"):
        if lines:
            yield f"#### {title}"
            # A `diff` block colours a line by its first character.
            yield make_fence("diff", [text.lstrip(" ") if style else text for text, style in lines])


def make_fence(language: str, lines: list[str]) -> str:
    text = "\n".join(map(escape_controls, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def list_preview_sections(preview: Entry) -> list[Section]:
    return [
        *list_diff_sections(preview["diff"]),
        (
            "Inputs",
            [(f"~ {name}: known after deployment", "yellow") for name in preview.get("pending_inputs", ())],
        ),
        ("Resources", list_resource_lines(preview)),
        ("Losses", [(f"! {describe_loss(loss)}", "bold red") for loss in preview["destroys"]]),
        (
            "Protected by the plan's policy",
            [(f"! {describe_problem(item)}", "red") for item in preview["protected"]],
        ),
        ("Steps", [(f"> {describe_step(step)}", "") for step in list_due_steps(preview)]),
        (
            "Other plans that this reaches",
            [
                (f"~ {use['plan']}: {use['input']} takes {use['kind']} {use['name']}", "yellow")
                for use in preview.get("dependants", ())
            ],
        ),
    ]


def describe_loss(loss: Entry) -> str:
    known_as = ", ".join(filter(None, [loss.get("name") and as_json(loss["name"]), loss.get("physical_id")]))
    return f"{describe_problem(loss)} [{known_as}]" if known_as else describe_problem(loss)


def _make_next_command(name: str, preview: Mapping[str, Any]) -> str:
    if preview["protected"]:
        return "The plan's policy forbids this deployment, and no flag overrides it."
    if not preview["preview_id"]:
        return "This preview is not stored, since the plan has no revision yet. Deploy the files themselves."
    flag = " --allow-destroy" * preview["needs_allow_destroy"]
    approval = "\nThe plan's policy then asks for an approval." if preview["approval"] != "none" else ""
    command = f"{get_own_command()} deploy {name} --preview {preview['preview_id']}{flag}"
    doubt = (
        "\nHeat stops at a resource that turns out to need replacing, unless you add --allow-destroy."
        if preview["destroys"] and not flag
        else ""
    )
    return f"To deploy exactly this:\n  {command}{doubt}{approval}"


def print_drift(drift: Mapping[str, Any]) -> None:
    for message in [finding["message"] for finding in drift["findings"]] or [drift["message"]]:
        print_line(message, "yellow" if drift["findings"] else "green")
    parameters = [
        (f"~ {name}: {as_json(parameter['deployed'])} -> {as_json(parameter['live'])}", "yellow")
        for name, parameter in (drift.get("parameters") or {}).items()
    ]
    print_section("Parameters changed in Heat", parameters)
    print_section(
        "Resources",
        [
            (f"~ {resource['path']}: {resource['message']}", "yellow")
            for resource in drift.get("resources") or ()
        ],
    )
    changes = {resource["change"] for resource in drift.get("resources") or ()}
    if "missing" in changes:
        print_line("The next deployment makes what is missing again. Its preview shows how.")
    if changes & {"status", "changed"}:
        print_line("Heat does not undo a change by hand. Undo it yourself, or deploy with --replace PATH.")
    print_diff(drift["diff"])
