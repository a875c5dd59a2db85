"""The pack's messages name workflows and inputs. Each client has its own words for them."""

import re
from collections.abc import Iterable

COMMANDS = {
    "adopt_stack": "adopt",
    "approve_deployment": "approve",
    "cancel_deployment": "cancel",
    "get_deployment_log": "log",
    "reject_deployment": "reject",
    "repair_plan": "repair",
    "restore_plan": "restore",
    "rotate_passwords": "secret rotate",
    "set_parameters": "set",
    "set_policy": "policy",
    "set_rules": "rules",
    "set_secrets": "secret set",
    "undeploy_plan": "undeploy",
    "use_environment_passwords": "secret use-environment",
    "verify_plan": "verify",
}


def compile_names(names: Iterable[str]) -> re.Pattern[str]:
    """Matches each as a word of its own, and no part of a path, a dotted name or a quotation."""
    return re.compile(rf"(?<![^\s(])({'|'.join(map(re.escape, names))})(?=[.,;:)]?(?:\s|$))")
