"""Read and edit a plan's roles. An edit returns the new content of the roles file."""

from typing import Any

from tripleo_actions.plan.files import NETWORK_DATA, ROLES_DATA, Files
from tripleo_actions.plan.meta.reading import Entry
from tripleo_actions.plan.topology import network_rules
from tripleo_actions.plan.topology.role_rules import PRIMARY, ROLES


def load(files: Files, path: str = ROLES_DATA) -> list[Entry]:
    """A fresh copy of the roles, as a clean file would hold them."""
    return ROLES.load(files, path)


def list_available(files: Files) -> list[Entry]:
    """The roles of `roles/*.yaml`."""
    return ROLES.available(files)


def update(files: Files, roles: list[Entry], replace_all: bool, path: str = ROLES_DATA) -> bytes:
    return ROLES.update(files, roles, replace_all, path)


def delete(files: Files, names: list[str], path: str = ROLES_DATA) -> bytes:
    return ROLES.delete(files, names, path)


def select(files: Files, names: list[str], replace_all: bool, path: str = ROLES_DATA) -> bytes:
    """Take roles by name. `Base:New` is a copy of Base, unless the plan has a role New already."""
    broken = replace_all and not ROLES.read(files, path).is_named_list()
    current = {} if broken else {role["name"]: role for role in load(files, path)}
    choices = list(dict.fromkeys(_split_base_and_name(choice) for choice in names))
    missing = [(base, name) for base, name in choices if name not in current]
    known = {role["name"]: role for role in list_available(files)} | current if missing else current
    ROLES.require((base for base, _ in missing), list(known), path)
    staying = {name for _, name in choices}.union(() if replace_all else current)
    chosen = [
        current.get(name)
        or (known[base] if name == base else _rename_role(known[base], name, base in staying))
        for base, name in choices
    ]
    return update(files, chosen, replace_all, path)


def assign_networks(
    files: Files, role: str, networks: list[str] | dict[str, Any], replace_all: bool, path: str = ROLES_DATA
) -> bytes:
    """Give a role networks: their names, or a map of name to `{subnet: ...}`."""
    roles = {entry["name"]: entry for entry in load(files, path)}
    ROLES.require([role], list(roles), path)
    had = _read_memberships(roles[role].get("networks"))
    given = {name: settings or had.get(name) for name, settings in _read_memberships(networks).items()}
    wanted = given if replace_all else had | given
    examples = (entry.get("networks") for entry in (roles[role], *roles.values()))
    as_map = isinstance(next(filter(None, examples), networks), dict)
    defaults = _read_default_memberships(files)
    # A list cannot name a subnet, so one that is not the default turns it into a map.
    if as_map or any(settings and settings != defaults.get(name) for name, settings in wanted.items()):
        value: Any = {
            name: settings or (had[name] if name in had and as_map else defaults.get(name, {}))
            for name, settings in wanted.items()
        }
    else:
        value = list(wanted)
    return update(files, [roles[role] | {"networks": value}], False, path)


def _split_base_and_name(choice: str) -> tuple[str, str]:
    base, colon, name = choice.partition(":")
    return base.strip(), (name if colon else base).strip()


def _rename_role(base: Entry, name: str, beside_base: bool) -> Entry:
    """Drop what only one role may have: old parameter and file names, host names, the primary's place."""
    role = {key: value for key, value in base.items() if "deprecated_" not in str(key)} | {"name": name}
    if "HostnameFormatDefault" in role:
        role["HostnameFormatDefault"] = f"%stackname%-{name.lower().replace('_', '-')}-%index%"
    if beside_base and isinstance(role.get("tags"), list):
        role["tags"] = [tag for tag in role["tags"] if tag != PRIMARY]
    return role


def _read_memberships(networks: Any) -> dict[str, Any]:
    """Either shape of a role's networks as a map. A bare subnet name is short for `{subnet: name}`."""
    if isinstance(networks, dict):
        return {
            name: {"subnet": value} if value and isinstance(value, str) else value
            for name, value in networks.items()
        }
    return {str(name): None for name in networks} if isinstance(networks, list) else {}


def _read_default_memberships(files: Files) -> dict[str, Entry]:
    defaults = {}
    for _, network in network_rules.NETWORKS.read(files, NETWORK_DATA).named():
        subnets, usual = (
            network_rules.list_subnet_names(network),
            f"{network_rules.name_lower(network)}_subnet",
        )
        defaults[network["name"]] = {"subnet": usual if usual in subnets else subnets[0]}
    return defaults
