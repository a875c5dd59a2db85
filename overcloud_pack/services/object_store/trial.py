"""Tries on an object store what plans need of it, for `doctor`."""

import uuid
from collections.abc import Iterator
from typing import Any

from overcloud_pack.config import settings
from overcloud_pack.services.object_store.features import find_features
from overcloud_pack.services.object_store.objects import Upload
from overcloud_pack.services.swift import Swift
from overcloud_pack.swift_references import is_reference

_NAMES = ("plain.yaml", f"{'long/' * 40}name.yaml", "não é ascii/名前.yaml")
_METADATA = {"trial": "kept"}


def try_store(swift: Swift) -> dict[str, Any]:
    # The operator may just have applied a cure.
    find_features.cache_clear()
    container = f"overcloud-pack.doctor-{uuid.uuid4().hex[:12]}"
    try:
        findings = [*_try_names(swift, container), *_try_temporary_url(swift, container), *_try_speed(swift)]
    finally:
        swift.remove_container(container)
    return {
        "store": "Ceph RGW" if swift.features.is_ceph else "Swift",
        "bulk_upload": swift.features.bulk_upload,
        "findings": findings,
    }


def _make_finding(problem: str, cure: str, is_fault: bool = False) -> dict[str, Any]:
    return {"problem": problem, "cure": cure, "is_fault": is_fault}


def _try_names(swift: Swift, container: str) -> Iterator[dict[str, Any]]:
    swift.put_many(container, [Upload(name, name.encode(), _METADATA) for name in _NAMES])
    for name in _NAMES:
        stored = swift.get(container, name)
        if not stored or (stored.content, stored.headers.get("x-object-meta-trial")) != (
            name.encode(),
            "kept",
        ):
            yield _make_finding(
                f"The object store did not give back the object {name[-40:]!r} and its metadata as stored.",
                "See that no proxy before the store rewrites paths or drops X-Object-Meta headers.",
                is_fault=True,
            )


def _try_temporary_url(swift: Swift, container: str) -> Iterator[dict[str, Any]]:
    if not is_reference(swift.publish(container, "published", b"text", seconds=60)):
        return
    cure = (
        "Add tempurl to the pipeline in proxy-server.conf, before authtoken; set delay_auth_decision = true."
    )
    if swift.features.is_ceph:
        cure = (
            "With rgw_keystone_implicit_tenants, Ceph needs rgw_swift_account_in_url = true, "
            "and an endpoint that ends in /AUTH_%(project_id)s."
        )
        if not settings.set_account_temp_url_key:
            cure = (
                "Give each project a key (`openstack object store account set --property Temp-URL-Key=KEY`), "
                f"or set set_account_temp_url_key = true in [overcloud_pack]. {cure}"
            )
    yield _make_finding(
        "No temporary URL opens, so exports and large results come as swift:// references.", cure
    )


def _try_speed(swift: Swift) -> Iterator[dict[str, Any]]:
    if not swift.features.is_ceph and not swift.features.bulk_upload:
        yield _make_finding(
            "Swift has no bulk upload that works, so each file of a plan takes a request of its own.",
            "Add bulk to the pipeline in proxy-server.conf, before authtoken.",
        )
