"""The action through which `overcloud-pack doctor` tries the agents' broker."""

from typing import Any

from murano_actions import config
from murano_actions.broker import link, tls, users
from murano_actions.storage import Storage
from overcloud_pack.framework.action import Call, action


@action
def try_broker(call: Call) -> dict[str, Any]:
    """Log in to the agents' broker and its management API from an executor, if one is configured."""
    if not config.settings.host:
        return {"configured": False, "message": f"No host is set in [{config.GROUP}]."}
    Storage(call.cloud.swift).prove_right_to_write()
    if tls.is_used():
        tls.require_authority()
    tls.check_management_url()
    with link.connect():
        users.exists(config.required("login"))
    config.file_content("signing_key")
    return {
        "configured": True,
        "in_clear": tls.list_exposed(),
        "message": "The executor can use the agents' broker.",
    }
