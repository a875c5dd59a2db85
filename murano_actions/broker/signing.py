"""Murano's plan signatures."""

from functools import lru_cache

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from murano_actions import config
from overcloud_pack.errors import Misconfigured


def make_signature(queue: str, message: str) -> bytes | None:
    """The queue's name is signed too, so that a plan cannot be replayed to another agent."""
    key = _load_key(config.read_file_content("signing_key"))
    return key.sign((queue + message).encode(), padding.PKCS1v15(), hashes.SHA256()) if key else None


def export_public_key() -> str | None:
    key = _load_key(config.read_file_content("signing_key"))
    if key is None:
        return None
    return (
        key.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.PKCS1).decode()
    )


@lru_cache(maxsize=1)
def _load_key(pem: bytes | None) -> rsa.RSAPrivateKey | None:
    if pem is None:
        return None
    try:
        key = serialization.load_pem_private_key(pem, password=None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, rsa.RSAPrivateKey):
        raise Misconfigured(f"signing_key in [{config.GROUP}] must be an unencrypted RSA key in PEM format.")
    return key
