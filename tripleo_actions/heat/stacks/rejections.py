"""Tells Heat's refusal of a template from a fault that may pass."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from heatclient import exc

from overcloud_pack.errors import ServiceUnavailable
from overcloud_pack.services.service_errors import EXPLAINED_BY_HEAT, make_error_for_status, read_heat_reason
from tripleo_actions.errors import StackRejected
from tripleo_actions.plan.secrets.masking import Secrets

LONGEST_REASON = 4000
_ADVICE_ON_TIMEOUT = " Its engine is down or slow. Large stacks need more rpc_response_timeout in heat.conf."

# Heat answers these faults of a template with 500. Any other may be its broker's or database's.
_TEMPLATE_FAULT = re.compile(
    r"Invalid(Template|Merge|External|Restricted|Service)\w*|ConflictingMerge\w+|TemplateOutputError"
    r"|ResourceFailure|ResourceProperty\w+|StackResourceLimitExceeded|ClientNotAvailable|Error"
    r"|(Type|Key|Index|Recursion|Overflow|ZeroDivision|Unicode\w*)Error|\w*Yaql\w*"
)


@contextmanager
def translate_rejections(secrets: Secrets) -> Iterator[None]:
    try:
        yield
    except exc.HTTPException as error:
        reason = secrets.redact(read_heat_reason(error))[:LONGEST_REASON]
        if error.code in EXPLAINED_BY_HEAT:
            raise make_error_for_status("Heat", error.code, reason) from None
        fault = (error.error["error"] or {}).get("type") if error.code == 500 else None
        if error.code not in (400, 413) and fault in (None, "RemoteError"):
            raise
        if fault and not _TEMPLATE_FAULT.fullmatch(fault):
            advice = _ADVICE_ON_TIMEOUT if fault == "MessagingTimeout" else ""
            raise ServiceUnavailable(f"Heat answered 500: {fault}.{advice}") from None
        raise StackRejected(f"Heat rejected the stack: {reason}", reason=reason) from None
