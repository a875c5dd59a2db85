"""Add the flavors, images, network and volume types that a JSON file lists: ``FILE``."""

import json
import sys
from pathlib import Path
from typing import Any

from keystoneauth1.adapter import Adapter
from keystoneauth1.identity.v3 import Password
from keystoneauth1.session import Session


def ensure(service: Adapter, path: str, kind: str, wanted: dict[str, Any]) -> dict[str, Any]:
    """Find a resource by its name, or create it."""
    found = [item for item in service.get(path).json()[f"{kind}s"] if item["name"] == wanted["name"]]
    return dict(found[0] if found else service.post(path, json={kind: wanted}).json()[kind])


def add_image(glance: Adapter, name: str) -> None:
    found = glance.get("/v2/images", params={"name": name, "visibility": "public"}).json()["images"]
    wanted = {"name": name, "visibility": "public", "disk_format": "raw", "container_format": "bare"}
    image = found[0] if found else glance.post("/v2/images", json=wanted).json()
    if image["status"] == "queued":
        glance.put(image["file"], data=bytes(1024), headers={"Content-Type": "application/octet-stream"})


def main() -> None:
    wanted = json.loads(Path(sys.argv[1]).read_bytes())
    session = Session(Password(**wanted["login"]), timeout=120)
    nova, glance, neutron, cinder = (
        Adapter(session, endpoint_override=wanted["urls"][name])
        for name in ("nova", "glance", "neutron", "cinder")
    )
    for flavor in wanted["flavors"]:
        ensure(nova, "/flavors", "flavor", flavor)
    for name in wanted["images"]:
        add_image(glance, name)
    network = ensure(neutron, "/v2.0/networks", "network", wanted["network"])
    if not network["subnets"]:
        neutron.post("/v2.0/subnets", json={"subnet": {**wanted["subnet"], "network_id": network["id"]}})
    for name in wanted["volume_types"]:
        ensure(cinder, "/types", "volume_type", {"name": name})


if __name__ == "__main__":
    main()
