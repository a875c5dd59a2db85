"""The text of what changed in a plan's files, with secrets masked."""

import difflib
from typing import Any

from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets

MOST_FILES = 100

# difflib's time grows faster than the number of lines.
_MOST_LINES = 5000
_MOST_BYTES = 2**19


def make_patches(before: Plan, after: Plan) -> list[dict[str, Any]]:
    """For each file that differs and is not generated: a unified diff, or a note on why there is none."""
    generated = before.rendering.outputs | after.rendering.outputs
    paths = sorted(
        path for path in {*before, *after} - generated if before.digest(path) != after.digest(path)
    )
    secrets = Secrets(*filter(None, (before, after)))
    found = [{"file": path, **_make_patch(before, after, path, secrets)} for path in paths[:MOST_FILES]]
    if rest := paths[MOST_FILES:]:
        found.append(
            {"file": rest[0], **_note(f"only {MOST_FILES} files are shown, and {len(rest)} are not")}
        )
    return found


def _make_patch(before: Plan, after: Plan, path: str, secrets: Secrets) -> dict[str, str | None]:
    contents = [plan.get(path, b"") for plan in (before, after)]
    if any(len(item) > _MOST_BYTES or item.count(b"\n") > _MOST_LINES for item in contents):
        return _note("too large to show")
    old, new = (secrets.redact_file(path, item) if item else "" for item in contents)
    if old is None or new is None:
        return _note("not shown: it is no text, or its secrets cannot be masked for certain")
    names = [
        f"{side}/{path}" if path in plan else "/dev/null" for side, plan in (("a", before), ("b", after))
    ]
    if lines := [*difflib.unified_diff(old.splitlines(), new.splitlines(), names[0], names[1], lineterm="")]:
        return {"text": "\n".join(lines) + "\n", "note": None}
    return _note("only secret values or line ends differ" if any(contents) else "empty")


def _note(text: str) -> dict[str, str | None]:
    return {"text": None, "note": text}
