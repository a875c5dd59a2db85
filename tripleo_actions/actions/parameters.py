"""Reading, setting and resetting a plan's parameters."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from overcloud_pack.framework.action import Call, action
from overcloud_pack.framework.inputs import InputGroup, Verbatim
from overcloud_pack.framework.oversize import fitted
from tripleo_actions.heat import tree as trees
from tripleo_actions.inputs import DEFAULT_PLAN, ChosenRevision, Edit, Names, PlanName
from tripleo_actions.operations import asking_heat, reading
from tripleo_actions.operations.editing import parameters as values
from tripleo_actions.operations.editing import scaling
from tripleo_actions.plan import environment, roles
from tripleo_actions.plan.secrets import Secrets

_BULKY = ("heat_resource_tree", "result", "parameters", "environment_parameters")

Key = Annotated[
    Literal["parameter_defaults", "derived_parameters"],
    Field(description="The section of plan-environment.yaml."),
]


@dataclass(frozen=True)
class Selection(InputGroup):
    container: PlanName = DEFAULT_PLAN
    revision: ChosenRevision = None
    names: Annotated[
        Names | None,
        Field(description="Return only these parameters, from any template. Patterns such as Ntp* work too."),
    ] = None
    query: Annotated[
        str | None,
        Verbatim,
        Field(
            description="A YAQL expression over the usual answer, whose value is returned instead, as result."
        ),
    ] = None


@action
def get_parameters(call: Call, selection: Selection) -> dict[str, Any]:
    """Each value with the layer that set it, and Heat's nested tree of parameters. Secrets are masked."""
    return _get(call, selection, flatten=False)


@action
def get_flattened_parameters(call: Call, selection: Selection) -> dict[str, Any]:
    """As tripleo.parameters.get, with the tree as flat maps of resources and parameters."""
    return _get(call, selection, flatten=True)


@action
def update_parameters(
    call: Call,
    edit: Edit,
    parameters: Annotated[
        dict[str, Any], Field(description="New values by name. Each replaces the old one whole.")
    ],
    key: Key = "parameter_defaults",
    validate: Annotated[
        bool, Field(description="Have Heat check the values before anything is stored.")
    ] = True,
    brief: Annotated[bool, Field(description="Leave out Heat's tree, which is large.")] = False,
) -> dict[str, Any]:
    """Set parameters. Also returns the flattened tree or, without `validate`, the plan environment."""
    outcome = values.update(call, edit, parameters, key, validate, whole_tree=not brief)
    shown = values.shown_environment(outcome.plan)
    base = None if brief else shown
    if outcome.tree and not brief:
        base = {"heat_resource_tree": trees.flattened(trees.masked(outcome.tree, Secrets(outcome.plan)))}
    return outcome.result("Parameters updated.", base, environment_parameters=shown.get("parameter_defaults"))


@action
def scale(
    call: Call,
    edit: Edit,
    role: Annotated[str, Field(description="A role, or any ResourceGroup of the root template.")],
    count: Annotated[
        int | None,
        Field(ge=0, description="How many members it is to have. By default, those that are not removed."),
    ] = None,
    remove: Annotated[Names | None, Field(description="The members that go, such as web-1.")] = None,
) -> dict[str, Any]:
    """Set a group's size, and choose the members that it loses. The next deployment does it."""
    return scaling.scale(call, edit, role, count, remove or ()).result("Deploy the plan to apply this.")


@action
def reset_parameters(
    call: Call,
    edit: Edit,
    key: Key = "parameter_defaults",
    names: Annotated[
        Names | None,
        Field(description="Reset only these parameters. Null resets all, and an empty list none."),
    ] = None,
) -> dict[str, Any]:
    """Remove the plan's own values. Returns the plan environment, with the change's own keys beside it."""
    outcome = values.reset(call, edit, names, key)
    shown = values.shown_environment(outcome.plan)
    return outcome.result("Parameters reset.", shown, plan_environment=shown)


@action
def get_deprecated_parameters(call: Call, container: PlanName = DEFAULT_PLAN) -> dict[str, Any]:
    """Parameters that are deprecated, set but unused, or set for one role though they cannot be."""
    plan, _ = reading.rendered(call, container)
    given = environment.load(plan).parameter_defaults
    found = trees.deprecations(
        asking_heat.whole_tree(call, plan), given, [role["name"] for role in roles.load(plan)]
    )
    in_use = sum(each["user_defined"] for each in found["deprecated"])
    return {
        "message": f"The plan sets {in_use} deprecated and {len(found['unused'])} unused parameters.",
        **found,
    }


def _get(call: Call, selection: Selection, flatten: bool) -> dict[str, Any]:
    plan, revision = reading.rendered(call, selection.container, selection.revision)
    found = {**values.describe(call, plan, selection.names or [], flatten), "result": None}
    if selection.query:
        found = {**dict.fromkeys(found), "result": values.answer(found, selection.query)}
    message = f"Parameters of plan {selection.container} at revision {revision}."
    return fitted(call, {"message": message, "revision": revision, **found}, _BULKY)
