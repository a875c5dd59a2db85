"""Give Keystone the users and exactly the catalog that a JSON file lists: ``FILE``."""

import json
import sys
from pathlib import Path
from typing import Any

from keystoneauth1.adapter import Adapter
from keystoneauth1.identity.v3 import Password
from keystoneauth1.session import Session

INTERFACES = ("public", "internal", "admin")


def ensure(keystone: Adapter, kind: str, identity: dict[str, str], **details: Any) -> str:
    """Find or create a resource, and return its id."""
    found = keystone.get(f"/{kind}s", params=identity).json()[f"{kind}s"]
    resource = found[0] if found else keystone.post(f"/{kind}s", json={kind: identity | details}).json()[kind]
    return str(resource["id"])


def add_user(keystone: Adapter, user: dict[str, Any], role_ids: dict[str, str]) -> None:
    domain_id = ensure(keystone, "domain", {"name": user["domain"]}) if "domain" in user else "default"
    scope = f"/domains/{domain_id}"
    if "project" in user:
        scope = "/projects/" + ensure(keystone, "project", {"name": user["project"], "domain_id": domain_id})
    identity = {"name": user["name"], "domain_id": domain_id}
    user_id = ensure(keystone, "user", identity, password=user["password"])
    for role in user["roles"]:
        keystone.put(f"{scope}/users/{user_id}/roles/{role_ids[role]}")


def set_catalog(keystone: Adapter, catalog: dict[str, list[str]], region: str) -> None:
    for service in keystone.get("/services").json()["services"]:
        if service["type"] not in {"identity", *catalog}:
            keystone.delete(f"/services/{service['id']}")
    for service_type, (name, url) in catalog.items():
        service_id = ensure(keystone, "service", {"type": service_type}, name=name)
        endpoints = keystone.get("/endpoints", params={"service_id": service_id}).json()["endpoints"]
        for endpoint in endpoints:
            if endpoint["url"] != url:
                keystone.patch(f"/endpoints/{endpoint['id']}", json={"endpoint": {"url": url}})
        for interface in set(INTERFACES) - {endpoint["interface"] for endpoint in endpoints}:
            endpoint = {"service_id": service_id, "interface": interface, "url": url, "region_id": region}
            keystone.post("/endpoints", json={"endpoint": endpoint})


def main() -> None:
    wanted = json.loads(Path(sys.argv[1]).read_bytes())
    admin = Password(
        wanted["auth_url"],
        username="admin",
        password=wanted["admin_password"],
        user_domain_id="default",
        system_scope="all",
    )
    keystone = Adapter(Session(admin, timeout=60), endpoint_override=wanted["auth_url"])
    for role in wanted["roles"]:
        ensure(keystone, "role", {"name": role})
    role_ids = {role["name"]: role["id"] for role in keystone.get("/roles").json()["roles"]}
    for user in wanted["users"]:
        add_user(keystone, user, role_ids)
    set_catalog(keystone, wanted["catalog"], wanted["region"])


if __name__ == "__main__":
    main()
