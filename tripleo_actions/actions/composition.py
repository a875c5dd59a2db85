"""The role catalogue, and plans composed from it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any, TypeVar

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.framework.action import Call, action
from overcloud_pack.framework.inputs import Verbatim
from tripleo_actions import sources
from tripleo_actions.compose import bindings, description, inputs, layout, membership, roles, sharing
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.expressions import Members
from tripleo_actions.compose.instance import Instance
from tripleo_actions.compose.parameters import assign_and_scale
from tripleo_actions.inputs import DEFAULT_PLAN, ChosenRevision, Edit, Names, PlanName
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.operations.editing import arranging, intake
from tripleo_actions.operations.required_values import MissingValue
from tripleo_actions.plan.diff.semantic import MOST_LISTED
from tripleo_actions.plan.diff.summary import name_some
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.catalogue import Catalogue

_Found = TypeVar("_Found")
MemberNames = Annotated[
    Names | None,
    Field(
        description="Each is <instance>::<parameter>, or an instance that declares the name. Defaults to all."
    ),
]


@action
def register_role(
    call: Call,
    name: inputs.RoleName,
    template: Annotated[
        str | None,
        Field(
            description="The template's text, or its path in files or the source. Defaults to <name>.yaml."
        ),
    ] = None,
    files: Annotated[
        dict[str, str] | None, Field(description="The text of each file that it refers to, by path.")
    ] = None,
    source_url: Annotated[
        str | None,
        Field(description="A git URL, a tarball's URL or swift://<container>/<object> to read from."),
    ] = None,
) -> results.Registered:
    """Add a provider template to the project's catalogue. Changed content makes a new version."""
    bad_links: dict[str, str] = {}
    fetched = sources.fetch(source_url, call.cloud.swift, bad_links) if source_url else {}
    role = roles.gather(name, template, files or {}, fetched, bad_links)
    done = _open_catalogue(call).register(name, role, call.task_key)
    verb = "is registered as" if done.created else "is unchanged, at"
    return {
        "message": f"Role {name} {verb} version {done.version}.",
        "name": name,
        "version": done.version,
        "created": done.created,
    }


@action
def list_roles(
    call: Call, name: Annotated[str | None, Field(description="List only this role.")] = None
) -> results.Catalogue:
    """List every version of the catalogue's roles, with its description, parameters and outputs."""
    found = [
        {"name": role, "version": number, "latest": number == len(versions), **interface.summary()}
        for role, versions in _open_catalogue(call).interfaces(name).items()
        for number, interface in enumerate(versions, 1)
    ]
    message = f"Roles: {sum(entry['latest'] for entry in found)}. Versions: {len(found)}."
    return {"message": message, "roles": found}


@action
def create_plan(
    call: Call,
    edit: Edit,
    description: Annotated[str, Verbatim, Field(description="What the plan is for.")] = "",
) -> results.Change:
    """Create an empty composed plan."""
    files = partial(layout.make_empty_plan, edit.container, description)
    return intake.create(call, edit, arranging.Intake("Create the plan", files)).result("Plan created.")


@action
def add_role(
    call: Call,
    edit: Edit,
    role: inputs.RoleName,
    version: inputs.Version = None,
    name: inputs.NewInstanceName = None,
    count: inputs.Count = 1,
) -> results.InstanceAdded:
    """Add one instance of a role: a scalable group, a registry entry and its parameters."""

    def add(composition: Composition) -> tuple[str, Instance]:
        files = _open_catalogue(call).fetch_for_plan(composition, role, version)
        instance = membership.add(composition, name or role, files, count)
        message = f"Added {instance.name}, of role {role} version {instance.origin.version}."
        return message, instance

    result, added = _edit(call, edit, f"Add {name or role}", add)
    return {**result, "name": added.name, "version": added.origin.version}


@action
def add_roles(call: Call, edit: Edit, instances: inputs.NewInstances) -> results.Recomposed:
    """Add many instances in one revision."""

    def add(composition: Composition) -> tuple[str, None]:
        files = cache(partial(_open_catalogue(call).fetch_for_plan, composition))
        for instance in instances:
            membership.add(
                composition,
                instance.name or instance.role,
                files(instance.role, instance.version),
                instance.count,
            )
        return f"Instances added: {len(instances)}.", None

    return _edit(call, edit, f"Add {len(instances)} instances", add)[0]


@action
def remove_role(call: Call, edit: Edit, name: inputs.InstanceName) -> results.Recomposed:
    """Take an instance out, unless another uses its outputs."""

    def remove(composition: Composition) -> tuple[str, None]:
        membership.remove(composition, name)
        return f"Removed {name}.", None

    return _edit(call, edit, f"Remove {name}", remove)[0]


@action
def upgrade_role(
    call: Call, edit: Edit, name: inputs.InstanceName, version: inputs.Version = None
) -> results.InstanceUpgraded:
    """Move an instance to another version of its role, with its values and its Heat resource name."""

    def upgrade(composition: Composition) -> tuple[str, tuple[int | None, int | None, membership.Upgrade]]:
        was = composition.instance(name).origin
        report = membership.upgrade(
            composition, name, _open_catalogue(call).fetch_for_plan(composition, was.role, version)
        )
        now = composition.instance(name).origin.version
        message = f"{name} is at version {now} of role {was.role}. {report}".strip()
        return message, (was.version, now, report)

    result, (was, now, report) = _edit(call, edit, f"Upgrade {name}", upgrade)
    return {
        **result,
        "previous_version": was,
        "version": now,
        "added": report.added,
        "removed": report.removed,
        "retyped": report.retyped,
        "dropped_values": report.dropped_values,
        "renamed": report.renamed,
    }


@action
def set_parameters(
    call: Call,
    edit: Edit,
    parameters: inputs.Values = None,
    counts: inputs.Counts = None,
    remove_members: inputs.RemoveMembers = None,
) -> results.Recomposed:
    """Set values and counts, and name the members to remove."""

    def assign(composition: Composition) -> tuple[str, None]:
        assign_and_scale(composition, parameters or {}, counts or {}, remove_members or {})
        return "Parameters set.", None

    return _edit(call, edit, "Scale instances" if not parameters else "Set parameters", assign)[0]


@action
def share_parameter(
    call: Call,
    edit: Edit,
    name: inputs.SharedName,
    members: MemberNames = None,
    value: Annotated[Any, Field(description="The shared value.")] = None,
    value_from: Annotated[str | None, Field(description="The member whose value all get.")] = None,
) -> results.SharingChanged:
    """Feed parameters of several instances from one master parameter."""

    def share(composition: Composition) -> tuple[str, list[str]]:
        shared = sharing.share(composition, name, members or [], value, value_from)
        return f"{name} is shared by {name_some(shared)}.", shared

    result, named = _edit(call, edit, f"Share {name}", share)
    return {**result, "members": named}


@action
def unshare_parameter(
    call: Call, edit: Edit, name: inputs.SharedName, members: MemberNames = None
) -> results.SharingChanged:
    """Give members of a shared parameter their own again, with the same value."""

    def unshare(composition: Composition) -> tuple[str, list[str]]:
        parted = sharing.unshare(composition, name, members or [])
        return f"{name} is no longer shared by {name_some(parted)}.", parted

    result, named = _edit(call, edit, f"Unshare {name}", unshare)
    return {**result, "members": named}


@action
def bind_parameter(
    call: Call,
    edit: Edit,
    parameter: Annotated[str, Field(description="<instance>::<parameter>, or a shared name.")],
    output: Annotated[str, Field(description="<instance>::<output>.")],
    take: Annotated[
        Members | None,
        Field(
            description="The first member's output, or a list of all. Defaults to all for a list parameter."
        ),
    ] = None,
) -> results.Recomposed:
    """Feed a parameter from another instance's output."""

    def bind(composition: Composition) -> tuple[str, None]:
        return f"Bound {name_some(bindings.bind(composition, parameter, output, take))} to {output}.", None

    return _edit(call, edit, f"Bind {parameter} to {output}", bind)[0]


@action
def unbind_parameter(
    call: Call, edit: Edit, parameter: Annotated[str, Field(description="<instance>::<parameter>.")]
) -> results.Recomposed:
    """Let a bound parameter take a value again."""

    def unbind(composition: Composition) -> tuple[str, None]:
        bindings.unbind(composition, parameter)
        return f"{parameter} takes a value of its own.", None

    return _edit(call, edit, f"Unbind {parameter}", unbind)[0]


@action
def describe(
    call: Call,
    container: PlanName = DEFAULT_PLAN,
    revision: ChosenRevision = None,
    names: Annotated[Names | None, Field(description="Describe only these instances.")] = None,
) -> results.Composition:
    """List instances, values, sharing, bindings and what is missing. Hidden values are masked."""
    plan, number = reading.read_stored(call, container, revision)
    found = description.describe(plan, names or [])
    message = f"Plan {container} at revision {number}.{_lacks(found['missing'])}"
    return {"message": message, "revision": number, **found, "tempurl": None}


def _open_catalogue(call: Call) -> Catalogue:
    return Catalogue(call.cloud.swift)


def _edit(
    call: Call, edit: Edit, reason: str, operation: Callable[[Composition], tuple[str, _Found]]
) -> tuple[results.Recomposed, _Found]:
    """`operation` returns its message, and whatever else its action reports."""
    reports: list[tuple[str, _Found, list[str]]] = []

    def apply(plan: Plan) -> Plan:
        composition = Composition.of(plan)
        reports.append((*operation(composition), description.list_missing(composition)))
        return composition.to_plan()

    outcome = edit_plan(call, edit, Change(reason, apply))
    if not reports:
        # An earlier try of this task stored the change, and its report is lost.
        apply(outcome.before)
    message, found, missing = reports[-1]
    # The message and `missing` name the values that are missing.
    warnings = [warning for warning in outcome.warnings if not isinstance(warning, MissingValue)]
    result = replace(outcome, warnings=warnings).result(message + _lacks(missing))
    return {**result, "missing": missing[:MOST_LISTED]}, found


def _lacks(missing: list[str]) -> str:
    return f" Values are still missing for {name_some(missing)}." if missing else ""
