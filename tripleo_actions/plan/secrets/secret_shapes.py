"""Secrets that show by their form, whatever their name: a private key, and the password in a URL."""

import re
from collections.abc import Iterator

from tripleo_actions.plan.secrets.scrubbing import MASK, SHORTEST_SCRUBBED

# A key that was cut short has no last line. One that is only spoken of has no body.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?=(?s:.{0,200}?)[A-Za-z0-9+/]{20})"
    r"(?s:.*?)(?:-----END [A-Z0-9 ]*-----|\Z)"
)
# `$name`, `%{name}`, `{{ name }}` and `<name>` stand for a password that is filled in later.
_URL_PASSWORD = r"""(://[^\s/:@"']*:)(?![$<{]|%[{(]|%s@)([^\s/"]+)(?=@[\w\[$%{<])"""
_SHAPES = re.compile(f"{_PRIVATE_KEY}|{_URL_PASSWORD}")
_ORDINARY = re.compile(
    r"""[A-Za-z]{1,13} | [A-Z]{0,5}([A-Z][a-z]{2,})+ | [A-Za-z]+(([_.:]+[A-Za-z]+)+|-[A-Za-z]+)  # names
      | [\d.,:]+ | (?P<one>.)(?P=one)+ | \S+(\ \S+)+\s*                   # numbers, fillers and sentences
      | [~.]*/[a-z][\w./-]* | \w+://[^@?]* | [\w.+-]+@[a-z-]+(\.[a-z]+)+  # paths and addresses
      | <.*> | .*(\{\{|%\{|\$\{|<%).*                                    # to be filled in""",
    re.VERBOSE,
)


def mask_shapes(text: str) -> str:
    return _SHAPES.sub(lambda found: f"{found[1] or ''}{MASK}", text)


def find_shapes(text: str) -> Iterator[str]:
    return (secret for found in _SHAPES.finditer(text) if (secret := found[2] or found[0]) != MASK)


def put_placeholders(text: str, placeholder: str) -> str:
    """Each line keeps its place and its indentation."""

    def replaced(found: re.Match[str]) -> str:
        if found[1]:
            return f"{found[1]}{placeholder}" if looks_like_password(found[2]) else found[0]
        return re.sub(r"(?m)^([ \t#]*)\S[^\r\n]*", rf"\g<1>{placeholder}", found[0])

    return _SHAPES.sub(replaced, text)


def put_back_secrets(text: str, other: str) -> str:
    """If both have as many such secrets, those of `other` take the place of this text's."""
    theirs = [found[2] or found[0] for found in _SHAPES.finditer(other)]
    if len(theirs) != len(_SHAPES.findall(text)):
        return text
    return _SHAPES.sub(lambda found: f"{found[1] or ''}{theirs.pop(0)}", text)


def looks_like_password(text: str) -> bool:
    """As opposed to a word, a name, a number or a path, which a file may hold for other reasons."""
    return len(text) > SHORTEST_SCRUBBED and not _ORDINARY.fullmatch(text)
