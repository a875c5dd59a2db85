"""Prints workflows' outputs for people, in colour on a terminal. Users' text is only ever text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import yaml
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from overcloud_pack.cli.output.text import add_command_names, escape_controls, get_own_command
from overcloud_pack.client.diff_rows import MOST_FILES, list_sections
from overcloud_pack.errors import Problem

_PIPED_WIDTH = 240
_SIGNS = {"added": ("+", "green"), "removed": ("-", "red"), "changed": ("~", "yellow"), "note": (" ", "dim")}

Section = tuple[str, list[tuple[str, str]]]
"""A title, and lines that each come with their style."""


def make_console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = _PIPED_WIDTH
    return made


def print_line(text: str, style: str = "", stderr: bool = False) -> None:
    make_console(stderr).print(Text(escape_controls(text), style), soft_wrap=True)


def print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], if_empty: str = ""
) -> None:
    """Prints only `if_empty` without rows. A cell is a value, a list of values, or None."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(escape_controls(_format_cell(value))) for value in row))
    if table.row_count:
        if title:
            print_line(f"\n{title}", "bold cyan")
        make_console().print(table)
    elif if_empty:
        print_line(if_empty)


def print_section(title: str, lines: Sequence[tuple[str, str]]) -> None:
    """Each line comes with its style. Prints nothing without lines."""
    if lines:
        print_line(title, "bold cyan")
    for text, style in lines:
        print_line(f"  {text}", style)


def format_time(timestamp: str | None) -> str:
    """To the minute, and in UTC, as it is stored."""
    return (timestamp or "")[:16].replace("T", " ")


def _format_cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def print_history(revisions: Iterable[Mapping[str, Any]]) -> None:
    """An execution's id fits only a wide table."""
    columns = ("Revision", "When (UTC)", "Who", "Why", "Commit", "Execution")[
        : 6 if make_console().width > 120 else 5
    ]
    rows = (
        (
            revision["revision"],
            format_time(revision["created_at"]),
            revision["user"],
            revision["reason"],
            _commit(revision),
            revision["execution"],
        )
        for revision in revisions
    )
    print_table("History", columns, (row[: len(columns)] for row in rows))


def print_activity(entries: Iterable[Mapping[str, Any]]) -> None:
    rows = ((format_time(entry["at"]), entry["user"], entry["what"]) for entry in entries)
    print_table("Commands run and secrets read", ("When (UTC)", "Who", "What"), rows)


def _commit(revision: Mapping[str, Any]) -> str:
    return (revision.get("commit") or "")[:10] + (" (dirty)" if revision.get("dirty") else "")


def print_outputs(outputs: Mapping[str, Any] | None) -> None:
    if outputs:
        print_line("Outputs", "bold cyan")
        for line in yaml.safe_dump(outputs, allow_unicode=True).splitlines():
            print_line(f"  {line}")


def print_diff(diff: Mapping[str, Any], most_files: int | None = MOST_FILES) -> None:
    """``diff`` is the output of that name, from any change or from tripleo.revisions.v1.diff."""
    for section in list_diff_sections(diff, most_files):
        print_section(*section)


def list_diff_sections(diff: Mapping[str, Any], most_files: int | None = MOST_FILES) -> Iterator[Section]:
    for title, rows in list_sections(diff, most_files):
        yield title, [(f"{_SIGNS[row.kind][0]} {row}", _SIGNS[row.kind][1]) for row in rows]


def print_change(output: Mapping[str, Any]) -> None:
    """The output of a workflow that changes a plan, whose warnings are printed already."""
    print_diff(output.get("diff") or {})
    message = output.get("summary") or output["message"]
    print_line(add_command_names(message), "green" if output.get("changed") else "")


def print_patches(patches: Iterable[Mapping[str, Any]]) -> None:
    styles = {"+": "green", "-": "red", "@": "cyan"}
    for patch in patches:
        if patch["note"]:
            print_line(f"{patch['file']}: {patch['note']}", "bold")
        for line in (patch["text"] or "").splitlines():
            print_line(line, styles.get(line[:1], ""))


def print_warnings(warnings: Iterable[Mapping[str, Any]] | None) -> None:
    for warning in warnings or ():
        print_line(f"Warning: {add_command_names(describe_problem(warning))}", "yellow", stderr=True)


def describe_problem(problem: Mapping[str, Any]) -> str:
    return str(_make_problem(problem))


def _make_problem(data: Mapping[str, Any]) -> Problem:
    return Problem(data["message"], data.get("file"), data.get("line"), data.get("field"))


def warn_of_files(message: str, paths: Iterable[str]) -> None:
    print_warnings({"file": path, "message": message} for path in sorted(paths))


def format_as_lines(paths: Iterable[str], most: int | None = None) -> str:
    """One to a line, to follow a sentence."""
    lines = sorted(paths)
    if most and len(lines) > most:
        lines[most:] = [f"and {len(lines) - most} more"]
    return "".join(f"\n  {line}" for line in lines)


def describe_error(error: Mapping[str, Any]) -> str:
    """The cause, then each problem once."""
    problems = [describe_problem(problem) for problem in error.get("problems") or []]
    told = add_command_names(
        "\n  ".join([f"{error.get('summary') or error.get('message')} [{error.get('code')}]", *problems])
    )
    if {"plan", "preview_id"} <= (details := error.get("details") or {}).keys():
        command = f"{get_own_command()} deploy {details['plan']} --preview {details['preview_id']}"
        return f"{told}\nTo deploy exactly this:\n  {command} --allow-destroy"
    return told
