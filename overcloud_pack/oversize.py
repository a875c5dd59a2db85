"""Results that are too large for Mistral go to Swift."""

import json
from collections.abc import Sequence
from typing import Any

from overcloud_pack.action import Call, result_size

CONTAINER = "overcloud-pack.results"
LIFETIME_SECONDS = 3600

# Mistral stores a result several times over, and converts it for every expression.
_MOST_INLINE_BYTES = 700_000


def fitted(call: Call, result: dict[str, Any], bulky: Sequence[str]) -> dict[str, Any]:
    """Add `tempurl`: null, or where the whole result is, with as many `bulky` keys nulled as it takes."""
    whole = json.dumps(result).encode()
    if len(whole) <= _MOST_INLINE_BYTES:
        return {**result, "tempurl": None}
    url = call.cloud.swift.publish(CONTAINER, f"{call.task_key}.json", whole, LIFETIME_SECONDS)
    note = f"The answer is too large for Mistral. All of it is here for an hour: {url}"
    shortened = {**result, "tempurl": url, "message": f"{result.get('message', '')} {note}".strip()}
    for key in bulky:
        shortened[key] = None
        if result_size(shortened) <= _MOST_INLINE_BYTES:
            break
    return shortened
