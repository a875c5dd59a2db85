"""Finding parameters in all of a plan's templates, each with its declaration, its value and its source."""

from collections.abc import Collection, Mapping
from typing import Any

from overcloud_pack import results
from overcloud_pack.framework.action import Call
from overcloud_pack.values import are_same
from tripleo_actions import compose
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.heat.validation.declarations import Question
from tripleo_actions.heat.validation.validation_inputs import ValidationInputs
from tripleo_actions.operations import asking_heat, reading
from tripleo_actions.operations.editing.parameters import TEMPLATE_DEFAULT
from tripleo_actions.plan import inputs, plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import generation
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

_PARENT = "its parent template"
_CONSTRAINTS = {
    "AllowedValues": "allowed_values",
    "AllowedPattern": "allowed_pattern",
    "MinLength": "min_length",
    "MaxLength": "max_length",
    "MinValue": "min",
    "MaxValue": "max",
    "ConstraintDescription": "description",
}


def search(
    call: Call, container: str, text: str, only_set: bool, offset: int, limit: int
) -> results.ParameterPage:
    plan, revision = reading.read_rendered(call, container)
    built, settings = asking_heat.build_request(call, plan), layers.read_settings(plan)
    tree = asking_heat.fetch_declarations(call, plan, built)
    # A composed plan's templates get all their values from its root, as INSTANCE::NAME.
    declared = (tree.get("Parameters") or {}) if compose.is_composed(plan) else trees.collect_declared(tree)
    passed = _list_passed(tree, Question(built).inputs, settings.keys())
    sources = dict.fromkeys(passed, _PARENT) | {
        name: f"{reference}, at the next deployment" for name, reference in inputs.load_if_valid(plan).items()
    }
    secrets, own = Secrets(plan), _list_own_names(plan)
    # Every plan gets all of TripleO's passwords, though most templates use few of them.
    names = declared.keys() | (settings.keys() - {*generation.NAMES})
    ranks = {
        name: rank
        for name in (names & settings.keys() if only_set else names)
        if secrets.redact_name(name) == name
        and (rank := _rank_match(text, name, declared.get(name, {}))) is not None
    }
    listed = sorted(ranks, key=lambda name: (ranks[name], name.lower()))[offset : offset + limit]
    return {
        "message": f"Parameters found in plan {container}: {len(ranks)}.",
        "revision": revision,
        "total": len(ranks),
        "parameters": [
            _describe_parameter(
                name,
                declared.get(name, {}),
                settings.get(name) or (layers.Setting(None, sources[name]) if name in sources else None),
                secrets,
                name in own,
            )
            for name in listed
        ],
    }


def _list_passed(tree: trees.Tree, steering: ValidationInputs, given: Collection[str]) -> set[str]:
    """The parameters of nested templates that get their value from a parent, wherever they are declared."""
    verdicts: dict[str, bool] = {}
    for node in trees.list_nodes(tree):
        for name, schema in (node.get("Parameters") or {}).items():
            is_passed = "Value" in schema or ("Default" not in schema and steering.may_be_passed(name))
            verdicts[name] = verdicts.get(name, True) and node is not tree and is_passed
    return {name for name, is_passed in verdicts.items() if is_passed and name not in given}


def _rank_match(text: str, name: str, schema: Mapping[str, Any]) -> int | None:
    """The very name comes first, then names that hold every word, then descriptions that do."""
    words = text.lower().split()
    places = (name.lower(), f"{name} {schema.get('Description', '')}".lower())
    matches = [name == text, *(all(word in place for word in words) for place in places)]
    return matches.index(True) if any(matches) else None


def _list_own_names(plan: Plan) -> set[str]:
    """The values that a reset would take away."""
    return set(
        layers.read_values(plan)
        if compose.is_composed(plan)
        else plan_environment.load(plan).parameter_defaults
    )


def _describe_parameter(
    name: str, schema: Mapping[str, Any], setting: layers.Setting | None, secrets: Secrets, own: bool
) -> results.Parameter:
    value = setting.value if setting else schema.get("Default")
    hidden = str(schema.get("NoEcho")).lower() == "true"
    shown = MASK if hidden and value not in (None, "") else secrets.redact_value(name, value)
    switch = schema.get("Type") == "Boolean" and not hidden
    return {
        "name": name,
        "type": schema.get("Type"),
        "description": schema.get("Description", "").strip(),
        "constraints": {new: schema[old] for old, new in _CONSTRAINTS.items() if old in schema},
        "value": shown,
        "own": own,
        "source": setting.source if setting else TEMPLATE_DEFAULT if "Default" in schema else None,
        "secret": hidden
        or (secrets.is_secret(name) and not switch)
        or not are_same(shown, value)
        or MASK in str(shown),
    }
