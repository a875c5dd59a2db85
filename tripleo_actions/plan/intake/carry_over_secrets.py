"""How a plan's secrets survive a change. Every change passes through `carry_over_secrets`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from enum import Flag, auto
from typing import Any

from overcloud_pack.decoding import decode_losslessly, decode_text, encode_like
from overcloud_pack.errors import PackError, Problem, join_names
from overcloud_pack.values import are_same
from overcloud_pack.yaml_io.yaml_edit import rewrite
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import plan_environment, render
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.raw_values import read_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake import carry_over_policy
from tripleo_actions.plan.intake.carry_over_settings import VALUE_SECTIONS
from tripleo_actions.plan.intake.todays_secrets import Renewal, find_counterpart
from tripleo_actions.plan.secrets import missing_secrets, precedence
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.missing_secrets import PLACEHOLDER, collect_values_in
from tripleo_actions.plan.secrets.scrubbing import MASK
from tripleo_actions.plan.secrets.stripping import Stripping
from tripleo_actions.plan.templates.parsing import parse_file

# A composed plan keeps its values there, and nowhere else.
_COMPOSED_VALUES = "environment.yaml"


class Arrival(Flag):
    """What is known of a change's files. Whatever they are, the stored passwords stay."""

    FILES = 0
    EXACT = auto()
    """They replace all else, but an environment's secret does not leave the plan with them."""
    STRIPPED = auto()
    """They were pulled without secrets."""
    UP_TO_DATE = auto()
    """They were pulled from this very revision, so a password that differs was edited."""
    PROMOTED = auto()
    OLDER = auto()
    """They are an earlier revision's, or a backup's."""
    WITH_SECRETS = auto()
    """Older files bring their own secrets back."""


def carry_over_secrets(
    arrived: Plan, current: Plan, last_checked: Plan | None, arrival: Arrival, history: Iterable[Plan]
) -> tuple[Plan, list[Problem]]:
    """`current` may have direct edits, which `last_checked` has not. Returns warnings too."""
    today = _undo_damage(current, last_checked)
    settings = plan_environment.load_if_valid(arrived)
    if today is None or settings is None:
        return arrived, []
    # A direct edit may have broken the environment that holds a secret.
    readable = (plan for plan in (today, last_checked) if plan and layers.is_readable(plan))
    in_file = _COMPOSED_VALUES if "composition_format" in plan_environment.read_document(arrived) else None
    if Arrival.OLDER in arrival:
        earlier = None if Arrival.WITH_SECRETS in arrival else next(readable, None)
        if earlier and layers.is_readable(rendered := render.generate(arrived)):
            return Renewal(rendered, earlier).renewed(in_file), []
        stored = plan_environment.load(today).passwords
        kept = stored | settings.passwords if Arrival.WITH_SECRETS in arrival else settings.passwords | stored
        return plan_environment.update(arrived, passwords=kept), []
    plan, warnings = _keep_stored_passwords(arrived, current, today, arrival, history)
    lacking = {*missing_secrets.read_list(plan)} - {*missing_secrets.read_list(today)}
    is_stripped = Arrival.STRIPPED in arrival or bool(lacking)
    if not (is_stripped or arrival & (Arrival.EXACT | Arrival.PROMOTED)) or not (
        earlier := next(readable, None)
    ):
        return plan, warnings
    if Arrival.PROMOTED in arrival:
        return keep_own(plan, earlier), warnings
    whole = put_back_stripped(plan, earlier) if is_stripped else plan
    if Arrival.EXACT in arrival:
        whole = keep_dropped(whole, earlier, in_place=bool(in_file))
        warnings += warn_of_kept(whole, plan)
    return whole, warnings


def put_back_dropped_passwords(plan: Plan, earlier: Plan, *, maybe_cut: bool = False) -> Plan:
    """In a file that may have been cut short, a password that is only the start of the earlier one is too."""
    before, now = plan_environment.load(earlier).passwords, plan_environment.load(plan).passwords
    content = plan[PLAN_ENVIRONMENT]
    if maybe_cut or not content.endswith(b"\n") or earlier[PLAN_ENVIRONMENT].startswith(content):
        now = {name: value for name, value in now.items() if not _is_start_of(value, before.get(name))}
    return plan_environment.update(plan, passwords=before | now)


def _undo_damage(current: Plan, last_checked: Plan | None) -> Plan | None:
    """The plan as it stands, with the passwords that a direct edit dropped."""
    checked = last_checked if last_checked and plan_environment.load_if_valid(last_checked) else None
    if plan_environment.load_if_valid(current) is None:
        return checked
    if checked is None or checked.digest(PLAN_ENVIRONMENT) == current.digest(PLAN_ENVIRONMENT):
        return current
    # The passwords come first, since a file that is written anew no longer shows that it was cut short.
    return carry_over_policy.restore_after_direct_edit(put_back_dropped_passwords(current, checked), checked)


def _keep_stored_passwords(
    plan: Plan, current: Plan, today: Plan, arrival: Arrival, history: Iterable[Plan]
) -> tuple[Plan, list[Problem]]:
    if plan.digest(PLAN_ENVIRONMENT) == today.digest(PLAN_ENVIRONMENT):
        return plan, []
    sent, stored = plan_environment.load(plan).passwords, plan_environment.load(today).passwords
    as_found = settings.passwords if (settings := plan_environment.load_if_valid(current)) else {}
    other = {
        name: value
        for name, value in sent.items()
        if name in stored and value not in layers.EMPTY and MASK not in str(value)
        if not (are_same(value, stored[name]) or are_same(value, as_found.get(name)))
    }
    edited = other.keys() - _find_stored_before(other, history)
    if refused := other.keys() - edited if Arrival.UP_TO_DATE in arrival else edited:
        fault = "is not the stored one. Change it with set_secrets, or take it out of this file"
        problems = [Problem(fault, PLAN_ENVIRONMENT, field=f"passwords.{name}") for name in sorted(refused)]
        raise InvalidPlan("These files would not change the plan's passwords", problems)
    plan = precedence.copy_choices_of(
        plan_environment.update(plan, passwords=sent | stored), today, unless_own=True
    )
    if edited:
        values = {name: sent[name] for name in edited}
        return precedence.mark_chosen(precedence.put_in_force(plan, values), edited), []
    stale = Problem(f"these are out of date, and the stored ones stay: {join_names(other)}", PLAN_ENVIRONMENT)
    return plan, [stale] if other else []


def _find_stored_before(values: dict[str, Any], history: Iterable[Plan]) -> set[str]:
    """A file that is pushed again after a rotation asks for no change."""
    found: set[str] = set()
    for plan in history if values else ():
        if settings := plan_environment.load_if_valid(plan):
            found |= {name for name, value in values.items() if are_same(value, settings.passwords.get(name))}
        if len(found) == len(values):
            break
    return found


def _is_start_of(value: Any, whole: Any) -> bool:
    if isinstance(value, dict) and isinstance(whole, dict):
        return all(_is_start_of(part, whole.get(key)) for key, part in value.items())
    return value is None or (whole is not None and str(whole).startswith(str(value).rstrip()))


def put_back_stripped(arrived: Plan, earlier: Plan) -> Plan:
    """The files were pulled without secrets, so each secret goes back where it was."""
    stripping = Stripping(earlier)
    secrets, plan = stripping.secrets, render.generate(_undo_placeholders(arrived, earlier, stripping))
    typed = _find_typed_secrets(plan, earlier, secrets)
    enabled = plan_environment.load(plan).paths
    files = {
        path: _put_secrets_into_file(plan, path, old, secrets, {*typed} if path in enabled else set())
        for path, old in stripping.environments.items()
        if path in plan.keys() - plan.rendering.outputs and plan.digest(path) != earlier.digest(path)
    }
    plan = _put_back_own_secrets(plan.changed(files), earlier, secrets)
    _require_in_force(plan, typed)
    entries = missing_secrets.read_list(plan)
    return missing_secrets.write_list(
        plan, [entry for entry in entries if entry.is_lacked_by(plan) and entry.is_lacked_by(earlier)]
    )


def as_if_unstripped(sent: plan_environment.PlanEnvironment, plan: Plan) -> plan_environment.PlanEnvironment:
    """The pushed settings with the secrets that `plan` got back, since nobody took those out on purpose."""
    whole, secrets = plan_environment.load(plan), Secrets(plan)
    update: dict[str, Any] = {
        part: {
            name: value
            for name, value in getattr(whole, part).items()
            if name in getattr(sent, part) or not secrets.stripped({name: value})
        }
        for part in VALUE_SECTIONS
    }
    entries = [entry for entry in whole.environments if entry.path in (None, *sent.paths)]
    return sent.model_copy(update={**update, "environments": entries})


def keep_dropped(arrived: Plan, earlier: Plan, in_place: bool) -> Plan:
    """Put back each secret value that `earlier` deploys and the files lack.

    A value that left an environment goes under `passwords`, so that nobody's file is rewritten. One inside a
    map or a list cannot, and goes back into its file, as all do with `in_place`.
    """
    plan = render.generate(arrived)
    secrets, old, new = Secrets(earlier, plan), plan_environment.load(earlier), plan_environment.load(plan)
    plan = _put_back_own_secrets(plan, earlier, secrets)
    given = {name for layer in layers.list_environments(plan) for name in collect_values_in(dict(layer.data))}
    sources = {layer.source for layer in layers.list_environments(earlier)}
    moved = {
        name: setting.value
        for name, setting in layers.read_settings(earlier).items()
        if name not in given and setting.source in sources
        if not (in_place or secrets.stripped({name: setting.value}))
    }
    files = {
        path: _put_secrets_into_file(plan, path, parse_file(earlier, path) or {}, secrets, {*given, *moved})
        for path in {*new.paths} & {*old.paths} - plan.rendering.outputs
        if plan.digest(path) != earlier.digest(path)
    }
    plan = plan_environment.update(plan.changed(files), passwords=new.passwords | moved)
    # If one comes back to an environment, that value is wanted.
    return precedence.mark_environment_wins(plan, moved.keys() - old.passwords.keys())


def keep_own(arrived: Plan, earlier: Plan) -> Plan:
    """The files are another plan's. In the environments that this one uses, its own secrets count."""
    secrets = Secrets(earlier, arrived)
    return arrived.changed(
        {
            path: _put_secrets_into_file(
                arrived, path, parse_file(earlier, path) or {}, secrets, set(), replacing=True
            )
            for path in plan_environment.load(earlier).paths
            if path in arrived.keys() - arrived.rendering.outputs
            and arrived.digest(path) != earlier.digest(path)
        }
    )


def warn_of_kept(plan: Plan, arrived: Plan) -> Iterator[Problem]:
    """Say which secrets stayed where that could surprise. `arrived` is `plan` before they were put back."""
    now, sent = plan_environment.load(plan), plan_environment.load(arrived)
    if moved := [
        name for name, value in now.passwords.items() if not are_same(value, sent.passwords.get(name))
    ]:
        message = f"no environment sets these secrets any more, so they stay here: {join_names(moved)}"
        yield Problem(message, PLAN_ENVIRONMENT, field="passwords")
    kept = {name: value for part in VALUE_SECTIONS for name, value in getattr(now, part).items()}
    for layer in layers.list_environments(plan):
        for name, value in collect_values_in(dict(layer.data)).items():
            if name in kept.keys() - {*sent.parameter_defaults, *sent.derived_parameters} and not are_same(
                value, kept[name]
            ):
                message = "the plan's own secret stays, and hides this value. Unset it to use this one"
                yield Problem(message, layer.file, field=name)


def _restore_value(new: Any, old: Any, secrets: Secrets, replacing: bool = False) -> Any:
    """`new`, with the secrets of `old` where it has none. With `replacing`, also where it has others."""
    if isinstance(old, dict | list) and are_same(new, secrets.stripped(old)):
        return old
    if isinstance(new, list) and isinstance(old, list):
        items = [
            _restore_value(item, find_counterpart(item, old, secrets), secrets, replacing) for item in new
        ]
        if len(secrets.stripped(new)) == len(new):
            for index, item in enumerate(old):
                items[index:index] = [] if secrets.stripped([item]) else [item]
        return items
    if not (isinstance(new, dict) and isinstance(old, dict)):
        return new
    plain = secrets.stripped(old)
    result = {key: _restore_value(value, old.get(key), secrets, replacing) for key, value in new.items()}
    return result | {
        key: value for key, value in old.items() if key not in plain and (replacing or key not in new)
    }


def _put_secrets_into_file(
    plan: Plan, path: str, old: dict[str, Any], secrets: Secrets, settled: set[str], replacing: bool = False
) -> bytes:
    """An environment with the secrets of its earlier self. `settled` names have their value elsewhere."""
    try:
        new = parse_file(plan, path) or {}
    except PackError:
        return plan[path]
    if not isinstance(new, dict):
        return plan[path]
    result = dict(new)
    for section in ("passwords", *layers.VALUE_SECTIONS):
        own, had = new.get(section) or {}, old.get(section) or {}
        if not (isinstance(own, dict) and isinstance(had, dict)):
            continue
        had = {name: value for name, value in had.items() if name in own or name not in settled}
        if values := had | own if section == "passwords" else _restore_value(own, had, secrets, replacing):
            result[section] = values
    return plan[path] if are_same(result, new) else rewrite(plan[path], result, path)


def _put_back_own_secrets(plan: Plan, earlier: Plan, secrets: Secrets) -> Plan:
    """Those in plan-environment.yaml."""
    new, old = plan_environment.load(plan), plan_environment.load(earlier)
    sections = {
        part: _restore_value(getattr(new, part), getattr(old, part), secrets) for part in VALUE_SECTIONS
    }
    if not are_same(entries := _restore_value(new.entries, old.entries, secrets), new.entries):
        sections["environments"] = entries
    return plan_environment.update(plan, **sections)


def _find_typed_secrets(plan: Plan, earlier: Plan, secrets: Secrets) -> dict[str, str]:
    """The names to which an enabled environment gives a secret that it did not have, with that file."""
    return {
        name: path
        for path in plan_environment.load(plan).paths
        for name, value in collect_values_in(read_environment(plan, path) or {}).items()
        if value not in layers.EMPTY and not secrets.stripped({name: value})
        if not are_same(value, collect_values_in(read_environment(earlier, path) or {}).get(name))
    }


def _require_in_force(plan: Plan, typed: dict[str, str]) -> None:
    """Whoever wrote a secret into one environment could not see that a later one has another."""
    paths = plan_environment.load(plan).paths
    problems = [
        Problem(f"the secret in {later} would hide it. Write it there, or use set_secrets", path, field=name)
        for name, path in typed.items()
        for later in paths[paths.index(path) + 1 :]
        if name in collect_values_in(read_environment(plan, later) or {})
    ]
    if problems:
        raise InvalidPlan("Some secrets would not take effect", problems)


def _undo_placeholders(plan: Plan, earlier: Plan, stripping: Stripping) -> Plan:
    """A file that was not edited is the stored one. In an edited one, lines are matched."""
    changed = [path for path in plan if plan.digest(path) != earlier.digest(path)]
    files = {}
    with suppress(PackError):
        pulled, unmarked = stripping.with_placeholders, stripping.without_keys
        for path in changed:
            if path != PLAN_ENVIRONMENT and plan.digest(path) == pulled.digest(path):
                files[path] = earlier[path]
            elif pulled.digest(path) != unmarked.digest(path):
                files[path] = _put_back_lines(plan[path], pulled[path], unmarked[path])
    restored = plan.changed(files)
    if lost := [
        path for path in changed if _count_placeholders(restored, path) > _count_placeholders(earlier, path)
    ]:
        fault = (
            f"has {PLACEHOLDER} where the plan has no secret for it. Write the secret there, or undo the edit"
        )
        raise InvalidPlan("The secrets cannot be put back", [Problem(fault, path) for path in lost])
    return restored


def _count_placeholders(plan: Plan, path: str) -> int:
    return decode_text(plan.get(path, b""), "replace").count(PLACEHOLDER)


def _put_back_lines(edited: bytes, pulled: bytes, stored: bytes) -> bytes:
    """`pulled` and `stored` have as many lines. An edited part gets its secret if it can only mean one."""
    new, old, whole = (decode_losslessly(content).split("\n") for content in (edited, pulled, stored))
    bare = [[line.rstrip("\r") for line in lines] for lines in (old, new)]
    for kind, start, end, at, until in SequenceMatcher(None, bare[0], bare[1], autojunk=False).get_opcodes():
        before = [index for index in range(start, end) if PLACEHOLDER in old[index]]
        after = [index for index in range(at, until) if PLACEHOLDER in new[index]]
        if kind == "equal":
            for source, target in zip(before, after, strict=True):
                new[target] = whole[source].rstrip("\r") + "\r" * new[target].endswith("\r")
        elif "".join(old[start:end]).count(PLACEHOLDER) == 1 == "".join(new[at:until]).count(PLACEHOLDER):
            head, _, tail = old[before[0]].partition(PLACEHOLDER)
            secret = whole[before[0]].removeprefix(head).removesuffix(tail)
            new[after[0]] = new[after[0]].replace(PLACEHOLDER, secret)
    return encode_like("\n".join(new), edited)
