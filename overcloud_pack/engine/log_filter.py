"""Keeps inputs and results out of Mistral's log, whose default level prints the start of each."""

import logging
import re

from oslo_config import cfg

from overcloud_pack.engine.wording import TRACE_LOGGER, VALUE_LOGGERS

# A request's record does not say whose action it is. A task's does not either, but has our form of error.
_OURS = re.compile(
    r"""(Starting workflow \[name=|Workflow '|Action ')(tripleo|murano)\.|(Send|Received) RPC request"""
    r"""|Task '.*['"]retryable['"]""",
    re.DOTALL,
)
_VALUES = re.compile(r"(input=|result=|msg=(?!None\])|Result \[).*?(\]?(?: \(\w+_id=[^()]*\))?)\Z", re.DOTALL)


def install() -> None:
    """Mistral loads every action when an engine or an executor starts, and that calls this."""
    for name in (getattr(cfg.CONF, "workflow_trace_log_name", TRACE_LOGGER), *VALUE_LOGGERS):
        logging.getLogger(name).addFilter(_withhold_values)


def _withhold_values(record: logging.LogRecord) -> bool:
    if _OURS.match(message := record.getMessage()):
        record.msg, record.args = _VALUES.sub(r"\1(withheld)\2", message), ()
    return True
