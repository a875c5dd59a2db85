"""The one way from a file's bytes to its text."""

import codecs

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def find_encoding(content: bytes) -> str:
    """UTF-8, unless a byte order mark says otherwise. Windows' tools write UTF-16 with one."""
    return next((encoding for mark, encoding in _MARKS if content.startswith(mark)), "utf-8")


def decode_text(content: bytes, errors: str = "strict") -> str:
    """The text without its byte order mark. Raises UnicodeDecodeError, unless `errors` says otherwise."""
    return content.decode(find_encoding(content), errors)


def decode_losslessly(content: bytes) -> str:
    """For a text that is edited and written back with `encode_like`: bytes that are no UTF-8 survive."""
    return decode_text(content, _choose_lossless_errors(content))


def encode_like(text: str, original: bytes) -> bytes:
    return text.encode(find_encoding(original), _choose_lossless_errors(original))


def _choose_lossless_errors(content: bytes) -> str:
    return "surrogateescape" if find_encoding(content).startswith("utf-8") else "replace"
