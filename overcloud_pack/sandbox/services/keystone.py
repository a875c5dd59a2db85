"""Keystone, with the sandbox's projects, users and catalog."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from overcloud_pack.sandbox.rows import Process, Row, Step, answers, launcher
from overcloud_pack.sandbox.services import compute, database, store
from overcloud_pack.sandbox.state import State

REGION = "RegionOne"
# The people's accounts, and the project of each.
ACCOUNTS = {"demo": "demo", "colleague": "demo", "other": "other", "auditor": "auditor", "admin": "admin"}
SERVICE_USERS = ("swift", "heat", "mistral", "zaqar")


def _catalog(state: State) -> dict[str, tuple[str, str]]:
    catalog = {"orchestration": ("heat", state.url("heat", "/v1/$(project_id)s"))}
    if state.shape.store_family in store.SERVERS:
        catalog["object-store"] = ("swift", store.endpoint(state))
    if state.shape.has_mistral:
        catalog["workflowv2"] = ("mistral", state.url("mistral", "/v2"))
    if "zaqar" in state.shape.extras:
        catalog["messaging"] = ("zaqar", state.url("zaqar"))
        catalog["messaging-websocket"] = (
            "zaqar-websocket",
            state.url("zaqar-websocket").replace("http", "ws"),
        )
    if "compute" in state.shape.extras:
        catalog |= compute.catalog(state)
    return catalog


def _identities(state: State) -> dict[str, Any]:
    def user(name: str, **placement: Any) -> dict[str, Any]:
        return {"name": name, "password": state.secret(f"user-{name}"), **placement}

    services = [*SERVICE_USERS, *(compute.SERVICES if "compute" in state.shape.extras else ())]
    return {
        "auth_url": state.url("keystone", "/v3"),
        "admin_password": state.secret("user-admin"),
        "region": REGION,
        "roles": ["heat_stack_user"],
        "users": [
            *(user(name, project=ACCOUNTS[name], roles=["member"]) for name in ACCOUNTS if name != "admin"),
            *(user(name, project="service", roles=["admin", "service"]) for name in services),
            user("heat-domain-admin", domain="heat", roles=["admin"]),
        ],
        "catalog": _catalog(state),
    }


def rows(state: State) -> Iterator[Row]:
    folder = state.folder / "keystone"
    files = {"keystone.conf": state.render("keystone.conf", database=database.url(state, "keystone"))}
    url = state.url("keystone", "/v3")
    yield Step(
        name="keystone-database",
        folder=folder,
        command=launcher("keystone", url, REGION),
        files=files,
        env={"ADMIN_PASSWORD": state.secret("user-admin")},
        needs=database.NEEDS,
        version=version("keystone"),
    )
    yield Process(
        name="keystone",
        folder=folder,
        command=launcher("wsgi", "keystone.wsgi.api", str(state.port("keystone"))),
        files=files,
        # Its middleware keeps the caller's token on itself, so threads would mix up their callers' scopes.
        env={"OS_KEYSTONE_CONFIG_DIR": str(folder), "ONE_REQUEST_AT_A_TIME": "yes"},
        needs=[*database.NEEDS, "keystone-database"],
        ports=["keystone"],
        ready=answers(url),
    )
    yield Step(
        name="keystone-accounts",
        folder=folder,
        command=launcher("accounts", "accounts.json"),
        files={"accounts.json": json.dumps(_identities(state))},
        needs=["keystone"],
        version=state.shape.database,
    )
