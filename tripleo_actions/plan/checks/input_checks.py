"""Whether both ends of each input exist."""

from overcloud_pack.errors import suggest_name
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import inputs, plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.templates.parsing import parse_file

_STEPS_FILE = "configuration-steps.yaml"


def refuse_unused(plan: Plan) -> None:
    """Under a misspelt name, the parameter would keep its default in silence."""
    if not (references := inputs.load_if_valid(plan)):
        return
    declared = layers.read_declared_types(plan, layers.list_layers(plan))
    if problems := [
        inputs.locate(plan, name, f"no template declares it{suggest_name(name, declared)}")
        for name in references
        if name not in declared and name.encode() not in plan.get(_STEPS_FILE, b"")
    ]:
        raise InvalidPlan("An input is not used", problems)


def require_source(plan: Plan, name: str, source: Plan) -> None:
    """By the source's files, for when it is not deployed yet."""
    reference = inputs.load(plan)[name]
    if reference.output:
        known = list(parse_file(source, plan_environment.load(source).template).get("outputs") or ())
    else:
        handed_on = [key for key, other in inputs.load(source).items() if other.secret]
        known = [*filter(Secrets(source).is_secret, layers.read_values(source)), *handed_on]
    if reference.key not in known:
        told = f"plan {reference.plan} has no {reference.kind} {reference.key}"
        problem = inputs.locate(plan, name, told + suggest_name(reference.key, known))
        raise InvalidPlan("An input has no source", [problem])
