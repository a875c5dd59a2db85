"""Finding secret values in text that repeats them, whole, escaped or cut short."""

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


class Scrubber:
    """Values under `shortest` characters are left alone or, with `quoted`, masked only in quotes."""

    def __init__(self, values: Collection[str], shortest: int, quoted: bool = False) -> None:
        self._values = {value for value in values if len(value.strip()) >= shortest}
        spellings = {spelling for value in self._values for spelling in _spellings(value)}
        if quoted:
            short = (value for value in values if value.strip() and value not in self._values)
            spellings.update(f"{mark}{value}{mark}" for value in short for mark in "\"'")
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._joined = "\n".join(self._values)
        longest = {each: max(_LONG_WORD.findall(each), key=len, default="") for each in self._spellings}
        self._wordless = [each for each, word in longest.items() if not word]
        self._pieces = {word[:SHORTEST_UNMISTAKABLE] for word in longest.values()}
        self._pieces.update(*map(_pieces, _LONG_WORD.findall(self._joined)))
        self._harmless: set[str] = set()
        self._harmless_texts: set[int] = set()

    def finds(self, text: str) -> bool:
        """Whether the text holds a whole value."""
        return self._may_hold(text) and any(spelling in text for spelling in self._spellings)

    def text(self, text: str) -> str:
        if not self._may_hold(text):
            return text
        for spelling in self._spellings:
            if spelling in text:
                text = text.replace(spelling, MASK)
        # A reason that was cut, or a key whose lines were indented, holds only parts of the value.
        return _LONG_WORD.sub(lambda word: MASK if word[0] in self._joined else word[0], text)

    def _may_hold(self, text: str) -> bool:
        """Rules out most text in one pass. A plan has hundreds of spellings, and megabytes of templates."""
        if hash(text) in self._harmless_texts:
            return False
        unseen = {*_LONG_WORD.findall(text)} - self._harmless
        if any(not self._pieces.isdisjoint(_pieces(word)) for word in unseen):
            return True
        self._harmless |= unseen
        if any(spelling in text for spelling in self._wordless):
            return True
        self._harmless_texts.add(hash(text))
        return False

    def data(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self._key(key): self.data(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.data(item) for item in data]
        if isinstance(data, str):
            return self.text(data)
        return MASK if str(data) in self._values else data

    def _key(self, key: Any) -> Any:
        """Callers look keys up, so one goes only if it is surely a secret."""
        return MASK if key in self._values and len(key) >= SHORTEST_UNMISTAKABLE else key


@cached(TTLCache(maxsize=8, ttl=600), lock=Lock())
def scrubber_of(values: frozenset[str], shortest: int, quoted: bool = False) -> Scrubber:
    """Secrets seldom change between edits, so the texts that were found harmless are not read again."""
    return Scrubber(values, shortest, quoted)


def _pieces(word: str) -> list[str]:
    size = SHORTEST_UNMISTAKABLE
    return [word[start : start + size] for start in range(len(word) - size + 1)]


def texts_in(value: Any) -> Iterator[str]:
    """The texts and numbers that a value is made of. An unquoted `{text}` is a key without a value."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from texts_in(key if item is None else item)
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _spellings(value: str) -> set[str]:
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
