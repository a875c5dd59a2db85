"""Reading and setting a plan's parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from overcloud_pack import results
from overcloud_pack.errors import InvalidInput, NotFound, Problem, suggest_name
from overcloud_pack.framework.action import Call
from overcloud_pack.isolation import queries
from tripleo_actions import compose
from tripleo_actions.heat.forecast import named_things
from tripleo_actions.heat.stacks.api import Stacks
from tripleo_actions.heat.validation import tree as trees
from tripleo_actions.inputs import Edit
from tripleo_actions.operations import asking_heat
from tripleo_actions.operations.changes import Change, HeatCheck, Outcome, edit_plan
from tripleo_actions.plan import plan_environment, rules
from tripleo_actions.plan.checks import spelling
from tripleo_actions.plan.diff.summary import name_some
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake.last_push import note_edits
from tripleo_actions.plan.intake.unmasking import unmask_values
from tripleo_actions.plan.secrets import declared_secrets, generation
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.topology import counts

TEMPLATE_DEFAULT = "template default"

_GENERATED = f"{PLAN_ENVIRONMENT}: passwords"


def describe(call: Call, plan: Plan, names: Sequence[str], flatten: bool) -> results.Values:
    """Each value with its source, and Heat's tree. With `names`, only the parameters that they match."""
    secrets = Secrets(plan)
    tree = (
        asking_heat.fetch_declarations(
            call, plan, exact=lambda name: any(fnmatchcase(name.lower(), text.lower()) for text in names)
        )
        if names
        else asking_heat.fetch_whole_tree(call, plan)
    )
    declared, settings = trees.collect_declared(tree), layers.read_settings(plan)
    # Every plan gets all of TripleO's passwords, though most templates use few of them.
    unused = {
        name
        for name in settings.keys() & generation.NAMES
        if settings[name].source == _GENERATED and name not in declared and name not in names
    }
    parameters = {
        secrets.redact_name(name): {
            "value": secrets.redact_value(name, setting.value),
            "source": setting.source,
        }
        for name, setting in settings.items()
        if name not in unused
    }
    own = secrets.redact(plan_environment.load(plan).parameter_defaults)
    if names:
        names = _find_matching(names, {*declared, *parameters})
        tree = trees.mask_tree(
            {"Parameters": {name: declared[name] for name in names if name in declared}}, secrets
        )
        defaults = {
            name: {"value": tree["Parameters"][name].get("Default"), "source": TEMPLATE_DEFAULT}
            for name in {*names} - {*parameters}
        }
        parameters = {name: (parameters | defaults)[name] for name in names}
        own = {name: own[name] for name in names if name in own}
    else:
        tree = trees.mask_tree(tree, secrets)
    return {
        "parameters": parameters,
        "heat_resource_tree": trees.flatten_tree(tree) if flatten else tree,
        "environment_parameters": own or None,
    }


def answer(description: dict[str, Any], query: str) -> Any:
    """`$` is the description, with its secrets masked already."""
    fault = queries.find_syntax_fault(query)
    found = queries.Answer(fault=fault) if fault else queries.evaluate([(query, {})], description)[0]
    if found.fault:
        raise InvalidInput("Invalid input", [Problem(found.fault, field="query")])
    return found.value


def update(
    call: Call, edit: Edit, values: Mapping[str, Any], key: str, validate: bool, whole_tree: bool = True
) -> Outcome:
    def check(plan: Plan) -> None:
        counts.check(plan, values)
        # python-tripleoclient, which asks for the whole tree, sends a site's values with its stale names.
        if validate and not compose.is_composed(plan) and (rules.is_plain(plan) or not whole_tree):
            spelling.refuse_parameters(plan, values)
        # Tracing a TripleO tree would take longer than the edit. Its preview does it.
        if validate and not rules.is_tripleo_tree(plan):
            built = asking_heat.build_request(call, plan)
            named_things.check_edit(Stacks(call.cloud), plan.name, built, values, Secrets(plan))

    change = Change(
        f"Set {name_some(list(values))}",
        lambda plan: _set_any_values(plan, values, key),
        heat_check=(HeatCheck.TREE if whole_tree else HeatCheck.DECLARATIONS) if validate else HeatCheck.NONE,
        last_check=check,
    )
    outcome = edit_plan(call, edit, change)
    warnings = [*outcome.warnings]
    if outcome.tree and not compose.is_composed(outcome.plan):
        warnings += trees.find_undeclared(outcome.tree, list(values))
    return replace(outcome, warnings=warnings)


def set_values(plan: Plan, values: Mapping[str, Any], key: str = "parameter_defaults") -> Plan:
    counts.check(plan, values)
    return _set_any_values(plan, values, key)


def _set_any_values(plan: Plan, values: Mapping[str, Any], key: str) -> Plan:
    values = unmask_values(values, plan)
    if compose.is_composed(plan):
        return compose.set_parameters(plan, values)
    changed = plan_environment.update(plan, **{key: {**getattr(plan_environment.load(plan), key), **values}})
    return note_edits(changed, plan, frozenset((key, name) for name in values))


def reset(call: Call, edit: Edit, names: Sequence[str] | None, key: str) -> Outcome:
    """None stands for all names."""

    def apply(plan: Plan) -> Plan:
        if compose.is_composed(plan):
            return compose.reset_parameters(plan, names) if names != [] else plan
        own = getattr(plan_environment.load(plan), key)
        kept = {} if names is None else {name: value for name, value in own.items() if name not in names}
        if misspelt := [
            Problem(f"is not set (did you mean {meant!r}?)", field=name)
            for name in names or ()
            if name not in own and (meant := spelling.find_nearest_parameter(name, kept))
        ]:
            raise NotFound("A name looks misspelt, and the value would stay", misspelt)
        return note_edits(plan_environment.update(plan, **{key: None if names is None else kept}), plan)

    outcome = edit_plan(call, edit, Change(f"Reset {key if names is None else name_some(names)}", apply))
    if compose.is_composed(outcome.plan):
        return outcome
    was_set = getattr(plan_environment.load(outcome.before), key)
    unset = [Problem("was not set", field=name) for name in names or () if name not in was_set]
    return replace(outcome, warnings=[*outcome.warnings, *unset])


def show_plan_environment(plan: Plan) -> dict[str, Any]:
    """plan-environment.yaml as data, with secrets masked."""
    secrets, document = Secrets(plan), plan_environment.read_document(plan)
    shown: dict[str, Any] = secrets.redact(document)
    # Clients send these back, and a short password may be a word of a file's name.
    shown |= {key: document[key] for key in ("name", "template") if key in document}
    if "environments" in document:
        entries = plan_environment.load(plan).entries
        shown["environments"] = [entry if "path" in entry else secrets.redact(entry) for entry in entries]
    # These two sections have names that sound secret.
    if "passwords" in document:
        shown["passwords"] = secrets.redact(document["passwords"])
    if declared_secrets.SECTION in document:
        shown[declared_secrets.SECTION] = list(declared_secrets.read_declared(plan))
    return shown


def _find_matching(names: Sequence[str], known: set[str]) -> list[str]:
    """A name with `*` or `?` is a pattern, in which letter case does not count."""

    def matches(name: str) -> list[str]:
        if name in known or not {*name} & {*"*?"}:
            return [name] if name in known else []
        return sorted(text for text in known if fnmatchcase(text.lower(), name.lower()))

    found = {name: matches(name) for name in names}
    if unknown := [
        Problem(f"no such parameter{suggest_name(name, known)}", field=name)
        for name in found
        if not found[name]
    ]:
        raise NotFound("The plan neither sets nor declares some names", unknown)
    return [name for matched in found.values() for name in matched]
