"""Tells Heat's refusal of a template from a fault that may pass."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from heatclient import exc

from overcloud_pack.errors import ServiceUnavailable
from tripleo_actions.errors import StackRejected
from tripleo_actions.plan.secrets import Secrets

REJECTED = "Heat rejected the stack: "
LONGEST_REASON = 4000

# Heat answers these faults of a template with 500. Any other may be its broker's or database's.
_TEMPLATE_FAULT = re.compile(
    r"Invalid(Template|Merge|External|Restricted|Service)\w*|ConflictingMerge\w+|TemplateOutputError"
    r"|ResourceFailure|ResourceProperty\w+|StackResourceLimitExceeded|ClientNotAvailable|Error"
    r"|(Type|Key|Index|Recursion|Overflow|ZeroDivision|Unicode\w*)Error|\w*Yaql\w*"
)


@contextmanager
def rejections(secrets: Secrets) -> Iterator[None]:
    try:
        yield
    except exc.HTTPException as error:
        told = error.error["error"] or {}
        fault = told.get("type") if error.code == 500 else None
        if error.code not in (400, 413) and fault in (None, "RemoteError"):
            raise
        if fault and not _TEMPLATE_FAULT.fullmatch(fault):
            raise ServiceUnavailable(f"Heat answered 500: {fault}.") from None
        reason = secrets.redact(str(told.get("message") or error.error.get("explanation")))
        raise StackRejected(REJECTED + reason[:LONGEST_REASON]) from None
