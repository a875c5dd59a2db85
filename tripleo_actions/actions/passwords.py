"""Making, setting, reading and rotating a plan's passwords."""

from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.errors import named
from overcloud_pack.framework.action import Call, action
from overcloud_pack.values import differing
from tripleo_actions.inputs import DEFAULT_PLAN, Edit, Names, PlanName
from tripleo_actions.operations import passwords, reading, revealing
from tripleo_actions.operations.changes import Change, edit_plan
from tripleo_actions.operations.editing import setting_secrets
from tripleo_actions.plan import environment, own_passwords
from tripleo_actions.plan.files import Plan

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
    names = sorted(passwords.in_effect(reading.stored(call, container)[0]))
    return {"message": f"Secrets: {len(names)}.", "names": names}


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
        plan = passwords.with_all_passwords(call, plan)
        return passwords.rotated(plan, rotate_pw_list or []) if rotate_passwords else plan

    return passwords.in_effect(edit_plan(call, edit, Change("Generate passwords", apply)).plan)


@action
def rotate_passwords(call: Call, edit: Edit, password_list: PasswordList = None) -> dict[str, Any]:
    """Replace passwords in the plan, and name them. The cloud gets them with the next deployment."""
    outcome = edit_plan(
        call, edit, Change("Rotate passwords", lambda plan: passwords.rotated(plan, password_list or []))
    )
    old, new = (environment.load(plan).passwords for plan in (outcome.before, outcome.plan))
    rotated = sorted(differing(old, new))
    kept = [] if password_list else sorted(passwords.in_effect(outcome.plan).keys() - {*rotated})
    message = f"Passwords rotated: {len(rotated)}. Deploy the plan to apply them."
    if kept:
        message += f" These change only when you name or set them: {named(kept)}."
    return outcome.result(message, rotated=rotated, not_rotated=kept)


@action
def use_environment_passwords(
    call: Call,
    edit: Edit,
    password_list: Annotated[
        Names | None, Field(description="The passwords to switch. Defaults to all that an environment sets.")
    ] = None,
) -> dict[str, Any]:
    """Deploy the passwords that the plan's environments set, in place of the stored ones that hide them."""
    change = Change(
        "Use the environments' passwords", lambda plan: own_passwords.switched(plan, password_list or [])
    )
    outcome = edit_plan(call, edit, change)
    switched = sorted(differing(passwords.in_effect(outcome.before), passwords.in_effect(outcome.plan)))
    advice = " The next deployment changes them in the cloud." if switched else ""
    return outcome.result(f"Passwords switched: {len(switched)}.{advice}", switched=switched)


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
) -> dict[str, Any]:
    """Set secrets from an upload, so that their values stay out of Mistral. Names those that changed."""
    return setting_secrets.set_secrets(call, edit, source_url, unset or [], validate)
