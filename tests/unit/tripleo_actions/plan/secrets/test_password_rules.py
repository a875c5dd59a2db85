import base64
import re
import struct
import time
import uuid

import pytest
from cryptography.fernet import Fernet
from cryptography.hazmat.primitives import serialization

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidInput
from tripleo_actions.plan.secrets.generation import NAMES, STACK_RESOURCE_NAMES, fill, rotate

FERNET = "/etc/keystone/fernet-keys/"


@pytest.fixture(scope="module")
def fresh():
    return fill({}, {})


@pytest.mark.parametrize(
    ("name", "length"),
    [
        ("AdminPassword", 25),
        ("SnmpdReadonlyUserPassword", 25),
        ("SwiftHashSuffix", 25),
        ("MysqlRootPassword", 10),
        ("PcsdPassword", 16),
        ("RabbitCookie", 20),
        ("HeatAuthEncryptionKey", 32),
        ("PacemakerRemoteAuthkey", 4096),
    ],
)
def test_ordinary_passwords_are_words_that_yaml_keeps_as_text(fresh, name, length):
    assert re.fullmatch(rf"[A-Za-z][A-Za-z0-9]{{{length - 1}}}", fresh[name])
    assert yaml_io.load(fresh[name], "value") == fresh[name]


def test_keys_have_their_formats(fresh):
    for key in (fresh["KeystoneCredential0"], fresh["KeystoneFernetKeys"][f"{FERNET}1"]["content"]):
        assert Fernet(key).decrypt(Fernet(key).encrypt(b"x")) == b"x"
    kind, seconds, nanoseconds, length, _ = struct.unpack(
        "<hIih16s", base64.b64decode(fresh["CephClientKey"])
    )
    assert (kind, nanoseconds, length) == (1, 0, 16)
    assert seconds == pytest.approx(time.time(), abs=3600)
    assert len(base64.b64decode(fresh["DesignateRndcKey"], validate=True)) == 32
    assert uuid.UUID(fresh["CephClusterFSID"]).version == 4
    pair = fresh["MigrationSshKey"]
    private = serialization.load_pem_private_key(pair["private_key"].encode(), None)
    assert private.public_key() == serialization.load_ssh_public_key(pair["public_key"].encode())
    assert (private.key_size, "BEGIN RSA PRIVATE KEY" in pair["private_key"]) == (2048, True)


def test_every_name_gets_a_value_of_its_own_once(fresh):
    assert set(STACK_RESOURCE_NAMES) < set(fresh) == set(NAMES)
    assert len({str(value) for value in fresh.values()}) == len(NAMES) == 68
    assert fill(fresh, {}) == fill(fresh, fill({}, {})) == fresh


def test_stored_beats_live_and_live_beats_new():
    stored = {"AdminPassword": "stored", "Custom": "kept", "HeatPassword": None}
    filled = fill(stored, {"AdminPassword": "live", "HeatPassword": "live", "ComputeCount": 3})
    assert (filled["AdminPassword"], filled["HeatPassword"], filled["Custom"]) == ("stored", "live", "kept")
    assert "ComputeCount" not in filled


def test_newer_secrets_start_from_the_one_they_were_split_off():
    stored = {"RabbitPassword": "rabbit", "AdminToken": "token", "NovaPassword": "planned"}
    filled = fill(stored, {"NovaPassword": "nova", "NotifyPassword": "notify"})
    names = ("RpcPassword", "NotifyPassword", "KeystonePassword", "PlacementPassword")
    assert [filled[name] for name in names] == ["rabbit", "notify", "token", "nova"]


def test_rotating_all_spares_what_a_cloud_cannot_lose(fresh):
    rotated = rotate(fresh | {"Custom": "kept"}, [])
    spared = {name for name, value in rotated.items() if value == fresh.get(name, "kept")}
    assert spared >= {"Custom", "PcsdPassword", "KeystoneFernetKeys", "CephClusterFSID", "SwiftHashSuffix"}
    assert spared.isdisjoint({"AdminPassword", "MigrationSshKey", "RabbitCookie"})


def test_a_list_rotates_exactly_its_names(fresh):
    rotated = rotate(fresh, ["PcsdPassword", "NovaPassword"])
    assert {name for name in NAMES if rotated[name] != fresh[name]} == {"PcsdPassword", "NovaPassword"}
    with pytest.raises(InvalidInput, match="did you mean 'NovaPassword'"):
        rotate(fresh, ["novapasword"])


@pytest.mark.parametrize(("limit", "indexes"), [(5, [0, 8, 9, 10, 11]), (1, [0, 10, 11])])
def test_fernet_keys_move_up_and_the_oldest_go(fresh, limit, indexes):
    current = fresh
    for _ in range(10):
        staged = current["KeystoneFernetKeys"][f"{FERNET}0"]
        current = rotate(current, ["KeystoneFernetKeys"], limit)
    keys = current["KeystoneFernetKeys"]
    assert list(keys) == [f"{FERNET}{index}" for index in indexes]
    assert keys[f"{FERNET}11"] == staged != keys[f"{FERNET}0"]


@pytest.mark.parametrize("keys", ["marker", {"marker": {}}, {f"{FERNET}1": {"content": "marker"}}])
def test_fernet_keys_of_another_shape_are_refused(keys):
    with pytest.raises(InvalidInput, match="KeystoneFernetKeys must map") as raised:
        rotate({"KeystoneFernetKeys": keys}, ["KeystoneFernetKeys"])
    assert "marker" not in raised.value.message
