"""Finding secret values in text that repeats them, whole, escaped, cut short or laid out anew."""

import base64
import json
import re
from collections.abc import Collection, Iterator
from threading import Lock
from typing import Any
from urllib.parse import quote

from cachetools import TTLCache, cached

MASK = "******"

# Shorter values occur by chance in ordinary text.
SHORTEST_SCRUBBED = 5
# From this length, a text is the secret and no word that happens to be like it.
SHORTEST_UNMISTAKABLE = 12

_LONG_WORD = re.compile(rf"[A-Za-z0-9]{{{SHORTEST_UNMISTAKABLE},}}")
# Every key and certificate has these lines.
_ARMOUR = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]+-----")
_HALF_PIECE = SHORTEST_UNMISTAKABLE // 2


class _MultilineSecret:
    """A script may indent its lines, join them, number them or wrap them anew."""

    def __init__(self, value: str) -> None:
        self.unspaced = "".join(value.split())
        body = _ARMOUR.sub("", value)
        lines = (line for line in map(str.strip, body.splitlines()) if len(line) >= SHORTEST_SCRUBBED)
        self._lines = {form for line in lines for form in _list_spellings(line)}
        self._pieces = {*_list_pieces("".join(body.split()))}
        self._halves = {*_list_pieces("".join(body.split()), _HALF_PIECE)}
        parts = {*map(str.strip, value.splitlines()), *value.split()} - {""}
        self._parts = sorted(
            {form for part in parts for form in _list_spellings(part)}, key=len, reverse=True
        )

    def may_be_in(self, text: str) -> bool:
        """Wherever a piece begins, one of the text's consecutive half pieces lies inside it."""
        unspaced = "".join(text.split())
        halves = (unspaced[start : start + _HALF_PIECE] for start in range(0, len(unspaced), _HALF_PIECE))
        return (
            not self._halves.isdisjoint(halves)
            or self.unspaced in unspaced
            or any(line in text for line in self._lines)
        )

    def mask_line(self, text: str, mask: str) -> str:
        if not self.may_be_in(text):
            return text
        places = [place for place, character in enumerate(text) if not character.isspace()]
        unspaced, covered = "".join(text[place] for place in places), set[int]()
        for start, piece in enumerate(_list_pieces(unspaced)):
            if piece in self._pieces:
                covered.update(places[start : start + len(piece)])
        if not (covered or self.unspaced in unspaced or any(line in text for line in self._lines)):
            return text
        # The secret is here, so even its shortest parts are no coincidence.
        for part in self._parts:
            pattern = re.escape(part)
            if len(part) < SHORTEST_SCRUBBED:
                pattern = rf"(?:(?<!\w)|(?<=\\[nrt])){pattern}(?!\w)"
            for found in re.finditer(pattern, text):
                covered.update(range(*found.span()))
        return "".join(
            character if place not in covered else "" if place - 1 in covered else mask
            for place, character in enumerate(text)
        )


class Scrubber:
    """Values under `shortest` characters are left alone or, with `quoted`, masked only in quotes."""

    def __init__(self, values: Collection[str], shortest: int, quoted: bool = False) -> None:
        self._values = {value for value in values if len(value.strip()) >= shortest}
        spellings = {spelling for value in self._values for spelling in _list_spellings(value)}
        if quoted:
            short = (value for value in values if value.strip() and value not in self._values)
            spellings.update(f"{mark}{value}{mark}" for value in short for mark in "\"'")
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._joined = "\n".join(self._values)
        longest = {
            spelling: max(_LONG_WORD.findall(spelling), key=len, default="") for spelling in self._spellings
        }
        self._wordless = [name for name, word in longest.items() if not word]
        self._pieces = {word[:SHORTEST_UNMISTAKABLE] for word in longest.values()}
        self._pieces.update(*map(_list_pieces, _LONG_WORD.findall(self._joined)))
        self._multiline = [_MultilineSecret(value) for value in sorted(self._values) if "\n" in value.strip()]
        self._harmless: set[str] = set()
        self._harmless_texts: set[int] = set()

    def finds(self, text: str) -> bool:
        """Whether the text holds a whole value."""
        return self._may_hold(text) and (
            any(spelling in text for spelling in self._spellings)
            or any(secret.unspaced in "".join(text.split()) for secret in self._multiline)
        )

    def is_value(self, value: Any) -> bool:
        return str(value) in self._values

    def text(self, text: str, mask: str = MASK) -> str:
        if not self._may_hold(text):
            return text
        for spelling in self._spellings:
            if spelling in text:
                text = text.replace(spelling, mask)
        for secret in self._multiline:
            text = secret.mask_line(text, mask)
        # A reason that was cut holds only parts of the value.
        return _LONG_WORD.sub(lambda word: mask if word[0] in self._joined else word[0], text)

    def _may_hold(self, text: str) -> bool:
        """Rules out most text in one pass. A plan has hundreds of spellings, and megabytes of templates."""
        if hash(text) in self._harmless_texts:
            return False
        unseen = {*_LONG_WORD.findall(text)} - self._harmless
        if any(not self._pieces.isdisjoint(_list_pieces(word)) for word in unseen):
            return True
        self._harmless |= unseen
        if any(spelling in text for spelling in self._wordless):
            return True
        if any(secret.may_be_in(text) for secret in self._multiline):
            return True
        self._harmless_texts.add(hash(text))
        return False


@cached(TTLCache(maxsize=8, ttl=600), lock=Lock())
def make_scrubber(values: frozenset[str], shortest: int, quoted: bool = False) -> Scrubber:
    """Secrets seldom change between edits, so the texts that were found harmless are not read again."""
    return Scrubber(values, shortest, quoted)


def _list_pieces(word: str, size: int = SHORTEST_UNMISTAKABLE) -> list[str]:
    return [word[start : start + size] for start in range(len(word) - size + 1)]


def list_texts_in(value: Any) -> Iterator[str]:
    """The texts and numbers that a value is made of. An unquoted `{text}` is a key without a value."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from list_texts_in(key if item is None else item)
    elif isinstance(value, list):
        for item in value:
            yield from list_texts_in(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _list_spellings(value: str) -> set[str]:
    encoded = value.encode(errors="replace")
    return {
        value,
        value.strip(),
        value.replace("'", "''"),
        repr(value)[1:-1],
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
        quote(encoded, safe=""),
        base64.b64encode(encoded).decode(),
    }
