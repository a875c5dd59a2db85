"""From one revision and the live stack to Heat's request, and what that request would destroy."""

from dataclasses import dataclass

from overcloud_pack.errors import Problem
from overcloud_pack.framework.action import Call
from overcloud_pack.values import are_same
from tripleo_actions import compose
from tripleo_actions.errors import DeploymentRefused
from tripleo_actions.heat.forecast import guards
from tripleo_actions.heat.request import continuity, stack_request
from tripleo_actions.heat.stacks.api import Stack, Stacks
from tripleo_actions.operations import asking_heat
from tripleo_actions.operations.deploying import records
from tripleo_actions.operations.steps import agents
from tripleo_actions.operations.steps.server_inventory import ServerInventory
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan import render, rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import missing_secrets
from tripleo_actions.plan.topology import networks, roles
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.records.deployments import Deployments

_NO_OP = "OS::Heat::None"


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    request: stack_request.Request
    deployed: Plan | None
    """What the stack runs, if one of our deployments made it so."""
    deployed_revision: int | None
    losses: list[Problem]
    """Roles and networks that go, and roles that shrink. Heat names the resources."""
    warnings: tuple[Problem, ...] = ()


def prepare_files(
    call: Call, checkout: Checkout | None, files: Plan, stack: Stack | None, identifier: int | str
) -> Prepared:
    """The files need not be stored, and without `checkout` nor need the plan."""
    stacks = Stacks(call.cloud)
    plan, warnings = validate_and_render(files)
    _require_values(plan)
    built = build_deployment_request(call, plan, stack, identifier)
    if unfinished := list(missing_secrets.find_unfinished_files(plan, built.files.keys())):
        raise DeploymentRefused("Secrets are missing", unfinished)
    told = (*warnings, *built.warnings)
    if stack is None:
        return Prepared(plan, built, None, None, [], told)
    parameters = stacks.parameters(stack)
    if guards.read_drivers(built.values, built.files):
        live = guards.read_drivers(
            parameters | stacks.read_given_values(stack, [guards.DRIVERS]), stacks.files(stack)
        )
        if switch := guards.find_driver_switch(live, built):
            raise DeploymentRefused("The deployment would break the live cloud's networking", [switch])
    record = records.find_running(Deployments(call.cloud.swift, plan.name), stack)
    if record is None or (stored := records.open_revision(checkout, record)) is None:
        return Prepared(plan, built, None, None, [], told)
    deployed = render.generate(stored)
    losses = guards.find_losses(parameters, deployed, plan, built)
    return Prepared(plan, built, deployed, record.revision, losses, told)


def _require_values(plan: Plan) -> None:
    missing = compose.list_missing_values(plan) if compose.is_composed(plan) else []
    problems = [Problem("needs a value", field=name) for name in missing]
    problems += (
        problem for problem in missing_secrets.find_missing_values(plan) if problem.field not in missing
    )
    if problems:
        raise DeploymentRefused("Required values are missing", problems)


def build_deployment_request(
    call: Call,
    plan: Plan,
    stack: Stack | None,
    identifier: int | str,
    inventory: ServerInventory | None = None,
) -> stack_request.Request:
    """What describes this one deployment goes into the request alone, never into the plan."""
    own = {
        "DeployIdentifier": identifier,
        "UpdateIdentifier": "",
        "StackAction": "UPDATE" if stack else "CREATE",
    }
    stacks = Stacks(call.cloud)
    tailored = _tailor_to_stack(plan, stacks, stack)
    built = asking_heat.build_request(call, tailored)
    if stack:
        built = continuity.as_the_stack_has_it(
            built, stacks.read_request(stack), tailored, call.cloud.swift.url
        )
    added = ({} if rules.is_plain(plan) else own) | agents.make_request_values(call, plan, inventory)
    return built.with_defaults(added) if added else built


def _tailor_to_stack(plan: Plan, stacks: Stacks, stack: Stack | None) -> Plan:
    """Render without the services that do nothing, and under the resource names that the stack has."""
    registry = layers.combine(plan, (layer.data for layer in layers.list_layers(plan))).get(
        "resource_registry", {}
    )
    role_list, network_list = roles.load(plan), networks.load(plan)
    for role in role_list:
        if role.get("ServicesDefault"):
            role["ServicesDefault"] = [
                name for name in role["ServicesDefault"] if registry.get(name) != _NO_OP
            ]
    for network in network_list:
        # Stacks from before composable networks call it InternalNetwork; a new name would replace it.
        unnamed = network["name"] == "InternalApi" and "compat_name" not in network
        if unnamed and stack and stacks.has_nested_resource(stack, "Networks", "InternalNetwork"):
            network["compat_name"] = "Internal"
    if are_same([role_list, network_list], [roles.load(plan), networks.load(plan)]):
        return plan
    return render.generate_with(plan, role_list, network_list)
