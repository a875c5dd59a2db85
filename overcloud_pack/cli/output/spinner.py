"""Shows that a command is at work."""

import contextlib
import os
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Column

from overcloud_pack.cli.output.text import escape_controls

if TYPE_CHECKING:
    from rich.progress import Progress


_SPINNER_COLUMNS = 12


def _measure_terminal_width() -> int | None:
    with contextlib.suppress(OSError, ValueError):
        return os.get_terminal_size(sys.stderr.fileno()).columns or None
    return None


def fold(text: str) -> str:
    """Break lines between words, since a terminal would break them anywhere. A log's lines stay whole."""
    width = _measure_terminal_width()
    if width is None:
        return text
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(wrapper.fill(line) for line in escape_controls(text).split("\n"))


@dataclass(frozen=True)
class Activity:
    """Call it to print a line above the spinner."""

    _progress: "Progress"

    def __call__(self, message: str) -> None:
        self._progress.console.print(fold(f"  {escape_controls(message)}"))

    def describe(self, text: str) -> None:
        room = max(self._progress.console.width - _SPINNER_COLUMNS, 10)
        shown = textwrap.shorten(escape_controls(text), room, placeholder=" ...", break_on_hyphens=False)
        self._progress.update(self._progress.task_ids[0], description=shown)


@contextlib.contextmanager
def show_spinner(title: str | None) -> Iterator[Activity]:
    """Print the title on stderr and, on a terminal, show a spinner and the time taken below it."""
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    text = TextColumn(
        "{task.description}",
        markup=False,
        table_column=Column(no_wrap=True, max_width=console.width - _SPINNER_COLUMNS),
    )
    if title:
        console.print(fold(escape_controls(title)))
    with Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        text,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as progress:
        progress.add_task("working")
        yield Activity(progress)
