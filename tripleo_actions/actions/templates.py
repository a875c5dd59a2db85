"""Generating a plan's templates from its roles and networks."""

from overcloud_pack import results
from overcloud_pack.framework.action import Call, action
from tripleo_actions.inputs import Edit
from tripleo_actions.operations import asking_heat
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.plan.secrets.masking import Secrets


@action
def process_templates(call: Call, edit: Edit) -> results.Request:
    """Generate the templates, and return Heat's request with its secrets masked."""
    outcome = edit_plan(call, edit, Change("Generate the templates", lambda plan: plan, whole_files=True))
    built = asking_heat.build_request(call, outcome.plan)
    secrets = Secrets(outcome.plan)
    # A template may have a secret as a default, and any file may repeat one.
    shown = secrets.redact_template({"template": built.template, "files": built.files})
    return {
        "stack_name": edit.container,
        "revision": outcome.revision,
        "template": shown["template"],
        "files": shown["files"],
        "environment": secrets.redact(built.environment),
    }
