"""The keys of each result, declared once.

An operation returns one of these plain dicts, the client gives it, and a workflow's outputs are made from it.
"""

from typing import Any, TypedDict

Entry = dict[str, Any]
Note = dict[str, Any]
"""A warning or a problem: its `message`, and its `file`, `line` and `field`."""


class Outcome(TypedDict):
    message: str


class Large(TypedDict, total=False):
    """A result that may be too large for Mistral. Its largest keys are then null."""

    tempurl: str | None
    """Where the whole result is, if that happened."""


class Warned(Outcome):
    warnings: list[Note]


# Changes to a plan


class Change(Warned, Large):
    summary: str
    """The message without the first warning, for clients that show `warnings` themselves."""
    revision: int
    revision_id: str | None
    changed: bool
    diff: Entry


class Copied(Change):
    missing_secrets: list[str]


class Upgraded(Change):
    missing: list[Note]
    deprecated: list[Note]


class Promoted(Change):
    source_revision: int


class WentBack(Change):
    passwords_rolled_back: list[str]


class PolicySet(Change):
    policy: Entry


class RulesSet(Change):
    rules: str


class RolesChanged(Change):
    roles_data: list[Entry]


class NetworksChanged(Change):
    network_data: list[Entry]


class SettingsChanged(Change):
    plan_environment: Entry


class ParametersSet(Change):
    environment_parameters: Entry | None


class SecretsSet(Change):
    names: list[str]


class Rotated(Change):
    rotated: list[str]
    not_rotated: list[str]


class Switched(Change):
    switched: list[str]


class Recomposed(Change):
    missing: list[str]


class InstanceAdded(Recomposed):
    name: str
    version: int | None


class InstanceUpgraded(Recomposed):
    previous_version: int | None
    version: int | None
    added: list[str]
    removed: list[str]
    retyped: dict[str, dict[str, str]]
    dropped_values: list[str]
    renamed: dict[str, str]


class SharingChanged(Recomposed):
    members: list[str]


# Questions about plans


class Standing(TypedDict):
    """Where a plan's deployment stands. What could not be found out is None."""

    state: str | None
    stack_status: str | None
    deployed_revision: int | None
    undeployed_changes: bool | None
    awaiting_approval: bool | None
    setback: Entry | None
    """For a state that ends in FAILED: the `deployment_id`, and the `kind`.

    That is `failed`, `cancelled`, `rolled_back` or `rollback_failed`.
    """


class LastChange(TypedDict):
    revision: int | None
    changed_at: str | None
    changed_by: str | None
    reason: str | None


class Summary(Standing, LastChange):
    name: str
    problem: str | None
    """Why something could not be found out."""


class PlanList(Large):
    plans: list[str]
    details: list[Summary]
    next_marker: str | None
    warnings: list[Note]


class Contents(TypedDict):
    description: str
    roles: list[Entry]
    counts: Entry
    networks: list[Entry]
    environments: list[str]


class Description(Warned, Summary, Contents, Large):
    revision_id: str
    composed: bool
    has_steps: bool
    is_plain: bool
    policy: Entry | None
    inputs: list[Entry]
    dependants: list[Entry]
    activity: list[Entry]


class Parameter(TypedDict):
    name: str
    type: str | None
    description: str
    constraints: Entry
    value: Any
    source: str | None
    secret: bool
    own: bool
    """Whether a reset would take the value away."""


class ParameterPage(Outcome, Large):
    revision: int
    total: int
    parameters: list[Parameter]


class Values(TypedDict):
    parameters: Entry | None
    environment_parameters: Entry | None
    heat_resource_tree: Entry | None


class Parameters(Outcome, Values, Large):
    revision: int
    result: Any
    """The answer to `query`."""


class Deprecations(Outcome):
    deprecated: list[Entry]
    unused: list[str]
    invalid_role_specific: list[str]


class Policies(Outcome):
    revision: int
    policy: Entry
    in_force: Entry
    """Together with the deployed revision's."""


class Rules(TypedDict):
    rules: str
    for_new_plan: str


class ValidRoles(Warned):
    roles_data: list[Entry]


class ValidNetworks(Warned):
    network_data: list[Entry]


class ValidRolesAndNetworks(ValidRoles, ValidNetworks):
    pass


class Request(Large):
    stack_name: str
    revision: int
    template: Entry
    files: Entry
    environment: Entry


class KnownUpload(Large):
    exists: bool
    unchanged: Change | None


class History(Warned):
    revision: int
    revision_id: str
    revisions: list[Entry]
    activity: list[Entry]
    more: bool
    direct_edits: list[str]


class Comparison(Outcome, Large):
    from_revision: int
    to_revision: int
    diff: Entry
    patches: list[Entry] | None


class Export(Warned):
    tempurl: str
    """The archive."""
    source_url: str
    expires_at: str
    includes_passwords: bool
    revision: int
    revision_id: str


class Registered(Outcome):
    name: str
    version: int
    created: bool


class Catalogue(Outcome, Large):
    roles: list[Entry]


class Composed(TypedDict):
    instances: list[Entry]
    shared: list[Entry]
    bindings: list[Entry]
    other_parameters: list[Entry]
    missing: list[str]
    suggestions: list[Entry]


class Composition(Outcome, Composed, Large):
    revision: int


# Deployments


class Preview(Warned, Large):
    preview_id: str | None
    revision: int | None
    deployed_revision: int | None
    changed: bool
    diff: Entry
    resource_changes: dict[str, list[Entry]]
    destroys: list[Note]
    needs_allow_destroy: bool
    protected: list[Note]
    approval: str
    has_steps: bool
    steps: list[Entry]
    pending_inputs: list[str]
    """In a system, those that are known only after an earlier plan's deployment."""
    dependants: list[Entry]
    """The inputs of other plans that a changed output or secret would reach."""


class StoredPreview(Preview):
    obstacle: str | None
    """Why it can no longer be deployed."""
    used_by: str | None


class Progress(Warned, Large):
    """One look at a stack operation."""

    done: bool
    revision: int | None
    stack_status: str | None
    outputs: Entry | None
    retires: bool


class Configured(Outcome, Large):
    results: dict[str, Entry]


class Deployed(Warned, Large):
    revision: int
    deployment_id: str
    stack_status: str | None
    outputs: Entry | None
    results: dict[str, Entry] | None


class Decision(Outcome):
    deployment_id: str
    execution_id: str | None
    revision: int | None


class Status(Outcome, Large):
    state: str
    stack_status: str | None
    revision: int | None
    deployments: list[Entry]
    deployment_status: Entry
    """In the shape that python-tripleoclient reads."""
    awaiting_approval: list[Entry]
    paused_resources: list[Any]
    unfinished: str | None
    can_cancel: bool
    setback: Entry | None
    has_more: bool
    """Whether older deployments may follow those that are listed."""


class Failures(Outcome, Large):
    stack_status: str | None
    resources: list[Entry]
    failures: dict[str, list[Any]]


class Deletions(Outcome, Large):
    deleted: list[Entry]
    kept: list[Entry]
    approval: str


class Outputs(Warned, Large):
    stack_id: str | None
    outputs: Entry
    masked: list[str]


class Log(Outcome, Large):
    deployment: Entry | None
    events: list[Entry]
    steps: list[Entry]


class Drift(Outcome, Large):
    drifted: bool
    findings: list[dict[str, str]]
    revision: int
    deployed_revision: int | None
    stack_status: str | None
    diff: Entry
    parameters: Entry
    resources: list[Entry]


class Servers(Outcome, Large):
    servers: list[Entry]
    inventory: Entry


class CommandProgress(Large, total=False):
    done: bool
    pause: int
    message: str
    awaiting_approval: str
    results: dict[str, Entry]
    failures: dict[str, str]


class CommandOutput(Large):
    servers: dict[str, dict[str, str]]


# Systems


class SystemPreview(Outcome, Large):
    preview_id: str
    operation: str
    changed: bool
    needs_allow_destroy: bool
    approval: str
    proposed_by: str | None
    plans: list[Entry]
    """In order. Each has its `name`, the plans that it `needs`, and its own `preview`."""
    left: list[str]
    """Plans of the system that its file no longer has."""


class Uses(Outcome, Large):
    uses: list[Entry]
    """Each has the `plan` and its `input`, and the `source` with the `kind` and `name` of its value."""


class SystemRun(Outcome):
    preview_id: str
    awaiting_approval: bool
    plans: list[Entry]
    """Each has its `name`, `state` and `message`."""


class SystemStatus(Outcome, Large):
    plans: list[Summary]
    left: list[str]
    awaiting_approval: str | None
    """The id of the preview that does."""


# Maintenance


class BackedUp(Warned):
    backup: str | None
    changed: bool
    backups: list[str]


class Backups(Outcome, Large):
    backups: list[Entry]


class Verified(Warned):
    revision: int
    revisions: int
    direct_edits: list[str]


class Repaired(Warned, Large):
    revision: int
    changed: bool
    damaged: list[Note]
    lost: list[Note]
    set_aside: list[str]
    backups: list[str]


class Pruned(Outcome):
    revision: int
    pruned: list[int]


# Agents


class Provisioned(Outcome):
    agent: str
    agent_conf: str
    user_data: str


class Agents(Outcome):
    agents: list[Entry]


class ExecutionPlan(Outcome):
    plan: Entry
