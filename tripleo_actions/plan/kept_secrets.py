"""Secrets stay in a plan when the files that arrive lack them."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from overcloud_pack.decoding import decode_losslessly, decode_text, encode_like
from overcloud_pack.errors import PackError, Problem, named
from overcloud_pack.values import same
from tripleo_actions.errors import InvalidPlan
from tripleo_actions.plan import environment, layers, missing_secrets, own_passwords, render
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.given import environment_in
from tripleo_actions.plan.keeping import VALUE_SECTIONS
from tripleo_actions.plan.missing_secrets import PLACEHOLDER, values_in
from tripleo_actions.plan.parsed import parsed
from tripleo_actions.plan.secrets import Secrets
from tripleo_actions.plan.stripping import Stripping
from tripleo_actions.plan.yaml_edit import rewrite


def put_back_stripped(arrived: Plan, earlier: Plan) -> Plan:
    """The files were pulled without secrets, so each secret goes back where it was."""
    stripping = Stripping(earlier)
    secrets, plan = stripping.secrets, render.generate(_undo_placeholders(arrived, earlier, stripping))
    typed = _typed_secrets(plan, earlier, secrets)
    enabled = environment.load(plan).paths
    files = {
        path: _with_secrets(plan, path, old, secrets, {*typed} if path in enabled else set())
        for path, old in stripping.environments.items()
        if path in plan.keys() - plan.rendering.outputs and plan.digest(path) != earlier.digest(path)
    }
    plan = _with_own_secrets(plan.changed(files), earlier, secrets)
    _require_in_force(plan, typed)
    entries = missing_secrets.listed(plan)
    return missing_secrets.with_list(
        plan, [entry for entry in entries if entry.is_lacked_by(plan) and entry.is_lacked_by(earlier)]
    )


def as_if_unstripped(sent: environment.PlanEnvironment, plan: Plan) -> environment.PlanEnvironment:
    """The pushed settings with the secrets that `plan` got back, since nobody took those out on purpose."""
    whole, secrets = environment.load(plan), Secrets(plan)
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
    secrets, old, new = Secrets(earlier, plan), environment.load(earlier), environment.load(plan)
    plan = _with_own_secrets(plan, earlier, secrets)
    given = {name for layer in layers.environments(plan) for name in values_in(dict(layer.data))}
    sources = {layer.source for layer in layers.environments(earlier)}
    moved = {
        name: setting.value
        for name, setting in layers.settings(earlier).items()
        if name not in given and setting.source in sources
        if not (in_place or secrets.stripped({name: setting.value}))
    }
    files = {
        path: _with_secrets(plan, path, parsed(earlier, path) or {}, secrets, {*given, *moved})
        for path in {*new.paths} & {*old.paths} - plan.rendering.outputs
        if plan.digest(path) != earlier.digest(path)
    }
    plan = environment.updated(plan.changed(files), passwords=new.passwords | moved)
    # If one comes back to an environment, that value is wanted.
    return own_passwords.preferring(plan, moved.keys() - old.passwords.keys())


def keep_own(arrived: Plan, earlier: Plan) -> Plan:
    """The files are another plan's. In the environments that this one uses, its own secrets count."""
    secrets = Secrets(earlier, arrived)
    return arrived.changed(
        {
            path: _with_secrets(arrived, path, parsed(earlier, path) or {}, secrets, set(), replacing=True)
            for path in environment.load(earlier).paths
            if path in arrived.keys() - arrived.rendering.outputs
            and arrived.digest(path) != earlier.digest(path)
        }
    )


def warnings(plan: Plan, arrived: Plan) -> Iterator[Problem]:
    """Say which secrets stayed where that could surprise. `arrived` is `plan` before they were put back."""
    now, sent = environment.load(plan), environment.load(arrived)
    if moved := [name for name, value in now.passwords.items() if not same(value, sent.passwords.get(name))]:
        message = f"no environment sets these secrets any more, so they stay here: {named(moved)}"
        yield Problem(message, PLAN_ENVIRONMENT, field="passwords")
    kept = {name: value for part in VALUE_SECTIONS for name, value in getattr(now, part).items()}
    for layer in layers.environments(plan):
        for name, value in values_in(dict(layer.data)).items():
            if name in kept.keys() - {*sent.parameter_defaults, *sent.derived_parameters} and not same(
                value, kept[name]
            ):
                message = "the plan's own secret stays, and hides this value. Unset it to use this one"
                yield Problem(message, layer.file, field=name)


def counterpart(item: Any, old: list[Any], secrets: Secrets) -> Any:
    """An item's other self: the one that is equal but for secrets, or else the one of its name."""
    if not isinstance(item, dict):
        return None
    maps, plain = [entry for entry in old if isinstance(entry, dict)], secrets.stripped(item)
    equal = (entry for entry in maps if same(secrets.stripped(entry), plain))
    namesakes = (entry for entry in maps if "name" in item and entry.get("name") == item["name"])
    return next(equal, None) or next(namesakes, None)


def _restored(new: Any, old: Any, secrets: Secrets, replacing: bool = False) -> Any:
    """`new`, with the secrets of `old` where it has none. With `replacing`, also where it has others."""
    if isinstance(old, dict | list) and same(new, secrets.stripped(old)):
        return old
    if isinstance(new, list) and isinstance(old, list):
        items = [_restored(item, counterpart(item, old, secrets), secrets, replacing) for item in new]
        if len(secrets.stripped(new)) == len(new):
            for index, item in enumerate(old):
                items[index:index] = [] if secrets.stripped([item]) else [item]
        return items
    if not (isinstance(new, dict) and isinstance(old, dict)):
        return new
    plain = secrets.stripped(old)
    result = {key: _restored(value, old.get(key), secrets, replacing) for key, value in new.items()}
    return result | {
        key: value for key, value in old.items() if key not in plain and (replacing or key not in new)
    }


def _with_secrets(
    plan: Plan, path: str, old: dict[str, Any], secrets: Secrets, settled: set[str], replacing: bool = False
) -> bytes:
    """An environment with the secrets of its earlier self. `settled` names have their value elsewhere."""
    try:
        new = parsed(plan, path) or {}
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
        if values := had | own if section == "passwords" else _restored(own, had, secrets, replacing):
            result[section] = values
    return plan[path] if same(result, new) else rewrite(plan[path], result, path)


def _with_own_secrets(plan: Plan, earlier: Plan, secrets: Secrets) -> Plan:
    """Those in plan-environment.yaml."""
    new, old = environment.load(plan), environment.load(earlier)
    sections = {part: _restored(getattr(new, part), getattr(old, part), secrets) for part in VALUE_SECTIONS}
    if not same(entries := _restored(new.entries, old.entries, secrets), new.entries):
        sections["environments"] = entries
    return environment.updated(plan, **sections)


def _typed_secrets(plan: Plan, earlier: Plan, secrets: Secrets) -> dict[str, str]:
    """The names to which an enabled environment gives a secret that it did not have, with that file."""
    return {
        name: path
        for path in environment.load(plan).paths
        for name, value in values_in(environment_in(plan, path) or {}).items()
        if value not in layers.EMPTY and not secrets.stripped({name: value})
        if not same(value, values_in(environment_in(earlier, path) or {}).get(name))
    }


def _require_in_force(plan: Plan, typed: dict[str, str]) -> None:
    """Whoever wrote a secret into one environment could not see that a later one has another."""
    paths = environment.load(plan).paths
    problems = [
        Problem(f"the secret in {later} would hide it. Write it there, or use set_secrets", path, field=name)
        for name, path in typed.items()
        for later in paths[paths.index(path) + 1 :]
        if name in values_in(environment_in(plan, later) or {})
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
                files[path] = _with_lines_of(plan[path], pulled[path], unmarked[path])
    restored = plan.changed(files)
    if lost := [path for path in changed if _placeholders(restored, path) > _placeholders(earlier, path)]:
        fault = (
            f"has {PLACEHOLDER} where the plan has no secret for it. Write the secret there, or undo the edit"
        )
        raise InvalidPlan("The secrets cannot be put back", [Problem(fault, path) for path in lost])
    return restored


def _placeholders(plan: Plan, path: str) -> int:
    return decode_text(plan.get(path, b""), "replace").count(PLACEHOLDER)


def _with_lines_of(edited: bytes, pulled: bytes, stored: bytes) -> bytes:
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
