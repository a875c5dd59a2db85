"""Masking a file's text line by line, so that it need not be YAML and the other lines stay whole."""

import re
from collections.abc import Callable

from tripleo_actions.plan.secrets.scrubbing import MASK

_ASSIGNMENT = re.compile(r"""(?<![\w-])([\w-]+(?:::[\w-]+)*)["']?[ \t]*(?::(?!:)|=)""")
_NO_VALUE = re.compile(
    r"""[\s{\[-]*(|''|""|true|false|null|type: \w+|hidden: \w+|get_param: [\w:.-]+)[\s}\],]*""", re.IGNORECASE
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY")


def mask_lines(text: str, is_secret: Callable[[str], bool], is_data: bool) -> str | None:
    """Mask what follows a secret name, and the lines that are indented below it.

    None if a value may go on in some other way. The caller checks that itself if the text `is_data`.
    """
    shown: list[str] = []
    block: int | None = None
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip())
        inside = block is not None and (indent > block or line[block:].startswith("- ") or not line.strip())
        found = next((match for match in _ASSIGNMENT.finditer(line) if is_secret(match[1])), None)
        if inside:
            start = found.end() if found and not line[: found.start()].strip(" \t\"'") else indent
        else:
            block, start = (indent, found.end()) if found else (None, len(line))
        value = line[start:]
        if _NO_VALUE.fullmatch(value.strip()):
            shown.append(line)
        elif not is_data and _is_open(value.rstrip()):
            return None
        else:
            shown.append(line[: len(line) - len(value.lstrip())] + MASK)
    result = "\n".join(shown)
    return None if _PRIVATE_KEY.search(result) else result


def _is_open(value: str) -> bool:
    unpaired = any(value.count(mark) % 2 for mark in "\"'")
    unclosed = any(value.count(start) > value.count(end) for start, end in ("()", "[]", "{}"))
    return unpaired or unclosed or "<<" in value or value.endswith("\\")
