"""Matches `allowed_pattern` as Heat does, within a time limit."""

import json
import subprocess
import sys
from functools import lru_cache

from overcloud_pack.errors import LimitExceeded

MAX_SECONDS = 3

# A match cannot be interrupted in a thread, and a template's pattern may backtrack for ever.
_MATCH = f"""
import json, re, signal, sys
signal.alarm({MAX_SECONDS})
pattern, text = json.load(sys.stdin)
found = re.match(pattern, text)
print(int(found is not None and found.end() == len(text)))
"""


@lru_cache(maxsize=4096)
def matches(pattern: str, text: str) -> bool:
    command = [sys.executable, "-I", "-S", "-c", _MATCH]
    done = subprocess.run(command, input=json.dumps([pattern, text]), capture_output=True, text=True)
    if done.returncode:
        raise LimitExceeded(f"Matching allowed_pattern {pattern!r} took over {MAX_SECONDS} s.")
    return done.stdout.strip() == "1"
