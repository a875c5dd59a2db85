"""The role catalogue, and plans composed from it."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, partial
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.framework.action import Call, action
from overcloud_pack.framework.inputs import Verbatim
from overcloud_pack.framework.oversize import fitted
from tripleo_actions import sources
from tripleo_actions.compose import bindings, description, inputs, layout, membership, roles, sharing
from tripleo_actions.compose.composition import Composition
from tripleo_actions.compose.expressions import Members
from tripleo_actions.compose.parameters import assign_and_scale
from tripleo_actions.inputs import DEFAULT_PLAN, ChosenRevision, Edit, Names, PlanName
from tripleo_actions.operations import reading
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.operations.editing import intake
from tripleo_actions.operations.required_values import REQUIRED
from tripleo_actions.plan.diff.semantic import MOST_LISTED
from tripleo_actions.plan.diff.summary import some
from tripleo_actions.plan.files import Plan
from tripleo_actions.store.catalogue import Catalogue

Result = dict[str, Any]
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
) -> Result:
    """Add a provider template to the project's catalogue. Changed content makes a new version."""
    bad_links: dict[str, str] = {}
    fetched = sources.fetch(source_url, call.cloud.swift, bad_links) if source_url else {}
    role = roles.gather(name, template, files or {}, fetched, bad_links)
    done = _catalogue(call).register(name, role, call.task_key)
    verb = "is registered as" if done.created else "is unchanged, at"
    return {"message": f"Role {name} {verb} version {done.version}.", "name": name, **asdict(done)}


@action
def list_roles(
    call: Call, name: Annotated[str | None, Field(description="List only this role.")] = None
) -> Result:
    """List every version of the catalogue's roles, with its description, parameters and outputs."""
    found = [
        {"name": role, "version": number, "latest": number == len(versions), **interface.summary()}
        for role, versions in _catalogue(call).interfaces(name).items()
        for number, interface in enumerate(versions, 1)
    ]
    message = f"Roles: {sum(each['latest'] for each in found)}. Versions: {len(found)}."
    return fitted(call, {"message": message, "roles": found}, ["roles"])


@action
def create_plan(
    call: Call,
    edit: Edit,
    description: Annotated[str, Verbatim, Field(description="What the plan is for.")] = "",
) -> Result:
    """Create an empty composed plan."""
    files = partial(layout.empty_plan, edit.container, description)
    return intake.create(call, edit, intake.Intake("Create the plan", files)).result("Plan created.")


@action
def add_role(
    call: Call,
    edit: Edit,
    role: inputs.RoleName,
    version: inputs.Version = None,
    name: inputs.NewInstanceName = None,
    count: inputs.Count = 1,
) -> Result:
    """Add one instance of a role: a scalable group, a registry entry and its parameters."""

    def add(composition: Composition) -> Result:
        files = _catalogue(call).for_plan(composition, role, version)
        instance = membership.add(composition, name or role, files, count)
        message = f"Added {instance.name}, of role {role} version {instance.origin.version}."
        return {"message": message, "name": instance.name, "version": instance.origin.version}

    return _edit(call, edit, f"Add {name or role}", add)


@action
def add_roles(call: Call, edit: Edit, instances: inputs.NewInstances) -> Result:
    """Add many instances in one revision."""

    def add(composition: Composition) -> Result:
        files = cache(partial(_catalogue(call).for_plan, composition))
        for each in instances:
            membership.add(composition, each.name or each.role, files(each.role, each.version), each.count)
        return {"message": f"Instances added: {len(instances)}."}

    return _edit(call, edit, f"Add {len(instances)} instances", add)


@action
def remove_role(call: Call, edit: Edit, name: inputs.InstanceName) -> Result:
    """Take an instance out, unless another uses its outputs."""

    def remove(composition: Composition) -> Result:
        membership.remove(composition, name)
        return {"message": f"Removed {name}."}

    return _edit(call, edit, f"Remove {name}", remove)


@action
def upgrade_role(call: Call, edit: Edit, name: inputs.InstanceName, version: inputs.Version = None) -> Result:
    """Move an instance to another version of its role, with its values and its Heat resource name."""

    def upgrade(composition: Composition) -> Result:
        was = composition.instance(name).origin
        report = membership.upgrade(
            composition, name, _catalogue(call).for_plan(composition, was.role, version)
        )
        now = composition.instance(name).origin.version
        message = f"{name} is at version {now} of role {was.role}. {report}".strip()
        return {"message": message, "previous_version": was.version, "version": now, **asdict(report)}

    return _edit(call, edit, f"Upgrade {name}", upgrade)


@action
def set_parameters(
    call: Call,
    edit: Edit,
    parameters: inputs.Values = None,
    counts: inputs.Counts = None,
    remove_members: inputs.RemoveMembers = None,
) -> Result:
    """Set values and counts, and name the members to remove."""

    def assign(composition: Composition) -> Result:
        assign_and_scale(composition, parameters or {}, counts or {}, remove_members or {})
        return {"message": "Parameters set."}

    return _edit(call, edit, "Scale instances" if not parameters else "Set parameters", assign)


@action
def share_parameter(
    call: Call,
    edit: Edit,
    name: inputs.SharedName,
    members: MemberNames = None,
    value: Annotated[Any, Field(description="The shared value.")] = None,
    value_from: Annotated[str | None, Field(description="The member whose value all get.")] = None,
) -> Result:
    """Feed parameters of several instances from one master parameter."""

    def share(composition: Composition) -> Result:
        shared = sharing.share(composition, name, members or [], value, value_from)
        return {"message": f"{name} is shared by {some(shared)}.", "members": shared}

    return _edit(call, edit, f"Share {name}", share)


@action
def unshare_parameter(call: Call, edit: Edit, name: inputs.SharedName, members: MemberNames = None) -> Result:
    """Give members of a shared parameter their own again, with the same value."""

    def unshare(composition: Composition) -> Result:
        parted = sharing.unshare(composition, name, members or [])
        return {"message": f"{name} is no longer shared by {some(parted)}.", "members": parted}

    return _edit(call, edit, f"Unshare {name}", unshare)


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
) -> Result:
    """Feed a parameter from another instance's output."""

    def bind(composition: Composition) -> Result:
        return {"message": f"Bound {some(bindings.bind(composition, parameter, output, take))} to {output}."}

    return _edit(call, edit, f"Bind {parameter} to {output}", bind)


@action
def unbind_parameter(
    call: Call, edit: Edit, parameter: Annotated[str, Field(description="<instance>::<parameter>.")]
) -> Result:
    """Let a bound parameter take a value again."""

    def unbind(composition: Composition) -> Result:
        bindings.unbind(composition, parameter)
        return {"message": f"{parameter} takes a value of its own."}

    return _edit(call, edit, f"Unbind {parameter}", unbind)


@action
def describe(
    call: Call,
    container: PlanName = DEFAULT_PLAN,
    revision: ChosenRevision = None,
    names: Annotated[Names | None, Field(description="Describe only these instances.")] = None,
) -> Result:
    """List instances, values, sharing, bindings and what is missing. Hidden values are masked."""
    plan, number = reading.stored(call, container, revision)
    found = description.describe(plan, names or [])
    message = f"Plan {container} at revision {number}.{_lacks(found['missing'])}"
    return fitted(call, {"message": message, "revision": number, **found}, list(found))


def _catalogue(call: Call) -> Catalogue:
    return Catalogue(call.cloud.swift, call.cloud.project_id)


def _edit(call: Call, edit: Edit, reason: str, operation: Callable[[Composition], Result]) -> Result:
    result: Result = {}

    def apply(plan: Plan) -> Plan:
        composition = Composition.of(plan)
        result.update(operation(composition))
        missing = description.missing(composition)
        result.update(message=result["message"] + _lacks(missing), missing=missing[:MOST_LISTED])
        return composition.to_plan()

    outcome = edit_plan(call, edit, Change(reason, apply))
    if not result:
        # An earlier try of this task stored the change, and its report is lost.
        apply(outcome.before)
    # The message and `missing` name the values that are missing.
    warnings = [each for each in outcome.warnings if not each.message.startswith(REQUIRED)]
    return replace(outcome, warnings=warnings).result(**result)


def _lacks(missing: list[str]) -> str:
    return f" Values are still missing for {some(missing)}." if missing else ""
