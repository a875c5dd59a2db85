"""Every check of a plan that needs no service."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from overcloud_pack.errors import Problem
from tripleo_actions import compose
from tripleo_actions.configure import checking
from tripleo_actions.configure.steps import STEPS_FILE
from tripleo_actions.errors import TemplateError
from tripleo_actions.plan import inputs, plan_environment, policy, render
from tripleo_actions.plan.checks import input_checks, layer_checks, spelling, validation
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import declared_secrets, precedence
from tripleo_actions.plan.topology import counts


def validate_and_render(
    plan: Plan,
    before: Plan | None = None,
    earlier: Plan | None = None,
    attempt: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> tuple[Plan, list[Problem]]:
    """Returns the plan with its generated files, and warnings.

    An edit started from `before`. An environment's password that `earlier` did not have is put in force.
    `attempt` surrounds each check that the later ones can do without, for a caller that wants every fault.
    """
    of_topology = validation.check(plan, before=before)
    for check in (declared_secrets.read_declared, policy.load, inputs.check):
        with attempt():
            check(plan)
    try:
        plan = render.generate(plan)
    except TemplateError as error:
        raise validation.explain_template_error(error, plan) from None
    warnings = spelling.find_faults(plan)
    with attempt():
        plan = precedence.settle_after_change(plan, earlier)
        warnings += [*layer_checks.list_warnings(plan), *of_topology, *plan_environment.check(plan)]
        warnings += counts.find_faults(plan, layers.read_values(plan))
        input_checks.refuse_unused(plan)
        if compose.is_composed(plan):
            compose.check(plan)
    if STEPS_FILE in plan:
        with attempt():
            checking.check(plan)
    return plan, warnings
