"""Creating, updating, copying, exporting and deleting plans."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.errors import InvalidInput, named
from overcloud_pack.framework.action import Call, action
from overcloud_pack.framework.oversize import fitted
from tripleo_actions import sources
from tripleo_actions.inputs import DEFAULT_PLAN, ChosenRevision, Edit, Layout, PlanName
from tripleo_actions.operations import asking_heat, reading
from tripleo_actions.operations.changes import Change, Outcome, edit_plan, plans_of
from tripleo_actions.operations.editing import intake, last_upload, legacy
from tripleo_actions.operations.editing.intake import Intake
from tripleo_actions.operations.keeping import removal
from tripleo_actions.plan import missing_secrets
from tripleo_actions.plan.files import Files
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.plan.stripping import without_secrets
from tripleo_actions.site_inputs import Choices, Exact
from tripleo_actions.store.names import EXPORTS

_SOURCE = "A git URL with an optional @ref, the URL of a tarball, or swift://<container>/<object>."

SourceUrl = Annotated[
    str | None, Field(description=f"{_SOURCE} Without it, the container's own files are used.")
]
GeneratePasswords = Annotated[
    bool, Field(description="Make the passwords that the plan and its live stack lack.")
]
ValidateStack = Annotated[bool, Field(description="Have Heat check the templates before anything is stored.")]
RemoveMissing = Annotated[bool, Field(description="Remove the files that the source does not have.")]
KeepSettings = Annotated[
    bool,
    Field(description="Keep the parameters and environments that the source's plan-environment.yaml lacks."),
]
IncludePasswords = Annotated[bool, Field(description="With false, passwords and hidden values are left out.")]
ChosenLayout = Annotated[
    Layout | None,
    Field(
        description="plain keeps each file as a Swift object, for old clients; compact only the meta files."
    ),
]


@action
def create_plan(
    call: Call,
    edit: Edit,
    choices: Choices,
    source_url: SourceUrl = None,
    generate_passwords: GeneratePasswords = True,
    use_default_templates: Annotated[
        bool, Field(description="Take the operator's default templates.")
    ] = False,
    validate_stack: ValidateStack = True,
    layout: ChosenLayout = None,
) -> dict[str, Any]:
    """Create a plan, generate its templates and make its passwords."""
    if source_url and use_default_templates:
        raise InvalidInput("Give either source_url or use_default_templates, not both.")
    fetch = sources.default_templates if use_default_templates else _fetcher(call, source_url)
    wanted = Intake(
        "Create the plan", fetch, generate_passwords, validate_stack, layout, request=choices.request
    )
    outcome = intake.create(call, edit, wanted)
    if outcome.earlier is None:
        return outcome.result("Plan created.")
    result = outcome.result("Plan updated.")
    return {**result, "message": f"Plan {edit.container} existed already. {result['message']}"}


@action
def update_plan(
    call: Call,
    edit: Edit,
    choices: Choices,
    source_url: SourceUrl = None,
    generate_passwords: GeneratePasswords = True,
    plan_environment: Annotated[
        dict[str, Any] | None, Field(description="Replaces plan-environment.yaml, but for its passwords.")
    ] = None,
    validate_stack: ValidateStack = True,
    layout: ChosenLayout = None,
    remove_missing: RemoveMissing = False,
    keep_settings: KeepSettings = True,
    exact: Exact = False,
) -> dict[str, Any]:
    """Lay new files over a plan, or take in those edited in Swift, and generate its templates again."""
    wanted = Intake(
        "Update the plan",
        _fetcher(call, source_url),
        generate_passwords,
        validate_stack,
        layout,
        rename=source_url is not None or plan_environment is not None,
        remove_missing=remove_missing,
        keep_settings=keep_settings,
        plan_environment=plan_environment,
        exact=exact,
        request=choices.request,
    )
    return intake.update(call, edit, wanted).result("Plan updated.")


@action
def check_upload(
    call: Call,
    container: PlanName,
    digest: Annotated[str, Field(description="Of the files and the choices, as the push command makes it.")],
    validate_stack: ValidateStack = True,
    remove_missing: RemoveMissing = False,
    keep_settings: KeepSettings = True,
    exact: Exact = False,
) -> dict[str, Any]:
    """Whether the plan exists, and an update's result if this upload is known to change nothing."""
    if not plans_of(call).container(container).is_plan:
        return {"exists": False, "unchanged": None}
    options = {"remove_missing": remove_missing, "keep_settings": keep_settings, "exact": exact}
    unchanged = last_upload.repeated(call, container, digest, validate_stack, options)
    return fitted(call, {"exists": True, "unchanged": unchanged}, ["unchanged"])


@action
def import_plan(
    call: Call,
    edit: Edit,
    source_url: Annotated[str, Field(min_length=1, description=f"The exported plan. {_SOURCE}")],
    generate_passwords: GeneratePasswords = True,
    validate_stack: ValidateStack = False,
    layout: ChosenLayout = None,
) -> dict[str, Any]:
    """Make a new plan from an export, byte for byte."""
    fetch = _fetcher(call, source_url)
    wanted = Intake(
        "Import the plan", fetch, generate_passwords, validate_stack, layout, rename=False, whole_plan=True
    )
    return _made_from_another(intake.create(call, edit, wanted), "Plan imported.")


@action
def copy_plan(
    call: Call,
    edit: Edit,
    destination: Annotated[PlanName, Field(description="The name of the copy.")],
    revision: ChosenRevision = None,
    include_passwords: Annotated[
        bool, Field(description="Give the copy the same secrets, in place of new or missing ones.")
    ] = False,
    layout: ChosenLayout = None,
) -> dict[str, Any]:
    """Make a new plan from a revision of another. The history and the stack stay with the original."""
    plan, number = reading.rendered(call, edit.container, revision)
    files = plan if include_passwords else without_secrets(plan)
    reason = f"Copy revision {number} of plan {edit.container}"
    wanted = Intake(
        reason,
        lambda: files,
        generate_passwords=not include_passwords,
        layout=layout or plan.layout,
        whole_plan=True,
    )
    outcome = intake.create(call, replace(edit, container=destination), wanted)
    return _made_from_another(outcome, f"Plan copied to {destination}.")


@action
def export_plan(
    call: Call,
    plan: PlanName,
    delete_after: Annotated[
        int, Field(ge=1, description="Seconds that the archive and its URL last.")
    ] = 3600,
    exports_container: Annotated[
        str, Field(pattern=r"^[^/]{1,256}$", description="The container that takes the archive.")
    ] = EXPORTS,
    include_passwords: IncludePasswords = True,
    revision: ChosenRevision = None,
    link: Annotated[
        bool | None,
        Field(
            description="Make tempurl a URL that needs no login. By default an archive with passwords gets "
            "none, unless the operator has set export_links."
        ),
    ] = None,
) -> dict[str, Any]:
    """Pack every file of a plan as a tarball in Swift."""
    return reading.export(call, plan, revision, include_passwords, delete_after, exports_container, link)


@action
def migrate_plan(
    call: Call,
    edit: Edit,
    environment: Annotated[
        str | None,
        Field(description="The Mistral environment to read. Defaults to the one named as the plan."),
    ] = None,
) -> dict[str, Any]:
    """Move a plan's configuration from a Mistral environment or plan-environment.json into its YAML file."""
    return legacy.migrate(call, edit, environment)


@action
def process_templates(call: Call, edit: Edit) -> dict[str, Any]:
    """Generate the templates, and return Heat's request with its secrets masked."""
    outcome = edit_plan(call, edit, Change("Generate the templates", lambda plan: plan, whole_files=True))
    built = asking_heat.request_of(call, outcome.plan)
    secrets = Secrets(outcome.plan)
    # A template may have a secret as a default, and any file may repeat one.
    shown = secrets.redact_template({"template": built.template, "files": built.files})
    shown["environment"] = secrets.redact(built.environment)
    result = {"stack_name": edit.container, "revision": outcome.revision, **shown}
    return fitted(call, result, ["files", "template", "environment"])


@action
def create_container(call: Call, container: PlanName) -> None:
    """Make an empty plan for a client to fill."""
    plans_of(call).create_container(container)


@action
def list_plans(call: Call) -> list[str]:
    """Name the project's plans."""
    return plans_of(call).names()


KeepStack = Annotated[
    bool, Field(description="Leave the plan's stack to Heat, with its servers and their agents.")
]


@action
def check_deletable(
    call: Call, container: PlanName = DEFAULT_PLAN, keep_stack: KeepStack = False
) -> dict[str, Any]:
    """Fail unless the plan exists and has no stack. Names the agents that it still has."""
    return removal.check(call, container, keep_stack)


@action
def delete_plan(call: Call, container: PlanName, keep_stack: KeepStack = False) -> None:
    """Delete a plan with its history and exports. An absent plan is no error."""
    removal.delete(call, container, keep_stack)


def _made_from_another(outcome: Outcome, message: str) -> dict[str, Any]:
    lacking, files = missing_secrets.names(outcome.plan), list(missing_secrets.of_files(outcome.plan))
    if lacking:
        message += f" It cannot be deployed until you set {named(lacking)}."
    return replace(outcome, warnings=[*files, *outcome.warnings]).result(message, missing_secrets=lacking)


def _fetcher(call: Call, source_url: str | None) -> Callable[[], Files] | None:
    return partial(sources.fetch, source_url, call.cloud.swift) if source_url else None
