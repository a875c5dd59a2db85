"""The required parameters that have no value. Heat itself would name the first, and only when deploying."""

from overcloud_pack.errors import Problem
from tripleo_actions import compose
from tripleo_actions.configure.servers import USER_DATA
from tripleo_actions.heat.request import stack_request
from tripleo_actions.heat.validation.declarations import Question
from tripleo_actions.heat.validation.tree import Tree, list_nodes
from tripleo_actions.plan import inputs, plan_environment, rules
from tripleo_actions.plan.environments import container_images, layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import missing_secrets
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.templates.template_parameters import find_required_parameters

_REQUIRED = "is required and has no value"

_MOST_NAMED = 10
_CURES = {
    True: "; give it with set_secrets, or declare it under generated_secrets",
    False: "; the plan cannot be deployed until it has one",
}


class MissingValue(Problem):
    """A required parameter has no value."""


def find_missing(plan: Plan, tree: Tree | None, storage_url: str) -> list[Problem]:
    """Warnings. Without Heat's `tree`, which says what nested templates are used, only the root counts."""
    names = compose.list_missing_values(plan) if compose.is_composed(plan) else _list_required_by_root(plan)
    if tree and not compose.is_composed(plan):
        names += _list_required_by_nested(plan, tree, storage_url)
    secrets = Secrets(plan)
    added = {USER_DATA, *inputs.load(plan), *(() if rules.is_plain(plan) else rules.ADDED_NAMES)}
    wanting = [name for name in dict.fromkeys(names) if name.rpartition("::")[2] not in added]
    advice = []
    if container_images.relies_on_prepare(plan, wanting):
        advice = [container_images.NOT_PREPARED]
        wanting = [name for name in wanting if not container_images.NAME.fullmatch(name)]
    lacking = missing_secrets.find_missing_values(plan)
    wanting = [name for name in wanting if name not in {problem.field for problem in lacking}]
    wanting.sort(key=lambda name: not secrets.is_secret(name))
    problems: list[Problem] = [
        MissingValue(f"{_REQUIRED}{_CURES[secrets.is_secret(name)]}", field=name)
        for name in wanting[:_MOST_NAMED]
    ]
    if rest := wanting[_MOST_NAMED:]:
        problems.append(MissingValue(_REQUIRED, field=f"{rest[0]} and {len(rest) - 1} more"))
    return [*lacking, *advice, *problems]


def _list_required_by_root(plan: Plan) -> list[str]:
    root = plan_environment.load(plan).template
    required = find_required_parameters(plan, root) if root in plan else ()
    values = layers.read_values(plan) if required else {}
    return [name for name in required if values.get(name) is None]


def _list_required_by_nested(plan: Plan, tree: Tree, storage_url: str) -> list[str]:
    """A nested template may also get a value from its parent, as a property."""
    unset = [
        name
        for node in list_nodes(tree)
        for name, schema in (node.get("Parameters") or {}).items()
        if node is not tree and not schema.keys() & {"Default", "Value"}
    ]
    if not unset:
        return []
    built = stack_request.build(plan, storage_url)
    given, steering = built.environment.get("parameter_defaults", {}), Question(built).inputs
    return [name for name in unset if name not in given and not steering.may_be_passed(name)]
