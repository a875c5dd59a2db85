"""Making secrets: those that TripleO's templates need, from Queens to release 18, and a plan's own."""

import base64
import secrets
import string
import struct
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from overcloud_pack.errors import InvalidInput, Problem, suggest_name

STACK_RESOURCE_NAMES = (
    "HeatAuthEncryptionKey",
    "HorizonSecret",
    "MysqlRootPassword",
    "PcsdPassword",
    "RabbitCookie",
)

_FERNET_KEYS = "KeystoneFernetKeys"
_FERNET_FOLDER = "/etc/keystone/fernet-keys/"
_MIN_FERNET_KEYS = 3


def _make_alphanumeric(length: int = 25) -> str:
    """It starts with a letter, so that no YAML parser takes it for a number."""
    rest = (secrets.choice(string.ascii_letters + string.digits) for _ in range(length - 1))
    return secrets.choice(string.ascii_letters) + "".join(rest)


def _make_fernet_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def _make_fernet_keys() -> dict[str, dict[str, str]]:
    return {f"{_FERNET_FOLDER}{index}": {"content": _make_fernet_key()} for index in (0, 1)}


def _make_cephx_key() -> str:
    """The key's type, its time in seconds and nanoseconds, its length, and the key."""
    key = secrets.token_bytes(16)
    return base64.b64encode(struct.pack("<HIIH", 1, int(time.time()), 0, len(key)) + key).decode()


def _make_ssh_key_pair() -> dict[str, str]:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    private = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    return {"private_key": private.decode(), "public_key": f"{public.decode()} overcloud-pack"}


def _make_hex(length: int = 32) -> str:
    return secrets.token_hex(length)[:length]


def _make_base64(length: int = 32) -> str:
    """The length counts bytes, before they are encoded."""
    return base64.b64encode(secrets.token_bytes(length)).decode()


def _make_uuid() -> str:
    return str(uuid.uuid4())


KINDS: dict[str, Callable[..., Any]] = {
    "password": _make_alphanumeric,
    "hex": _make_hex,
    "base64": _make_base64,
    "uuid": _make_uuid,
    "fernet_key": _make_fernet_key,
    "cephx_key": _make_cephx_key,
    "ssh_key_pair": _make_ssh_key_pair,
}
SIZED_KINDS = ("password", "hex", "base64")
# Data is often encrypted with such a key, or stored under such an id.
_LASTING_KINDS = ("hex", "base64", "uuid", "fernet_key", "cephx_key")

_SERVICES = """
    Admin Aodh Barbican Ceilometer CephDashboardAdmin CephGrafanaAdmin Cinder Congress Designate Ec2Api Glance
    Gnocchi HAProxyStats Heat HeatStackDomainAdmin Ironic Keystone LibvirtTLS Manila Mistral MysqlClustercheck
    MysqlMariabackup Neutron Notify Nova Novajoin Octavia OpenDaylight Panko Placement Rabbit Redis Rpc Sahara
    SnmpdReadonlyUser Swift Tacker Trove Zaqar
"""
_OTHER_SECRETS = (
    "AdminToken",
    "CeilometerMeteringSecret",
    "EtcdInitialClusterToken",
    "NeutronMetadataProxySharedSecret",
    "OctaviaCaKeyPassphrase",
    "OctaviaHeartbeatKey",
    "SwiftHashSuffix",
)
_LENGTHS = {
    "HeatAuthEncryptionKey": 32,
    "HorizonSecret": 10,
    "MysqlRootPassword": 10,
    "OctaviaServerCertsKeyPassphrase": 32,
    "PacemakerRemoteAuthkey": 4096,
    "PcsdPassword": 16,
    "RabbitCookie": 20,
}
_ENCRYPTION_KEYS = (
    "BarbicanSimpleCryptoKek",
    "KeystoneCredential0",
    "KeystoneCredential1",
    "KeystoneFernetKey0",
    "KeystoneFernetKey1",
)
_CEPHX_KEYS = (
    "CephAdminKey",
    "CephClientKey",
    "CephManilaClientKey",
    "CephMdsKey",
    "CephMonKey",
    "CephRgwKey",
)

_MAKERS: dict[str, Callable[[], Any]] = {
    **{f"{service}Password": _make_alphanumeric for service in _SERVICES.split()},
    **dict.fromkeys(_OTHER_SECRETS, _make_alphanumeric),
    **{name: partial(_make_alphanumeric, length) for name, length in _LENGTHS.items()},
    **dict.fromkeys(_ENCRYPTION_KEYS, _make_fernet_key),
    **dict.fromkeys(_CEPHX_KEYS, _make_cephx_key),
    "CephClusterFSID": _make_uuid,
    "DesignateRndcKey": _make_base64,
    _FERNET_KEYS: _make_fernet_keys,
    "MigrationSshKey": _make_ssh_key_pair,
}
NAMES = tuple(sorted(_MAKERS))

# A new value for one of these loses stored data, or splits a running cluster.
_UNSAFE_TO_ROTATE = {
    *_ENCRYPTION_KEYS,
    *_CEPHX_KEYS,
    _FERNET_KEYS,
    "CephClusterFSID",
    "HeatAuthEncryptionKey",
    "MysqlClustercheckPassword",
    "MysqlMariabackupPassword",
    "PacemakerRemoteAuthkey",
    "PcsdPassword",
    "SwiftHashSuffix",
}
# Later releases split these off an older secret, whose value a running cloud still uses for them.
_SEEDS = {
    "KeystonePassword": "AdminToken",
    "NotifyPassword": "RabbitPassword",
    "PlacementPassword": "NovaPassword",
    "RpcPassword": "RabbitPassword",
}


@dataclass(frozen=True)
class Recipe:
    make: Callable[[], Any]
    rotates: bool
    """Whether a rotation that names no secret replaces this one."""


Recipes = Mapping[str, Recipe]
TRIPLEO: Recipes = {name: Recipe(_MAKERS[name], name not in _UNSAFE_TO_ROTATE) for name in NAMES}


def find_recipe(
    name: str, kind: str | None = None, length: int | None = None, rotate: bool | None = None
) -> Recipe:
    """One of TripleO's names keeps its own format, unless a kind or a length is given."""
    make: Callable[..., Any] = (
        KINDS[kind] if kind else _make_alphanumeric if length else _MAKERS.get(name, _make_alphanumeric)
    )
    usually = name not in _UNSAFE_TO_ROTATE and kind not in _LASTING_KINDS
    return Recipe(partial(make, length) if length else make, usually if rotate is None else rotate)


def fill(stored: Mapping[str, Any], live: Mapping[str, Any], recipes: Recipes = TRIPLEO) -> dict[str, Any]:
    """Add what is missing: the live stack's value, else its seed's, else a new one."""
    known = {**_select_given({name: live.get(name) for name in recipes}), **_select_given(stored)}
    # A stack that has no PlacementPassword runs on its own NovaPassword, whatever the plan now says.
    seeds = {**known, **_select_given({seed: live.get(seed) for seed in _SEEDS.values()})}
    filled = dict(stored)
    for name, wanted in recipes.items():
        if name in known:
            filled[name] = known[name]
        elif name in _SEEDS and _SEEDS[name] in seeds:
            filled[name] = seeds[_SEEDS[name]]
        else:
            filled[name] = wanted.make()
    return filled


def rotate(
    current: Mapping[str, Any], names: Sequence[str], max_fernet_keys: int = 5, recipes: Recipes = TRIPLEO
) -> dict[str, Any]:
    """Replace the named secrets or, given none, all that are safe to replace."""
    if unknown := [name for name in names if name not in recipes]:
        problems = [
            Problem(
                f"{name!r} is no generated password"
                + (suggest_name(name, recipes) or "; declare it under generated_secrets")
            )
            for name in unknown
        ]
        raise InvalidInput("The passwords cannot be rotated", problems)
    rotated = dict(current)
    for name in names or [name for name, wanted in recipes.items() if wanted.rotates]:
        if name == _FERNET_KEYS and current.get(name):
            rotated[name] = _rotate_fernet_keys(current[name], max(max_fernet_keys, _MIN_FERNET_KEYS))
        else:
            rotated[name] = recipes[name].make()
    return rotated


def _select_given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "")}


def _rotate_fernet_keys(keys: Any, limit: int) -> dict[str, Any]:
    """The staged key 0 becomes the primary one, so tokens stay valid until their key is dropped."""
    try:
        by_index = {int(path.removeprefix(_FERNET_FOLDER)): key for path, key in keys.items()}
        by_index[max(by_index) + 1] = by_index.pop(0)
    except (AttributeError, KeyError, ValueError):
        raise InvalidInput(
            f"{_FERNET_KEYS} must map {_FERNET_FOLDER}<index> to keys, index 0 among them."
        ) from None
    kept = {f"{_FERNET_FOLDER}{index}": by_index[index] for index in sorted(by_index)[1 - limit :]}
    return {f"{_FERNET_FOLDER}0": {"content": _make_fernet_key()}, **kept}
