"""Keeps a plan's generated files up to date, and skips the work when they are."""

import hashlib
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from cachetools import LRUCache

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, LimitExceeded
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Blob, Plan, Rendering
from tripleo_actions.plan.render import runner, targets, variables
from tripleo_actions.plan.render.variables import Entry
from tripleo_actions.plan.topology import networks as network_data
from tripleo_actions.plan.topology import roles as role_data

# Raise this when equal inputs come to give other outputs: every plan is then generated again.
_RULES_VERSION = 1
_SETTINGS = (ROLES_DATA, NETWORK_DATA, targets.EXCLUDES)
_CACHE_BYTES = 64 * 2**20
_CACHE_BYTES_PER_ENTRY = 1024


@dataclass(frozen=True)
class _Result:
    outputs: Mapping[str, Blob]
    includes: Mapping[str, str | None]
    """The digest of each path that an include looked up, or None where it found nothing."""

    def weight(self) -> int:
        entries = 1 + len(self.outputs) + len(self.includes)
        return entries * _CACHE_BYTES_PER_ENTRY + sum(blob.size for blob in self.outputs.values())


_results: LRUCache[str, _Result] = LRUCache(_CACHE_BYTES, getsizeof=_Result.weight)
_results_lock = threading.Lock()


def generate(plan: Plan) -> Plan:
    """Return the plan with its generated files up to date: the same object, if they were."""
    if ROLES_DATA not in plan:
        return _select_own_files(plan) if plan.rendering.outputs else plan
    if plan.rendering.fingerprint == _compute_fingerprint(plan, plan.rendering):
        return plan
    return _generate_files(plan, role_data.load(plan), network_data.load(plan), origin="")


def generate_with(plan: Plan, roles: Sequence[Entry], networks: Sequence[Entry]) -> Plan:
    """Generate from these lists. The meta files stay as they are."""
    if ROLES_DATA not in plan and not roles:
        return generate(plan)
    return _generate_files(plan, roles, networks, origin=_hash(roles, networks))


def _generate_files(plan: Plan, roles: Sequence[Entry], networks: Sequence[Entry], origin: str) -> Plan:
    own = _select_own_files(plan)
    result = _find_cached_result(own, roles, networks)
    rendering = Rendering(frozenset(result.outputs), frozenset([*_SETTINGS, *result.includes]))
    # An unchanged output keeps its blob, which the store knows.
    outputs = {
        path: plan.blobs[path] if plan.digest(path) == blob.digest else blob
        for path, blob in result.outputs.items()
    }
    plan = replace(own, blobs={**own.blobs, **outputs})
    return replace(
        plan, rendering=replace(rendering, fingerprint=_compute_fingerprint(plan, rendering, origin))
    )


def _select_own_files(plan: Plan) -> Plan:
    """Drop the earlier outputs. One that the user has replaced is theirs, unless it is generated again."""
    marks = set(plan.rendering.fingerprint.split())
    generated = [path for path in plan.rendering.outputs if not marks or _mark(plan, path) in marks]
    return replace(plan.changed(dict.fromkeys(generated)), rendering=Rendering())


def _compute_fingerprint(plan: Plan, rendering: Rendering, origin: str = "") -> str:
    """One hash of all inputs, then a short mark for each output."""
    inputs = _hash(
        _RULES_VERSION, origin, _compute_digests(plan, [*targets.list_sources(plan), *rendering.reads])
    )
    return " ".join([inputs, *(_mark(plan, path) for path in sorted(rendering.outputs))])


def _mark(plan: Plan, path: str) -> str:
    return _hash(path, plan.digest(path))[:12]


def _compute_digests(plan: Plan, paths: Iterable[str]) -> dict[str, str | None]:
    return {path: plan.digest(path) for path in sorted(paths)}


def _hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def _find_cached_result(plan: Plan, roles: Sequence[Entry], networks: Sequence[Entry]) -> _Result:
    key = _hash(roles, networks, _compute_digests(plan, [*targets.list_sources(plan), targets.EXCLUDES]))
    with _results_lock:
        result = _results.get(key)
    if result is None or result.includes != _compute_digests(plan, result.includes):
        result = _find_valid_result(plan, roles, networks)
        if result.weight() <= _CACHE_BYTES:
            with _results_lock:
                _results[key] = result
    return result


def _find_valid_result(plan: Plan, roles: Sequence[Entry], networks: Sequence[Entry]) -> _Result:
    """TripleO gives a disabled network no name_lower. Give it one only where YAML would break without."""
    result = _render_result(plan, roles, networks)
    if all(network.get("name_lower") for network in networks if not variables.is_enabled(network)):
        return result
    named = _render_result(plan, roles, [variables.add_name_lower(network) for network in networks])
    differing = (path for path, blob in result.outputs.items() if blob != named.outputs[path])
    mended = any(not _is_yaml(result.outputs[path]) and _is_yaml(named.outputs[path]) for path in differing)
    return _Result((named if mended else result).outputs, {**result.includes, **named.includes})


def _is_yaml(blob: Blob) -> bool:
    try:
        yaml_io.parse(blob.read(), "", unique_keys=False)
    except (InvalidFile, LimitExceeded):
        return False
    return True


def _render_result(plan: Plan, roles: Sequence[Entry], networks: Sequence[Entry]) -> _Result:
    wanted = targets.list_targets(plan, variables.prepare(plan, roles, networks))
    rendered = runner.render(plan, wanted, len(roles) * len(networks))
    outputs = {path: Blob.of(content) for path, content in rendered.outputs.items()}
    return _Result(outputs, _compute_digests(plan, rendered.includes))
