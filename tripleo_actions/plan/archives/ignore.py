"""`.planignore`: which of a folder's files are no part of its plan. It has the syntax of `.gitignore`."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from pathspec import GitIgnoreSpec

from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import InvalidFile, LimitExceeded, Problem
from overcloud_pack.isolation import child
from tripleo_actions.plan.archives import ignore_worker
from tripleo_actions.plan.archives.ignore_worker import Ignored
from tripleo_actions.plan.files import Files

PLANIGNORE = ".planignore"
GITIGNORE = ".gitignore"

_MOST_BYTES = 64 * 2**10
_SECONDS = 10


def make_matcher(read: Callable[[str], bytes | None], name: str = PLANIGNORE) -> Ignored:
    """`read` gives a file's content by its path, or None."""
    return Ignored(lambda folder: _list_rules(folder + name, read(folder + name) or b""))


def drop_ignored(files: Files, wanted: list[str]) -> Files:
    """`wanted` files always stay. A pattern can take very long to match, so a bounded process does it."""
    rules = {
        path.removesuffix(PLANIGNORE): _list_rules(path, files[path])
        for path in files
        if path.rpartition("/")[2] == PLANIGNORE
    }
    if not rules:
        return files
    too_slow = f"Applying {PLANIGNORE} takes over {_SECONDS} seconds. Use fewer wildcards in a pattern."
    question = json.dumps([rules, [*files]]).encode()
    ignored = {*json.loads(child.ask(Path(ignore_worker.__file__), question, _SECONDS, too_slow))} - {*wanted}
    return {path: content for path, content in files.items() if path not in ignored}


def _list_rules(file: str, content: bytes) -> list[str]:
    if len(content) > _MOST_BYTES:
        raise LimitExceeded("A file is too large", [Problem(f"the limit is {_MOST_BYTES} bytes", file)])
    try:
        lines = decode_text(content).splitlines()
    except UnicodeDecodeError:
        raise InvalidFile("Invalid patterns", [Problem("not UTF-8 text", file)]) from None
    for number, line in enumerate(lines, 1):
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            raise InvalidFile("Invalid patterns", [Problem("is no valid pattern", file, number)]) from None
    return lines
