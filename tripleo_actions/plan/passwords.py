"""The secrets that TripleO's templates need, from Queens to release 18, each in its own format."""

import base64
import secrets
import string
import struct
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from overcloud_pack.errors import InvalidInput, Problem, suggestion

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


def _alphanumeric(length: int = 25) -> str:
    """It starts with a letter, so that no YAML parser takes it for a number."""
    rest = (secrets.choice(string.ascii_letters + string.digits) for _ in range(length - 1))
    return secrets.choice(string.ascii_letters) + "".join(rest)


def _fernet_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def _fernet_keys() -> dict[str, dict[str, str]]:
    return {f"{_FERNET_FOLDER}{index}": {"content": _fernet_key()} for index in (0, 1)}


def _cephx_key() -> str:
    """The key's type, its time in seconds and nanoseconds, its length, and the key."""
    key = secrets.token_bytes(16)
    return base64.b64encode(struct.pack("<HIIH", 1, int(time.time()), 0, len(key)) + key).decode()


def _ssh_key_pair() -> dict[str, str]:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    private = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    return {"private_key": private.decode(), "public_key": f"{public.decode()} overcloud-pack"}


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
    **{f"{service}Password": _alphanumeric for service in _SERVICES.split()},
    **dict.fromkeys(_OTHER_SECRETS, _alphanumeric),
    **{name: partial(_alphanumeric, length) for name, length in _LENGTHS.items()},
    **dict.fromkeys(_ENCRYPTION_KEYS, _fernet_key),
    **dict.fromkeys(_CEPHX_KEYS, _cephx_key),
    "CephClusterFSID": lambda: str(uuid.uuid4()),
    "DesignateRndcKey": lambda: base64.b64encode(secrets.token_bytes(32)).decode(),
    _FERNET_KEYS: _fernet_keys,
    "MigrationSshKey": _ssh_key_pair,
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


def fill(stored: Mapping[str, Any], live: Mapping[str, Any]) -> dict[str, Any]:
    """Add what is missing: the live stack's value, else its seed's, else a new one."""
    known = {**_given({name: live.get(name) for name in NAMES}), **_given(stored)}
    # A stack that has no PlacementPassword runs on its own NovaPassword, whatever the plan now says.
    seeds = {**known, **_given({seed: live.get(seed) for seed in _SEEDS.values()})}
    filled = dict(stored)
    for name in NAMES:
        if name in known:
            filled[name] = known[name]
        elif name in _SEEDS and _SEEDS[name] in seeds:
            filled[name] = seeds[_SEEDS[name]]
        else:
            filled[name] = _MAKERS[name]()
    return filled


def rotate(current: Mapping[str, Any], names: Sequence[str], max_fernet_keys: int = 5) -> dict[str, Any]:
    """Replace the named secrets or, given none, all that are safe to replace."""
    unknown = [name for name in names if name not in _MAKERS]
    if unknown:
        problems = [
            Problem(f"{name!r} is no generated password{suggestion(name, NAMES)}") for name in unknown
        ]
        raise InvalidInput("The passwords cannot be rotated", problems)
    rotated = dict(current)
    for name in names or [name for name in NAMES if name not in _UNSAFE_TO_ROTATE]:
        if name == _FERNET_KEYS and current.get(name):
            rotated[name] = _rotated_fernet_keys(current[name], max(max_fernet_keys, _MIN_FERNET_KEYS))
        else:
            rotated[name] = _MAKERS[name]()
    return rotated


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "")}


def _rotated_fernet_keys(keys: Any, limit: int) -> dict[str, Any]:
    """The staged key 0 becomes the primary one, so tokens stay valid until their key is dropped."""
    try:
        by_index = {int(path.removeprefix(_FERNET_FOLDER)): key for path, key in keys.items()}
        by_index[max(by_index) + 1] = by_index.pop(0)
    except (AttributeError, KeyError, ValueError):
        raise InvalidInput(
            f"{_FERNET_KEYS} must map {_FERNET_FOLDER}<index> to keys, index 0 among them."
        ) from None
    kept = {f"{_FERNET_FOLDER}{index}": by_index[index] for index in sorted(by_index)[1 - limit :]}
    return {f"{_FERNET_FOLDER}0": {"content": _fernet_key()}, **kept}
