"""Prints a preview, and what has drifted."""

import difflib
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
from overcloud_pack.cli.output.text import escape_controls, format_count, get_own_command
from overcloud_pack.client.diff_rows import as_json

Entry = Mapping[str, Any]
Line = tuple[str, str]

# Past this, those that destroy nothing say more as a count.
MOST_RESOURCES_SHOWN = 60
_LONGEST_VALUE = 200
_NO_CHANGES = "No changes: the stack matches the plan."
_SIGNS = {
    "added": ("+", "green"),
    "updated": ("~", "yellow"),
    "interrupted": ("~", "yellow"),
    "erased": ("!", "bold red"),
    "replaced": ("-/+", "red"),
    "deleted": ("-", "red"),
    "kept": ("-", "yellow"),
}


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
    changes = preview["resource_changes"]
    kinds = ("added", "updated", "replaced", "deleted")
    return [
        *list_diff_sections(preview["diff"]),
        (
            "Inputs",
            [(f"~ {name}: known after deployment", "yellow") for name in preview.get("pending_inputs", ())],
        ),
        (
            "Resources",
            [line for kind in kinds for line in _list_resource_lines(kind, changes.get(kind) or [])],
        ),
        ("Losses", [(f"! {describe_loss(loss)}", "bold red") for loss in preview["destroys"]]),
        (
            "Protected by the plan's policy",
            [(f"! {describe_problem(item)}", "red") for item in preview["protected"]],
        ),
        ("Steps", [(f"> {_describe_step(step)}", "") for step in _list_steps(preview)]),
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


def count_changes(previews: list[Entry]) -> str:
    verbs = [
        _choose_verb(change.get("effect", kind), change.get("certain", True))
        for preview in previews
        for kind, listed in preview["resource_changes"].items()
        for change in listed or ()
    ]
    always = ("to add", "to change", "to replace", "to delete")
    counts = [f"{verbs.count(verb)} {verb}" for verb in dict.fromkeys([*always, *verbs])]
    losses = sum(len(preview["destroys"]) for preview in previews)
    steps = format_count(sum(len(_list_steps(preview)) for preview in previews), "step")
    return f"{', '.join(counts)}; {losses} {'loss' if losses == 1 else 'losses'}; {steps} to run."


def _choose_verb(effect: str, certain: bool) -> str:
    verb = {
        "added": "add",
        "erased": "erase",
        "replaced": "replace",
        "deleted": "delete",
        "kept": "leave",
    }.get(effect)
    return "to change" if verb is None else f"to {verb}" if certain else f"that may be {effect}"


def _list_resource_lines(kind: str, listed: list[Entry]) -> Iterator[Line]:
    harmless = [entry for entry in listed if entry.get("effect", kind) in ("added", "updated", "interrupted")]
    left_out = {entry["path"] for entry in harmless[MOST_RESOURCES_SHOWN:]}
    for change in (entry for entry in listed if entry["path"] not in left_out):
        # A preview that an earlier release stored has no effects.
        effect, certain = change.get("effect", kind), change.get("certain", True)
        sign, style = _SIGNS[effect]
        is_doubtful = not certain and effect not in ("updated", "interrupted")
        what = " ".join(
            filter(None, [change["type"].rpartition("/")[2], change.get("name") and as_json(change["name"])])
        )
        notes = [
            f"may be {effect}" if is_doubtful else "",
            "leaves the stack, and is kept" if effect == "kept" else "",
            ""
            if any(entry["effect"] == effect for entry in change.get("properties", ()))
            else change.get("cause", ""),
        ]
        note = "; ".join(filter(None, notes))
        yield f"{'?' if is_doubtful else sign} {change['path']} ({what}){f': {note}' if note else ''}", style
        for entry in change.get("properties", ()):
            yield from ((f"    {text}", "") for text in _list_property_lines(entry))
    if left_out:
        yield f"{_SIGNS[kind][0]} and {len(left_out)} more, which --format yaml lists", _SIGNS[kind][1]


def _list_property_lines(entry: Entry) -> Iterator[str]:
    old, new, may = entry["old"], entry["new"], not entry["certain"]
    effects = {
        "replaced": f"{'may force' if may else 'forces'} replacement",
        "erased": f"{'may erase' if may else 'erases'} {entry['note']}",
    }
    causes = f"from parameter {', '.join(entry['parameters'])}" if entry["parameters"] else ""
    notes = "; ".join(filter(None, [effects.get(entry["effect"], entry["note"]), causes]))
    notes = f"   ({notes})" if notes else ""
    if isinstance(old, str) and isinstance(new, str) and "\n" in old + new and old != new:
        yield f"{entry['name']}:{notes}"
        lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""))[2:]
        yield from (f"  {'...' if line.startswith('@@') else line}" for line in lines[1:])
        return
    after = _shorten_value(new) if entry["known"] else "known after deployment"
    yield (
        f"{entry['name']}: {after if entry['effect'] == 'added' else f'{_shorten_value(old)} -> {after}'}"
        f"{notes}"
    )


def _shorten_value(value: Any) -> str:
    text = as_json(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _list_steps(preview: Entry) -> list[Entry]:
    return [step for step in preview.get("steps") or () if step["servers"] or step.get("maybe")]


def _describe_step(step: Mapping[str, Any]) -> str:
    servers = [*step["servers"], *(f"perhaps {item}" for item in step.get("maybe") or ())]
    return f"{step['step']}{' (before they leave)' * (step['when'] == 'leaving')}: {', '.join(servers)}"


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
