"""Making a plan from a live stack."""

from contextlib import suppress
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import NotFound, ServiceRefused
from overcloud_pack.framework.action import Call
from tripleo_actions.errors import DeploymentInProgress
from tripleo_actions.heat.request.stack_request import Request, parse_template
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.inputs import Edit
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.deploying import ownership, records
from tripleo_actions.operations.editing import arranging, intake
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.plan.intake import from_stack
from tripleo_actions.plan.policy import Policy
from tripleo_actions.plan.secrets import missing_secrets
from tripleo_actions.plan.templates import links
from tripleo_actions.store.records.deployments import Deployments


def adopt(call: Call, edit: Edit) -> results.Copied:
    """The stack is only read."""
    stacks, name = Stacks(call.cloud), edit.container
    stack = stacks.find(name)
    if stack is None:
        raise NotFound(f"The project has no stack {name}.")
    if stack.in_progress:
        raise DeploymentInProgress(f"Stack {name} is {stack.status}. Adopt it when that has ended.")
    sent, hidden = stacks.read_request(stack), {}
    masked = from_stack.list_masked_names(sent.environment)
    with suppress(ServiceRefused):
        hidden = stacks.read_given_values(stack, masked)
    files = from_stack.make_files(sent.template, sent.environment, sent.files, _parse_templates(sent), hidden)
    wanted = arranging.Intake(
        f"Adopt stack {name}", lambda: files, generate_passwords=False, source=arranging.Source.STACK
    )
    outcome = intake.create(call, edit, wanted)
    missing = missing_secrets.list_names(outcome.plan)
    message = f"Plan {name} now describes stack {name}."
    if missing:
        message += (
            f" Heat does not give these hidden values, so give them with set_secrets: {', '.join(missing)}."
        )
    if not edit.dry_run:
        _record(call, stack, outcome.revision, message)
    return {**outcome.result(message), "missing_secrets": missing}


def _parse_templates(sent: Request) -> dict[str, dict[str, Any]]:
    """The files that are used as templates. What `get_file` reads must stay as it is."""
    found: dict[str, dict[str, Any]] = {}

    def note(link: links.Link) -> str:
        if (
            link.kind == "template"
            and link.written not in found
            and (data := parse_template(sent.files.get(link.written)))
        ):
            found[link.written] = data
            links.map_template_links(data, note)
        return link.written

    links.map_template_links(sent.template, note)
    links.map_registry_links(sent.environment.get("resource_registry") or {}, note)
    return found


def _record(call: Call, stack: Stack, revision: int, message: str) -> None:
    """The stack has no tag of this plan's, so the record names it by its id."""
    deployments = Deployments(call.cloud.swift, stack.name)
    with open_plans(call).lock(stack.name):
        record = records.make_record(
            call, deployments.make_id_for(call.task_key), "adopt", "in_heat", 0
        ).changed(
            revision=revision,
            stack_id=stack.id,
            stack_changed_at=stack.changed_at,
            stack_status=stack.status,
            follows=stack.deployment_id,
            policy=Policy(),
        )
        deployments.put(record.finished("SUCCESS", message))
        ownership.note(PlanContext(call, stack.name), stack, Policy())
