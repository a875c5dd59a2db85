"""Matches `allowed_pattern` as Heat does, within a time limit."""

import json
from functools import lru_cache
from pathlib import Path

from overcloud_pack.isolation import child

MAX_SECONDS = 3

# A match cannot be interrupted in a thread, and a template's pattern may backtrack for ever.
_WORKER = Path(__file__).with_name("pattern_worker.py")


@lru_cache(maxsize=4096)
def matches(pattern: str, text: str) -> bool:
    refusal = (
        f"Matching allowed_pattern {pattern!r} took over {MAX_SECONDS} s or {child.MEMORY_BYTES >> 20} MB."
    )
    return bool(json.loads(child.ask(_WORKER, json.dumps([pattern, text]).encode(), MAX_SECONDS, refusal)))
