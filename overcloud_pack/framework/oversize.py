"""Results that are too large for Mistral go to Swift."""

import json
from collections.abc import Callable
from typing import Any

from overcloud_pack.framework.storable import MAX_RESULT_DEPTH, measure_stored_size, shorten_text
from overcloud_pack.services.object_store.temporary_urls import NO_URL
from overcloud_pack.swift_references import is_reference
from overcloud_pack.values import is_deeper_than

CONTAINER = "overcloud-pack.results"
LIFETIME_SECONDS = 3600

# Mistral stores a result several times over, and converts it for every expression.
_MOST_INLINE_BYTES = 700_000
_LONGEST_MESSAGE = 20_000


def offload_if_too_large(
    result: dict[str, Any], publish: Callable[[bytes], str], shares_output_with: Any = None
) -> dict[str, Any]:
    """Add `tempurl`: null, or where the whole result is, with its largest keys nulled until it fits."""

    def fits(data: Any) -> bool:
        return (
            not is_deeper_than(data, MAX_RESULT_DEPTH)
            and measure_stored_size([data, shares_output_with]) <= _MOST_INLINE_BYTES
        )

    if not any(map(_holds_too_much_text, result.values())) and fits(result):
        return {**result, "tempurl": None}
    url = publish(json.dumps(result).encode())
    note = f"The answer is too large for Mistral. All of it is here for an hour: {url}"
    if is_reference(url):
        note = f"{note} {NO_URL}"
    message = f"{shorten_text(result.get('message', ''), _LONGEST_MESSAGE)} {note}".strip()
    kept = {**result, "tempurl": url, "message": message}
    bulky = [key for key, value in result.items() if key != "message" and _is_bulky(value)]
    for key in sorted(
        bulky,
        key=lambda key: (
            not is_deeper_than({key: result[key]}, MAX_RESULT_DEPTH),
            -measure_stored_size(result[key]),
        ),
    ):
        kept[key] = None
        if fits(kept):
            break
    return kept


def _holds_too_much_text(value: Any) -> bool:
    """Quicker than measuring megabytes of files."""
    texts = value.values() if isinstance(value, dict) else ()
    return sum(len(text) for text in texts if isinstance(text, str)) > _MOST_INLINE_BYTES


def _is_bulky(value: Any) -> bool:
    """Workflows branch on short values, so those always stay."""
    return len(text := str(value)) > 200 or not text.isascii()
