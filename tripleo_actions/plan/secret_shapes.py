"""Secrets that show by their form, whatever their name: a private key, and the password in a URL."""

import re
from collections.abc import Iterator

from tripleo_actions.plan.scrubbing import MASK

# A key that was cut short has no last line. One that is only spoken of has no body.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?=(?s:.{0,200}?)[A-Za-z0-9+/]{20})"
    r"(?s:.*?)(?:-----END [A-Z0-9 ]*-----|\Z)"
)
# `$name`, `%{name}`, `{{ name }}` and `<name>` stand for a password that is filled in later.
_URL_PASSWORD = r"""(://[^\s/:@"']*:)(?![$<{]|%[{(]|%s@)([^\s/"]+)(?=@[\w\[$%{<])"""
_SHAPES = re.compile(f"{_PRIVATE_KEY}|{_URL_PASSWORD}")


def masked(text: str) -> str:
    return _SHAPES.sub(lambda found: f"{found[1] or ''}{MASK}", text)


def found_in(text: str) -> Iterator[str]:
    return (secret for found in _SHAPES.finditer(text) if (secret := found[2] or found[0]) != MASK)
