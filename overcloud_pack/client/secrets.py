"""Sets a plan's secrets without putting their values into a workflow's input."""

import json
from collections.abc import Mapping
from typing import Any

from overcloud_pack.client.executions import Client, Execution
from overcloud_pack.client.transfer import uploaded

WORKFLOW = "tripleo.plan_management.v1.set_secrets"


def set_secrets(client: Client, plan: str, values: Mapping[str, Any], **inputs: Any) -> Execution:
    """Upload the values, run the workflow with its other `inputs`, and return the ended execution."""
    if not values:
        return client.run(WORKFLOW, {"container": plan, **inputs})
    with uploaded(client, json.dumps(dict(values)).encode()) as source_url:
        return client.run(WORKFLOW, {"container": plan, "source_url": source_url, **inputs})
