"""What Mistral says only in words."""

import re

LOST_HEARTBEAT = "Heartbeat wasn't received."
# At INFO these print the start of each input and result.
VALUE_LOGGERS = ("workflow_trace", "mistral.rpc.clients")


def means_lost_executor(cause: str) -> bool:
    return LOST_HEARTBEAT.rstrip(".") in cause or "was redelivered" in cause


def means_no_answer(cause: str) -> bool:
    """Whether a call through Mistral's API failed because no engine or executor answered it."""
    return bool(re.search("timeout|timed out", cause, re.IGNORECASE))
