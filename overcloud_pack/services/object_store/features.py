"""What an object store can do. Each process asks once, and tries what the store does not tell."""

from dataclasses import dataclass
from http import HTTPStatus
from threading import Lock
from typing import Any

import requests
from cachetools import TTLCache, cached
from swiftclient.exceptions import ClientException

from overcloud_pack.services.object_store.connection import Connections, Sender, is_passing, split_at_version

# After this, middleware that an operator has added is noticed without a restart.
_KEPT_SECONDS = 3600
# Ceph deletes one object after another and says nothing meanwhile, so its requests must be short.
_DELETES_WITHOUT_A_STATED_LIMIT = 250
_BEST_DIGESTS_FIRST = ("sha256", "sha512", "sha1")
_ONLY_CEPH_SENDS = "x-account-bytes-used-actual"


@dataclass
class Features:
    """Whoever finds that one of these does not hold corrects it here, for the rest of the process."""

    is_ceph: bool
    bulk_upload: bool
    deletes_per_request: int
    """0 without bulk deletion."""
    digests: list[str]
    """Those that a temporary URL may be signed with, the likeliest first."""
    public_url_reachable: bool = True


def _make_info_url(connections: Connections) -> str:
    return f"{split_at_version(connections.url)[0]}/info"


@cached(TTLCache(64, _KEPT_SECONDS), key=_make_info_url, lock=Lock())
def find_features(connections: Connections) -> Features:
    info = parse_json_object(Sender(_make_info_url(connections)).send("GET", "", {}))
    is_swift = "account_autocreate" in info.get("swift", {})
    is_ceph = not is_swift and _ONLY_CEPH_SENDS in connections.client.head_account()
    has_bulk = "bulk_delete" in info or _answers_bulk_requests(connections)
    deletes = info.get("bulk_delete", {}).get("max_deletes_per_request", _DELETES_WITHOUT_A_STATED_LIMIT)
    allowed = info.get("tempurl", {}).get("allowed_digests", _BEST_DIGESTS_FIRST)
    return Features(
        is_ceph=is_ceph,
        bulk_upload=has_bulk,
        deletes_per_request=deletes if has_bulk else 0,
        digests=[digest for digest in _BEST_DIGESTS_FIRST if digest in allowed],
    )


def _answers_bulk_requests(connections: Connections) -> bool:
    """An operator can hide /info, or parts of it. Without the middleware, this request changes nothing."""
    reply = connections.send("POST", "?bulk-delete", {"Accept": "application/json"})
    if is_passing(reply.status_code) or reply.status_code == HTTPStatus.UNAUTHORIZED:
        raise ClientException("Account POST failed", http_status=reply.status_code)
    return "Response Status" in parse_json_object(reply)


def parse_json_object(reply: requests.Response) -> dict[str, Any]:
    """Empty for a reply of any other kind."""
    try:
        found = reply.json() if reply.status_code == HTTPStatus.OK else None
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
