"""Check a plan's roles, networks and capabilities map, and report every problem at once."""

from collections.abc import Iterator
from typing import Any

from overcloud_pack.errors import Problem, suggest_name
from tripleo_actions.errors import InvalidPlan, TemplateError
from tripleo_actions.plan.environments import capabilities_map
from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Files
from tripleo_actions.plan.meta import shapes
from tripleo_actions.plan.meta.reading import Reading
from tripleo_actions.plan.meta.shapes import Findings, Location
from tripleo_actions.plan.topology.network_rules import NETWORKS, list_subnet_names
from tripleo_actions.plan.topology.role_rules import PRIMARY, ROLES

_Judged = tuple[Problem, bool]
"""A fault that working plans have, and whether the plan had it before the edit."""


def check(
    files: Files,
    *,
    before: Files | None = None,
    strict: bool = False,
    roles_path: str = ROLES_DATA,
    networks_path: str = NETWORK_DATA,
) -> list[Problem]:
    """Return the warnings, or raise InvalidPlan with all the errors.

    Working plans have some faults, such as a role that names an unknown network. Those are errors
    only under `strict`, or when they are not in `before`, the plan that an edit started from.
    """
    old = files if before is None else before
    roles, old_roles = ROLES.read(files, roles_path), ROLES.read(old, roles_path)
    networks, old_networks = NETWORKS.read(files, networks_path), NETWORKS.read(old, networks_path)
    capabilities = capabilities_map.read(files)
    found = [reading.findings for reading in (roles, networks, capabilities)]
    errors = [problem for findings in found for problem in findings.errors]
    warnings = [problem for findings in found for problem in findings.warnings]
    for problem, is_old in (
        *_list_tolerated(roles, old_roles),
        *_list_tolerated(networks, old_networks),
        *_list_tolerated(capabilities, capabilities),
        *_list_unknown_networks(roles, networks, old_roles, old_networks),
    ):
        (warnings if is_old and not strict else errors).append(problem)
    if roles_path in files and old_roles.named() and roles.is_named_list() and not roles.named():
        errors.append(Problem(f"no role is left, and one must be tagged {PRIMARY!r}", roles_path))
    return _reach_verdict(errors, [*warnings, *_list_unknown_subnets(roles, networks)])


def explain_template_error(error: TemplateError, files: Files) -> TemplateError:
    """Add the tolerated faults of the roles and networks: one of them may be why rendering failed."""
    roles, networks = ROLES.read(files, ROLES_DATA), NETWORKS.read(files, NETWORK_DATA)
    faults = [*networks.findings.tolerated.values(), *roles.findings.tolerated.values()]
    unknown = [problem for problem, _ in _list_unknown_networks(roles, networks, roles, networks)]
    # Jinja2 quotes the name of an attribute that is missing.
    causes = [fault for fault in faults if f"'{(fault.field or '').rpartition('.')[2]}'" in error.message]
    if not faults + unknown:
        return error
    return TemplateError(
        "Templates cannot be generated", dict.fromkeys([*causes, *error.problems, *faults, *unknown])
    )


def check_roles(files: Files, path: str = ROLES_DATA) -> list[Problem]:
    """Check a roles file alone, without the networks that it names."""
    return _reach_strict_verdict(ROLES.read(files, path).findings)


def check_networks(files: Files, path: str = NETWORK_DATA) -> list[Problem]:
    return _reach_strict_verdict(NETWORKS.read(files, path).findings)


def _reach_strict_verdict(findings: Findings) -> list[Problem]:
    return _reach_verdict([*findings.errors, *findings.tolerated.values()], findings.warnings)


def _reach_verdict(errors: list[Problem], warnings: list[Problem]) -> list[Problem]:
    if errors:
        raise InvalidPlan("The plan is not valid", _sort_in_file_order(errors))
    return _sort_in_file_order(warnings)


def _sort_in_file_order(problems: list[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: (problem.file or "", problem.line or 0))


def _list_tolerated(new: Reading, old: Reading) -> Iterator[_Judged]:
    def by_name(reading: Reading) -> dict[tuple[Any, ...], Problem]:
        # An edit may move an entry, so its index does not identify a fault.
        names = {at[0]: entry["name"] for at, entry in reading.named()}
        faults = reading.findings.tolerated.items()
        return {(names.get(first, first), *rest): problem for (first, *rest), problem in faults}

    had = by_name(old)
    return ((problem, key in had) for key, problem in by_name(new).items())


def _list_unknown_networks(
    roles: Reading, networks: Reading, old_roles: Reading, old_networks: Reading
) -> Iterator[_Judged]:
    if not isinstance(networks.clean, list):
        return
    known, were_known = networks.names(), old_networks.names()
    were_named = {(role, network) for role, network, _, _ in _list_memberships(old_roles)}
    hints: dict[str, str] = {}
    for role, network, at, _ in _list_memberships(roles):
        if network in known:
            continue
        was_named = (role, network) in were_named
        if was_named and network in were_known:
            message = f"network {network!r} cannot be deleted while role {role!r} uses it"
        else:
            if network not in hints:
                hints[network] = suggest_name(network, known)
            message = f"role {role!r} names the unknown network {network!r}{hints[network]}"
        yield roles.findings.document.problem(at, message), was_named and network not in were_known


def _list_unknown_subnets(roles: Reading, networks: Reading) -> Iterator[Problem]:
    subnets = {network["name"]: list_subnet_names(network) for _, network in networks.named()}
    for role, network, at, subnet in _list_memberships(roles):
        if isinstance(subnet, str) and network in subnets and subnet not in subnets[network]:
            message = f"role {role!r} names the subnet {subnet!r}, which network {network!r} does not define"
            hint = suggest_name(subnet, subnets[network])
            yield roles.findings.document.problem((*at, "subnet"), message + hint)


def _list_memberships(roles: Reading) -> Iterator[tuple[str, str, Location, Any]]:
    """Each network that a role names: the role, the network, where, and the subnet."""
    for role_at, role in roles.named():
        networks, at = role.get("networks"), (*role_at, "networks")
        if isinstance(networks, dict):
            for name, settings in networks.items():
                subnet = settings.get("subnet") if isinstance(settings, dict) else None
                yield role["name"], name, (*at, name), subnet
        else:
            for where, name in shapes.list_members(networks, at, str):
                yield role["name"], name, where, None
