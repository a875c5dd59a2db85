"""The pack's messages in the panel's own words: its buttons and fields, and no ids."""

import re

from overcloud_pack.glossary import COMMANDS, compile_names

_BUTTONS = {
    "approve_deployment": "Review and Approve",
    "cancel_deployment": "Cancel Deployment",
    "delete_deployment_plan": "Delete",
    "deploy_plan": "Deploy",
    "get_deployment_log": "the Deploy tab",
    "reject_deployment": "Reject",
    "repair_plan": "Repair",
    "restore_plan": "Restore as New Plan",
    "set_parameters": "the Parameters tab",
    "set_policy": "Set Policy",
    "set_secrets": "the Parameters tab",
    "unbind_parameter": "Unbind",
    "undeploy_plan": "Undeploy",
    "unshare_parameter": "Stop Sharing",
    "update_deployment_plan": "Update Files",
}
_FIELDS = {
    "allow_destroy": "the losses accepted",
    "keep_stack": "“Leave the stack to Heat”",
    "skip_leaving": "“Servers that leave without their steps”",
    "skip_servers": "“Servers to pass over”",
    "source_url": "the address",
    "the input template": "“Root template”",
    "--assume-done": "“Steps to take as done”:",
    "--run-again": "“Steps to run again”:",
}
_WORDS = {
    **{name: f"the command `overcloud-pack {command}`" for name, command in COMMANDS.items()},
    **{
        f"{verb} {name}": f"{own} {button}"
        for name, button in _BUTTONS.items()
        for verb, own in (("Run", "Use"), ("run", "use"))
    },
    **_BUTTONS,
    **_FIELDS,
}
_NAMES = compile_names(_WORDS)
_IDS = re.compile(r"(?:(?<=review)|(?<=eployment)) \d{10}-\w+|,? in execution [0-9a-f-]{36}")


def reword(message: object) -> str:
    return _NAMES.sub(lambda found: _WORDS[found[0]], _IDS.sub("", str(message)))
