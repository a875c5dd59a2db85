"""Values that a push brings, and that Heat will not get because of a setting that stays."""

from collections.abc import Iterator
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import Problem
from overcloud_pack.values import are_same
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment, rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake import site_request
from tripleo_actions.plan.intake.last_push import ENVIRONMENTS, VALUES, Name, list_names_in, read_entries


def refuse_hidden_changes(plan: Plan, earlier: Plan, request: site_request.Request) -> None:
    """Both plans are rendered."""
    if request.mode == "keep" or not layers.is_readable(earlier):
        return
    settings, before = plan_environment.load(plan), read_entries(plan_environment.load(earlier))
    now, record = read_entries(settings), settings.last_push
    repeated = {
        name for name, value in request.parameters.items() if are_same(value, now.get((VALUES, name)))
    }
    pushed = {
        *list_names_in(record.files if record else {}),
        *((ENVIRONMENTS, path) for path in request.environments),
    }
    pushed |= {(VALUES, name) for name in repeated}
    staying = {name for name in now.keys() & before.keys() - pushed if are_same(now[name], before[name])}
    if not staying:
        return
    old, new = _read_values_without(earlier, staying), _read_values_without(plan, staying)
    sent_before, sent = layers.read_values(earlier), layers.read_settings(plan)
    problems = [
        _describe(name, sent[name].source, name in request.parameters)
        for name in sorted(new.keys() & sent.keys() - repeated)
        if _is_hidden(old.get(name), new[name], sent_before.get(name), sent[name].value)
    ]
    if problems:
        raise InvalidPlan("This push changes values that would have no effect", problems)


def list_warnings(plan: Plan, request: site_request.Request) -> Iterator[Problem]:
    """A TripleO tree's own environments are there to be overridden, so only the site's count."""
    settings, sent = plan_environment.load(plan), layers.read_settings(plan)
    record = settings.last_push or plan_environment.LastPush()
    hidden = {
        name: (layer, section, value)
        for layer in layers.list_environments(plan)
        if rules.is_plain(plan) or layer.file in record.flags.get(ENVIRONMENTS, ())
        for section in layers.VALUE_SECTIONS
        for name, value in layer.section(section).items()
        if value is not None and name not in request.parameters
    }
    own = (f"{PLAN_ENVIRONMENT}: {VALUES}", f"{PLAN_ENVIRONMENT}: derived_parameters")
    for name, (layer, section, value) in hidden.items():
        if name in sent and sent[name].source in own and _is_hidden(None, value, *[sent[name].value] * 2):
            yield layer.problem(plan, (section, name), "has no effect: the plan's own value hides it")
    for name in () if request.mode == "edit" else record.overridden:
        yield Problem("the pushed value has no effect: the one that was set on the plan hides it", field=name)


def _read_values_without(plan: Plan, staying: set[Name]) -> dict[str, Any]:
    """The values that the pushed files and flags alone would give."""
    settings = plan_environment.load(plan)
    entries = {name: value for name, value in read_entries(settings).items() if name not in staying}
    document = plan_environment.read_document(plan) | {
        section: {name: value for (part, name), value in entries.items() if part == section}
        for section in (VALUES, "derived_parameters")
    }
    document[ENVIRONMENTS] = [entry for (part, _), entry in entries.items() if part == ENVIRONMENTS]
    document[VALUES] |= settings.last_push.overridden if settings.last_push else {}
    return layers.read_values(plan.changed({PLAN_ENVIRONMENT: yaml_io.dump(document)}))


def _is_hidden(old: Any, new: Any, sent_before: Any, sent: Any) -> bool:
    """Whether the files change something, and what Heat gets does not follow. Maps may merge."""
    if isinstance(new, dict) and isinstance(sent, dict):
        old, sent_before = (value if isinstance(value, dict) else {} for value in (old, sent_before))
        return any(
            _is_hidden(*(part.get(key) for part in (old, new, sent_before, sent))) for key in {*old, *new}
        )
    return not are_same(old, new) and not are_same(new, sent) and are_same(sent_before, sent)


def _describe(name: str, source: str, is_flag: bool) -> Problem:
    if source.startswith(f"{PLAN_ENVIRONMENT}: ") and "[" not in source:
        cause, to_take = "a value that was set on the plan hides it", "unset that one first"
    else:
        cause, to_take = f"{source}, which was enabled on the plan, hides it", "disable that first"
    to_keep = (
        "leave this name out of --set"
        if is_flag
        else "add --keep-settings (a workflow repeats it in parameters)"
    )
    return Problem(f"{cause}. To deploy the new value, {to_take}. To keep the plan's, {to_keep}", field=name)
