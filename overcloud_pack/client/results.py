"""The shapes of what the client returns. Each is a plain dict, with at least these keys."""

from typing import Any, TypedDict


class Note(TypedDict):
    """A warning or a problem, and where it is."""

    message: str
    file: str | None
    line: int | None
    field: str | None


class Outcome(TypedDict):
    message: str


class Change(Outcome):
    revision: int
    revision_id: str
    changed: bool
    diff: dict[str, Any]
    warnings: list[Note]


class Policy(TypedDict):
    approval: str
    protect: list[str]


class Policies(TypedDict):
    policy: Policy
    in_force: Policy
    """Together with the deployed revision's."""


class Rules(TypedDict):
    rules: str
    for_new_plan: str


class Summary(TypedDict):
    """Where a plan stands. What could not be found out is None, and `problem` says why."""

    name: str
    revision: int | None
    changed_at: str | None
    changed_by: str | None
    reason: str | None
    state: str | None
    stack_status: str | None
    deployed_revision: int | None
    undeployed_changes: bool | None
    awaiting_approval: bool | None
    problem: str | None


class Description(Summary):
    revision_id: str
    composed: bool
    has_steps: bool
    roles: list[dict[str, Any]]
    counts: dict[str, Any]
    networks: list[dict[str, Any]]
    environments: list[str]
    warnings: list[Note]


class Parameter(TypedDict):
    name: str
    type: str | None
    description: str
    value: Any
    source: str | None
    secret: bool


class Revision(TypedDict):
    revision: int
    created_at: str
    user: str
    reason: str
    execution: str | None
    commit: str | None
    dirty: bool | None


class History(Outcome):
    revision: int
    revision_id: str
    revisions: list[Revision]
    activity: list[dict[str, Any]]
    more: bool
    direct_edits: list[str]


class Patch(TypedDict):
    file: str
    text: str | None
    note: str | None


class Comparison(Outcome):
    from_revision: int
    to_revision: int
    diff: dict[str, Any]
    patches: list[Patch] | None


class Preview(Outcome):
    preview_id: str | None
    changed: bool
    diff: dict[str, Any]
    resource_changes: dict[str, list[dict[str, Any]]]
    destroys: list[Note]
    needs_allow_destroy: bool
    protected: list[Note]
    steps: list[dict[str, Any]]
    approval: str
    warnings: list[Note]


class Status(Outcome):
    state: str
    stack_status: str | None
    revision: int | None
    deployments: list[dict[str, Any]]
    awaiting_approval: list[dict[str, Any]]


class Deletions(Outcome):
    deleted: list[dict[str, Any]]
    kept: list[dict[str, Any]]
    approval: str


class Outputs(Outcome):
    stack_id: str | None
    outputs: dict[str, Any]
    masked: list[str]
    warnings: list[Note]


class Log(Outcome):
    deployment: dict[str, Any] | None
    events: list[dict[str, Any]]
    steps: list[dict[str, Any]]


class Drift(Outcome):
    drifted: bool
    findings: list[dict[str, str]]
    diff: dict[str, Any]


class Deployed(Outcome):
    revision: int
    deployment_id: str
    stack_status: str | None
    outputs: dict[str, Any] | None
    warnings: list[Note]


class Decision(Outcome):
    deployment_id: str
    execution_id: str | None
    revision: int | None
