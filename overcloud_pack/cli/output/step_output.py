"""Tells which lines of a running program's output have not been shown yet."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class UnseenLines:
    """Each reading has the end of the output so far, so it overlaps the one before."""

    _last: dict[tuple[Hashable, str], list[str]] = field(default_factory=dict)

    def take(self, program: Hashable, output: Mapping[str, Any]) -> list[tuple[str, str]]:
        """Each new line with its stream."""
        found = []
        for stream in ("stdout", "stderr"):
            if lines := str(output.get(stream) or "").splitlines():
                found += [
                    (stream, line) for line in _list_lines_after(self._last.get((program, stream), []), lines)
                ]
                self._last[program, stream] = lines
        return found


def _list_lines_after(shown: list[str], lines: list[str]) -> list[str]:
    """A reading may begin later than the one before, or, as the last one does, earlier."""
    # Blank lines at the end of the output are dropped from the last reading.
    while shown and not shown[-1]:
        if lines[: len(shown)] == shown:
            return lines[len(shown) :]
        shown = shown[:-1]
    ends = [end for end in range(1, len(lines) + 1) if shown and lines[end - 1] == shown[-1]]
    for end in sorted(ends, key=lambda end: abs(end - len(shown))):
        size = min(end, len(shown))
        # The first line of a reading may only say that earlier ones are left out.
        if size == end > 1:
            size -= 1
        if lines[end - size : end] == shown[-size:]:
            return lines[end:]
    return lines
