"""Keys and files that were meant to be ours, and that would do nothing as they are written."""

import re
from collections.abc import Iterable, Iterator

from overcloud_pack.errors import InvalidInput, Problem, find_nearest
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment, rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import NETWORK_DATA, PLAN_ENVIRONMENT, ROLES_DATA, Plan
from tripleo_actions.plan.secrets import precedence
from tripleo_actions.plan.templates.parsing import read_document

_KEYS = (
    *plan_environment.PlanEnvironment.model_fields,
    *("policy", "inputs", "taken_from", "missing_secrets", "composition_format"),
)
_TRIPLEOS_KEYS = ("version", "name", "description", "workflow_parameters", "playbook_parameters")
_STEPS_FILE = "configuration-steps.yaml"
_MISPLACED = {
    **dict.fromkeys(("protect", "approval"), "belongs under 'policy'"),
    **dict.fromkeys(("parameters", "values"), "is not a key here (did you mean 'parameter_defaults'?)"),
    "secrets": "is not a key here (did you mean 'generated_secrets' or 'passwords'?)",
    "policies": "is not a key here (did you mean 'policy'?)",
    "steps": f"belongs in {_STEPS_FILE}",
    **dict.fromkeys(
        ("parameter_merge_strategies", "encrypted_param_names", "event_sinks"), "belongs in an environment"
    ),
}
_FILES = (PLAN_ENVIRONMENT, _STEPS_FILE, ".planignore")
_SUFFIX = re.compile(r"(\.(ya?ml|txt))+$")


def find_faults(plan: Plan) -> list[Problem]:
    return [*_list_misspelt_keys(plan), *_list_misspelt_files(plan)]


def refuse(plan: Plan, tolerated: Iterable[Problem] = ()) -> None:
    known = {(problem.file, problem.field) for problem in tolerated}
    if new := [problem for problem in find_faults(plan) if (problem.file, problem.field) not in known]:
        raise InvalidPlan("The plan is not valid", new)


def refuse_parameters(plan: Plan, names: Iterable[str]) -> None:
    """A name that no template declares may be for a step, unless it is near a declared one."""
    declared = layers.read_declared_types(plan, layers.list_layers(plan))
    near = {name: find_nearest_parameter(name, declared) for name in names if name not in declared}
    if problems := [
        Problem(f"no template declares it (did you mean {meant!r}?)", field=name)
        for name, meant in near.items()
        if meant and name not in precedence.get_generated_passwords(plan)
    ]:
        raise InvalidInput(
            "A name looks misspelt. If it is meant, turn validation off (--no-validate)", problems
        )


def find_nearest_parameter(name: str, known: Iterable[str]) -> str | None:
    return find_nearest(name, known, 0.88)


def _list_misspelt_keys(plan: Plan) -> Iterator[Problem]:
    if plan_environment.load_if_valid(plan) is None:
        return
    verdicts = {key: f"is not a key here (did you mean {key!r}?)" for key in _KEYS} | _MISPLACED
    for key in plan_environment.read_document(plan):
        # By convention, a key that starts so only holds a YAML anchor.
        if key in (*_KEYS, *_TRIPLEOS_KEYS) or str(key).startswith(("_", ".", "x-")):
            continue
        if meant := find_nearest(str(key), verdicts, 0.8):
            yield read_document(plan, PLAN_ENVIRONMENT).problem((key,), verdicts[meant])


def _list_misspelt_files(plan: Plan) -> Iterator[Problem]:
    settings = plan_environment.load_if_valid(plan)
    names = list(_FILES)
    if any(path.endswith(".j2.yaml") for path in plan) or not rules.is_plain(plan):
        names += [name for name in (ROLES_DATA, NETWORK_DATA) if name not in plan]
    stems = {_SUFFIX.sub("", name): name for name in names}
    used = {settings.template, *settings.paths} if settings else set()
    for path in sorted(path for path in plan if "/" not in path and path not in (*names, *used)):
        stem = _SUFFIX.sub("", path.strip().lower())
        meant = stems.get(find_nearest(stem, stems, 0.88) or "")
        # Every plan has a plan environment, if only the one that it was given.
        if not meant or (meant in plan and meant != PLAN_ENVIRONMENT):
            continue
        # A longer name is that of a variant, as in roles_data_ha.yaml.
        if abs(len(stem) - len(_SUFFIX.sub("", meant))) < 2 and not stem[-1].isdigit():
            yield Problem(f"is not read (did you mean {meant!r}?). Rename it, or leave it out", path)
