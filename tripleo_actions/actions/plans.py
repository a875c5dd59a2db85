"""Creating, updating, copying, exporting and deleting plans."""

import fnmatch
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, NotFound, join_names, suggest_name
from overcloud_pack.framework.action import Call, action, internal
from tripleo_actions import sources
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.inputs import (
    DEFAULT_PLAN,
    ChosenRevision,
    Edit,
    Layout,
    Names,
    NetworksFile,
    PlanName,
    RevisionNumber,
    RolesFile,
)
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import Outcome, open_plans
from tripleo_actions.operations.deploying import policies
from tripleo_actions.operations.editing import (
    arranging,
    intake,
    last_upload,
    legacy,
    promotion,
    setting_policy,
    switching,
    upgrading,
)
from tripleo_actions.operations.editing.arranging import Intake
from tripleo_actions.operations.maintenance import removal
from tripleo_actions.operations.plan_context import PlanContext
from tripleo_actions.operations.queries import describing, listing
from tripleo_actions.operations.reading import report_valid
from tripleo_actions.plan import plan_environment, policy
from tripleo_actions.plan import rules as plan_rules
from tripleo_actions.plan.checks import validation
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Files
from tripleo_actions.plan.inputs import write_taken
from tripleo_actions.plan.intake import carry_over_policy
from tripleo_actions.plan.secrets import missing_secrets
from tripleo_actions.plan.secrets.stripping import strip_secrets
from tripleo_actions.plan.topology import networks, roles
from tripleo_actions.site_inputs import Choices, Exact
from tripleo_actions.store.names import EXPORTS

_SOURCE = "A git URL with an optional @ref, the URL of a tarball, or swift://<container>/<object>."

SourceUrl = Annotated[
    str | None, Field(description=f"{_SOURCE} Without it, the container's own files are used.")
]
GeneratePasswords = Annotated[
    bool, Field(description="Make the passwords that the plan and its live stack lack.")
]
ValidateStack = Annotated[bool, Field(description="Have Heat check the result before anything is stored.")]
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
) -> results.Change:
    """Create a plan, generate its templates and make its passwords."""
    if source_url and use_default_templates:
        raise InvalidInput("Give either source_url or use_default_templates, not both.")
    fetch = sources.read_default_templates if use_default_templates else _make_fetcher(call, source_url)
    wanted = Intake(
        "Create the plan", fetch, generate_passwords, validate_stack, layout, request=choices.request
    )
    outcome = intake.create(call, edit, wanted)
    if outcome.earlier is None:
        return outcome.result("Plan created.")
    result, existed = outcome.result("Plan updated."), f"Plan {edit.container} existed already."
    return {
        **result,
        "message": f"{existed} {result['message']}",
        "summary": f"{existed} {result['summary']}",
    }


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
) -> results.Change:
    """Lay new files over a plan, or take in those edited in Swift, and generate its templates again."""
    wanted = Intake(
        "Update the plan",
        _make_fetcher(call, source_url),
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


@internal
@action
def check_upload(
    call: Call,
    container: PlanName,
    digest: Annotated[str, Field(description="Of the files and the choices, as the push command makes it.")],
    validate_stack: ValidateStack = True,
    remove_missing: RemoveMissing = False,
    keep_settings: KeepSettings = True,
    exact: Exact = False,
) -> results.KnownUpload:
    """Whether the plan exists, and an update's result if this upload is known to change nothing."""
    if not open_plans(call).container(container).is_plan:
        return {"exists": False, "unchanged": None}
    options = {"remove_missing": remove_missing, "keep_settings": keep_settings, "exact": exact}
    unchanged = last_upload.find_repeated(call, container, digest, validate_stack, options)
    return {"exists": True, "unchanged": unchanged}


@action
def import_plan(
    call: Call,
    edit: Edit,
    source_url: Annotated[str, Field(min_length=1, description=f"The exported plan. {_SOURCE}")],
    generate_passwords: GeneratePasswords = True,
    validate_stack: ValidateStack = False,
    layout: ChosenLayout = None,
) -> results.Copied:
    """Make a new plan from an export, byte for byte."""
    fetch = _make_fetcher(call, source_url)
    wanted = Intake(
        "Import the plan",
        fetch,
        generate_passwords,
        validate_stack,
        layout,
        rename=False,
        source=arranging.Source.PLAN,
    )
    return _report_copy(intake.create(call, edit, wanted), "Plan imported.")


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
) -> results.Copied:
    """Make a new plan from a revision of another. The history and the stack stay with the original."""
    plan, number = reading.read_rendered(call, edit.container, revision)
    plan = write_taken(plan, {})
    files = plan if include_passwords else strip_secrets(plan)
    reason = f"Copy revision {number} of plan {edit.container}"
    wanted = Intake(
        reason,
        lambda: files,
        generate_passwords=not include_passwords,
        layout=layout or plan.layout,
        source=arranging.Source.PLAN,
    )
    outcome = intake.create(call, replace(edit, container=destination), wanted)
    return _report_copy(outcome, f"Plan copied to {destination}.")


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
) -> results.Export:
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
) -> results.Change:
    """Move a plan's configuration from a Mistral environment or plan-environment.json into its YAML file."""
    return legacy.migrate(call, edit, environment)


@action
def create_container(call: Call, container: PlanName) -> None:
    """Make an empty plan for a client to fill."""
    open_plans(call).create_container(container)


@action
def list_plans(
    call: Call,
    plans: Annotated[
        Names | None, Field(description="Names or patterns such as shop-*. Defaults to all plans.")
    ] = None,
) -> list[str]:
    """Name the project's plans."""
    names = open_plans(call).names()
    # A schedule with a misspelt pattern would succeed every night, and do nothing.
    if idle := [pattern for pattern in plans or () if not fnmatch.filter(names, pattern)]:
        raise NotFound(f"No plan matches {join_names(idle)}{suggest_name(idle[0], names)}.")
    return [
        name for name in names if not plans or any(fnmatch.fnmatchcase(name, pattern) for pattern in plans)
    ]


KeepStack = Annotated[
    bool, Field(description="Leave the plan's stack to Heat, with its servers and their agents.")
]


@internal
@action
def check_deletable(
    call: Call, container: PlanName = DEFAULT_PLAN, keep_stack: KeepStack = False
) -> dict[str, Any]:
    """Fail unless the plan exists and has no stack. Names the agents that it still has."""
    return removal.check(PlanContext(call, container), keep_stack)


@action
def delete_plan(call: Call, container: PlanName, keep_stack: KeepStack = False) -> None:
    """Delete a plan with its history and exports. An absent plan is no error."""
    removal.delete(PlanContext(call, container), keep_stack)


def _report_copy(outcome: Outcome, message: str) -> results.Copied:
    lacking, files = (
        missing_secrets.list_names(outcome.plan),
        list(missing_secrets.find_unfinished_files(outcome.plan)),
    )
    if lacking:
        message += f" It cannot be deployed until you set {join_names(lacking)}."
    return {
        **replace(outcome, warnings=[*files, *outcome.warnings]).result(message),
        "missing_secrets": lacking,
    }


def _make_fetcher(call: Call, source_url: str | None) -> Callable[[], Files] | None:
    return partial(sources.fetch, source_url, call.cloud.swift) if source_url else None


@action
def upgrade_templates(
    call: Call,
    edit: Edit,
    choices: Choices,
    source_url: Annotated[
        str,
        Field(
            min_length=1,
            description="The release: a git URL, a tarball's URL, or swift://<container>/<object>.",
        ),
    ],
    generate_passwords: Annotated[bool, Field(description="Make the passwords that the plan lacks.")] = True,
    validate_stack: ValidateStack = True,
) -> results.Upgraded:
    """Replace the base tree, keep the site, and report what the release lacks or has deprecated."""
    fetch = partial(sources.fetch, source_url, call.cloud.swift)
    wanted = Intake(
        "Upgrade the templates", fetch, generate_passwords, validate_stack, request=choices.request
    )
    return upgrading.upgrade(call, edit, wanted)


@action
def promote_plan(
    call: Call,
    edit: Edit,
    source: Annotated[PlanName, Field(description="The plan that was tested.")],
    revision: Annotated[
        RevisionNumber | None, Field(description="The revision of the source. Defaults to its newest.")
    ] = None,
    validate_stack: ValidateStack = True,
) -> results.Promoted:
    """Take another plan's files. This plan keeps its choice of environments, its values and its secrets."""
    return promotion.promote(call, edit, source, revision, validate_stack)


@action
def get_policy(call: Call, container: PlanName) -> results.Policies:
    """The plan's policy, and the one in force, which also has the rules of the deployed revision."""
    checkout = open_plans(call).read(container)
    own = policy.load(carry_over_policy.carry_over(checkout.plan, checkout.last_checked()))
    in_force = policies.find_in_force(
        PlanContext(call, container), Stacks(call.cloud).find(container), checkout
    )
    return {
        "message": f"The policy of plan {container} at revision {checkout.number}.",
        "revision": checkout.number,
        "policy": own.model_dump(),
        "in_force": {"approval": in_force.approval, "protect": list(dict.fromkeys(in_force.protect))},
    }


@action
def set_policy(
    call: Call,
    edit: Edit,
    approval: Annotated[
        policy.Approval | None, Field(description="Who must approve. Without it, that stays as it is.")
    ] = None,
    protect: Annotated[Names | None, Field(description="Resources to protect too, or `stack`.")] = None,
    unprotect: Annotated[Names | None, Field(description="Entries of `protect` to remove.")] = None,
) -> results.PolicySet:
    """Change who must approve a deployment, and what no flag may destroy."""
    return setting_policy.set_policy(call, edit, approval, protect or (), unprotect or ())


@action
def get_rules(call: Call, container: PlanName) -> results.Rules:
    """The plan's rules, and those that a new plan of the same files would get."""
    checkout = open_plans(call).read(container)
    plan = carry_over_policy.carry_over(checkout.plan, checkout.last_checked())
    plan_environment.load(plan)
    return {"rules": plan_rules.read_rules(plan), "for_new_plan": plan_rules.choose_for_files(plan)}


@action
def set_rules(
    call: Call,
    edit: Edit,
    rules: Annotated[
        plan_environment.Rules,
        Field(description="heat for a plain project, tripleo up to release 13, and tripleo-14 from then on."),
    ],
    validate_stack: Annotated[bool, Field(description="Have Heat check the result first.")] = True,
) -> results.RulesSet:
    """Switch the rules by which a plan's files become a request. The diff has each value that changes."""
    return switching.switch_rules(call, edit, rules, validate_stack)


@action
def list_details(
    call: Call,
    search: Annotated[str | None, Field(description="Only the plans whose names hold this text.")] = None,
    marker: Annotated[str | None, Field(description="The next_marker of the page before.")] = None,
    limit: Annotated[int | None, Field(ge=1, description="How many plans to list. Defaults to all.")] = None,
) -> results.PlanList:
    """Each plan's revision, last change and state, its undeployed changes and its waiting approval."""
    return listing.list_page(call, search or "", marker or "", limit)


@action
def describe(call: Call, container: PlanName) -> results.Description:
    """A plan's state and revision_id, with its roles, their counts, its networks and its environments."""
    return describing.describe(PlanContext(call, container))


@action
def validate_roles_and_networks(
    call: Call,
    container: PlanName = DEFAULT_PLAN,
    roles_data_file: RolesFile = ROLES_DATA,
    network_data_file: NetworksFile = NETWORK_DATA,
) -> results.ValidRolesAndNetworks:
    """Check both files, and that every network that a role names exists."""
    plan = reading.read_with_file(call, container, roles_data_file, network_data_file)
    warnings = validation.check(
        plan, strict=True, roles_path=roles_data_file, networks_path=network_data_file
    )
    return {
        **report_valid(warnings),
        "roles_data": roles.load(plan, roles_data_file),
        "network_data": networks.load(plan, network_data_file),
    }
