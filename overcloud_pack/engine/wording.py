"""What Mistral says only in words."""

import re

LOST_HEARTBEAT = "Heartbeat wasn't received."
# At INFO these print the start of each input and result.
TRACE_LOGGER = "workflow_trace"
VALUE_LOGGERS = ("mistral.rpc.clients", "mistral.engine.engine_server")


def means_lost_executor(cause: str) -> bool:
    return LOST_HEARTBEAT.rstrip(".") in cause or "was redelivered" in cause


def strip_context(cause: str) -> str:
    """Older releases quote an expression's whole context, with the caller's token and the inputs."""
    return re.sub(r"(?s), data=\{.*", "]", cause) if "[expression=" in cause else cause


def means_unknown_function(cause: str) -> bool:
    return 'Unknown function "pack_' in cause


def means_no_answer(cause: str) -> bool:
    """Whether a call through Mistral's API failed because no engine or executor answered it."""
    return bool(re.search("timeout|timed out", cause, re.IGNORECASE))
