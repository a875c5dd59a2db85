"""Matches paths against rules in the syntax of `.gitignore`. It is also a script, so it imports no pack."""

import json
import re
import sys
from collections.abc import Callable
from functools import cache

from pathspec import GitIgnoreSpec


class Ignored:
    """Says whether a path is left out. A folder's path ends with a slash.

    As in git, each folder may have rules, the deepest win, and nothing comes back from a folder that is out.
    """

    def __init__(self, rules_in: Callable[[str], list[str]]) -> None:
        self._rules_in = cache(lambda folder: GitIgnoreSpec.from_lines(rules_in(folder)))
        self._folder_is_out = cache(self.__call__)

    def __call__(self, path: str) -> bool:
        starts = [0, *(slash.end() for slash in re.finditer("/(?=.)", path))]
        if any(self._folder_is_out(path[:start]) for start in starts[1:]):
            return True
        verdicts = (self._rules_in(path[:at]).check_file(path[at:]).include for at in reversed(starts))
        return next((verdict for verdict in verdicts if verdict is not None), False)


if __name__ == "__main__":
    _rules, _paths = json.load(sys.stdin)
    json.dump([*filter(Ignored(lambda folder: _rules.get(folder, [])), _paths)], sys.stdout)
