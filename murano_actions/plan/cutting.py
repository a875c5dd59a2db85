"""Shortens output so that no secret is split, since no mask would find what is left of it."""

import re
from collections.abc import Callable
from typing import Any

from murano_actions.plan.on_agent_program import BEFORE_CUT

Mask = Callable[[str], str] | None
"""None if the secrets are not known here. Text is then cut only between lines."""

LEFT_OUT = "[earlier output is left out]\n"


def keep_end(text: str, size: int, mask: Mask) -> str:
    """At most `size` characters, not masked: later steps may need them as they are."""
    if len(text) <= size:
        return text
    kept = text[len(text) - size :]
    whole_lines = "".join(re.split(r"\r\n?|\n", kept, maxsplit=1)[1:])
    if mask is None:
        return whole_lines
    kept = whole_lines if len(whole_lines) > size // 2 else kept
    masked, tries = mask(text), 0
    while not masked.endswith(mask(kept)):
        kept, tries = kept[1 + tries // 16 :], tries + 1
    return kept


def keep_start(text: str, size: int, mask: Mask) -> str:
    if len(text) <= size:
        return text
    return mask(text)[:size] if mask else text[:size].rpartition("\n")[0]


def is_program_output(output: Any) -> bool:
    return isinstance(output, dict) and isinstance(output.get(BEFORE_CUT), dict)


def mend_cuts(output: Any, mask: Mask) -> Any:
    """A server knows no secrets. So it sends what lay before its cut too, and the cut is made again here."""
    if not is_program_output(output):
        return output
    mended = {key: value for key, value in output.items() if key != BEFORE_CUT}
    for stream in ("stdout", "stderr"):
        before, text = output[BEFORE_CUT].get(stream), output.get(stream)
        if before and isinstance(before, str) and isinstance(text, str):
            mended[stream] = LEFT_OUT + keep_end(before + text, len(text), mask)
    return mended
