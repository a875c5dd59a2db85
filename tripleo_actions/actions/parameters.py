"""Reading, setting and resetting a plan's parameters."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from overcloud_pack import results
from overcloud_pack.errors import join_names
from overcloud_pack.framework.action import Call, action, internal
from overcloud_pack.framework.inputs import InputGroup, Verbatim
from overcloud_pack.values import find_differing
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.inputs import DEFAULT_PLAN, ChosenRevision, Edit, Names, PlanName
from tripleo_actions.operations import asking_heat, passwords, reading
from tripleo_actions.operations.changes import Change, edit_plan, put_beside_tripleos_keys
from tripleo_actions.operations.editing import parameters as values
from tripleo_actions.operations.editing import scaling, setting_secrets
from tripleo_actions.operations.queries import parameter_search, revealing
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import precedence
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.topology import roles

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
def get_parameters(call: Call, selection: Selection) -> results.Parameters:
    """Each value with the layer that set it, and Heat's nested tree of parameters. Secrets are masked."""
    return _get(call, selection, flatten=False)


@action
def get_flattened_parameters(call: Call, selection: Selection) -> results.Parameters:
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
) -> results.ParametersSet:
    """Set parameters. Also returns the flattened tree or, without `validate`, the plan environment."""
    outcome = values.update(call, edit, parameters, key, validate, whole_tree=not brief)
    shown = values.show_plan_environment(outcome.plan)
    base = None if brief else shown
    if outcome.tree and not brief:
        base = {
            "heat_resource_tree": trees.flatten_tree(trees.mask_tree(outcome.tree, Secrets(outcome.plan)))
        }
    result: results.ParametersSet = {
        **outcome.result("Parameters updated."),
        "environment_parameters": shown.get("parameter_defaults"),
    }
    return put_beside_tripleos_keys(base, result)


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
) -> results.Change:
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
) -> results.SettingsChanged:
    """Remove the plan's own values. Returns the plan environment, with the change's own keys beside it."""
    outcome = values.reset(call, edit, names, key)
    shown = values.show_plan_environment(outcome.plan)
    result: results.SettingsChanged = {**outcome.result("Parameters reset."), "plan_environment": shown}
    return put_beside_tripleos_keys(shown, result)


@action
def get_deprecated_parameters(call: Call, container: PlanName = DEFAULT_PLAN) -> results.Deprecations:
    """Parameters that are deprecated, set but unused, or set for one role though they cannot be."""
    plan, _ = reading.read_rendered(call, container)
    given = plan_environment.load(plan).parameter_defaults
    found = trees.find_deprecations(
        asking_heat.fetch_whole_tree(call, plan), given, [role["name"] for role in roles.load(plan)]
    )
    in_use = sum(entry["user_defined"] for entry in found["deprecated"])
    return {
        "message": f"The plan sets {in_use} deprecated and {len(found['unused'])} unused parameters.",
        "deprecated": found["deprecated"],
        "unused": found["unused"],
        "invalid_role_specific": found["invalid_role_specific"],
    }


def _get(call: Call, selection: Selection, flatten: bool) -> results.Parameters:
    plan, revision = reading.read_rendered(call, selection.container, selection.revision)
    found, answer = values.describe(call, plan, selection.names or [], flatten), None
    if selection.query:
        answer = values.answer(dict(found), selection.query)
        found = {"parameters": None, "environment_parameters": None, "heat_resource_tree": None}
    message = f"Parameters of plan {selection.container} at revision {revision}."
    return {"message": message, "revision": revision, **found, "result": answer, "tempurl": None}


PasswordList = Annotated[
    Names | None,
    Field(description="The passwords to rotate. Defaults to all that a live cloud can take anew."),
]


@action
def get_passwords(call: Call, container: PlanName = DEFAULT_PLAN) -> dict[str, Any]:
    """Return the plan's passwords, in clear."""
    return revealing.reveal(call, container, [])


@action
def list_secrets(call: Call, container: PlanName) -> dict[str, Any]:
    """Name the plan's passwords."""
    names = sorted(passwords.read_in_effect(reading.read_stored(call, container)[0]))
    return {"message": f"Secrets: {len(names)}.", "names": names}


@internal
@action
def export_secrets(
    call: Call,
    container: PlanName,
    names: Annotated[Names | None, Field(description="The passwords to give. Defaults to all.")] = None,
) -> dict[str, Any]:
    """Put passwords into Swift as JSON for five minutes, so that they stay out of Mistral."""
    return revealing.export(call, container, names or [])


@action
def generate_passwords(
    call: Call,
    edit: Edit,
    rotate_passwords: Annotated[bool, Field(description="Also replace existing passwords.")] = False,
    rotate_pw_list: PasswordList = None,
) -> dict[str, Any]:
    """Make the passwords that are missing, and return all of them in clear."""

    def apply(plan: Plan) -> Plan:
        plan = passwords.make_all_passwords(call, plan)
        return passwords.rotate(plan, rotate_pw_list or []) if rotate_passwords else plan

    return passwords.read_in_effect(edit_plan(call, edit, Change("Generate passwords", apply)).plan)


@action
def rotate_passwords(call: Call, edit: Edit, password_list: PasswordList = None) -> results.Rotated:
    """Replace passwords in the plan, and name them. The cloud gets them with the next deployment."""
    outcome = edit_plan(
        call, edit, Change("Rotate passwords", lambda plan: passwords.rotate(plan, password_list or []))
    )
    old, new = (plan_environment.load(plan).passwords for plan in (outcome.before, outcome.plan))
    rotated = sorted(find_differing(old, new))
    kept = [] if password_list else sorted(passwords.read_in_effect(outcome.plan).keys() - {*rotated})
    message = f"Passwords rotated: {len(rotated)}. Deploy the plan to apply them."
    if kept:
        message += f" These change only when you name or set them: {join_names(kept)}."
    return {**outcome.result(message), "rotated": rotated, "not_rotated": kept}


@action
def use_environment_passwords(
    call: Call,
    edit: Edit,
    password_list: Annotated[
        Names | None, Field(description="The passwords to switch. Defaults to all that an environment sets.")
    ] = None,
) -> results.Switched:
    """Deploy the passwords that the plan's environments set, in place of the stored ones that hide them."""
    change = Change(
        "Use the environments' passwords",
        lambda plan: precedence.use_environment_passwords(plan, password_list or []),
    )
    outcome = edit_plan(call, edit, change)
    switched = sorted(
        find_differing(passwords.read_in_effect(outcome.before), passwords.read_in_effect(outcome.plan))
    )
    advice = " The next deployment changes them in the cloud." if switched else ""
    return {**outcome.result(f"Passwords switched: {len(switched)}.{advice}"), "switched": switched}


@action
def set_secrets(
    call: Call,
    edit: Edit,
    source_url: Annotated[
        str | None,
        Field(
            description="swift://<container>/<object>: a YAML or JSON map of names to values. "
            "The object is removed once it is used."
        ),
    ] = None,
    unset: Annotated[Names | None, Field(description="Secrets to remove from the plan.")] = None,
    validate: Annotated[
        bool, Field(description="Have Heat check the values before anything is stored.")
    ] = True,
) -> results.SecretsSet:
    """Set secrets from an upload, so that their values stay out of Mistral. Names those that changed."""
    return setting_secrets.set_secrets(call, edit, source_url, unset or [], validate)


@action
def search_parameters(
    call: Call,
    container: PlanName,
    text: Annotated[
        str, Verbatim, Field(max_length=300, description="Words in a parameter's name or description.")
    ] = "",
    only_set: Annotated[bool, Field(description="Leave out those at their template's default.")] = False,
    offset: Annotated[int, Field(ge=0, description="How many to skip.")] = 0,
    limit: Annotated[int, Field(ge=1, le=5000, description="How many to return.")] = 50,
) -> results.ParameterPage:
    """Search all templates for parameters, with their types, values and sources. Secrets are masked."""
    return parameter_search.search(call, container, text, only_set, offset, limit)
