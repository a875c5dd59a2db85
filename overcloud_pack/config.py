"""The pack's options, read from Mistral's own config file."""

import tempfile
from pathlib import Path
from typing import Any

from oslo_config import cfg

GROUP = "overcloud_pack"

OPTIONS: list[cfg.Opt] = [
    cfg.ListOpt(
        "sealing_keys",
        default=[],
        secret=True,
        help="Fernet keys that seal a workflow's credentials, the same on every node. "
        "The first seals and all open, so a new key can be rolled out before it is used.",
    ),
    cfg.URIOpt("auth_url", help="Keystone's address. Defaults to auth_url in [keystone_authtoken]."),
    cfg.StrOpt("region_name", help="The region whose Swift and Heat are used. Defaults to the first listed."),
    cfg.StrOpt(
        "interface",
        default="public",
        choices=["public", "internal", "admin"],
        help="Which of the catalog's endpoints the executors use.",
    ),
    cfg.StrOpt("cafile", help="CA certificates for services and plan sources. Defaults to the usual bundle."),
    cfg.StrOpt(
        "certfile", help="A client certificate, for services that demand one. Plan sources never get it."
    ),
    cfg.StrOpt("keyfile", help="The key of that certificate, unless certfile holds it too."),
    cfg.BoolOpt("insecure", default=False, help="Whether to take any certificate from a service."),
    cfg.IntOpt("request_timeout", default=60, min=1, help="Seconds that a service may stay silent."),
    cfg.IntOpt(
        "trust_lifetime",
        default=3 * 24 * 3600,
        min=60,
        help="Seconds that sealed credentials, and the trust in them, last. It bounds the longest workflow.",
    ),
    cfg.StrOpt(
        "lock_url",
        default=Path(tempfile.gettempdir(), "overcloud-pack-locks").as_uri(),
        sample_default="file:///tmp/overcloud-pack-locks",
        secret=True,
        help="A tooz URL, for taking turns before the lease in the store. The default serves any layout.",
    ),
    cfg.IntOpt("lock_timeout", default=15, min=1, help="Seconds that one try of a task waits for a lock."),
    cfg.BoolOpt(
        "set_account_temp_url_key",
        default=True,
        help="Whether a project's account gets a Temp-URL-Key when it has none and the store, as Ceph does, "
        "takes no container's key. Without one, exports come as swift:// references.",
    ),
    cfg.BoolOpt(
        "export_links",
        default=False,
        help="Whether an export with passwords gets a URL that needs no login, without being asked for one. "
        "python-tripleoclient needs it. Whoever may read a project's executions can then get its passwords.",
    ),
    cfg.StrOpt(
        "default_templates",
        default="/usr/share/openstack-tripleo-heat-templates",
        help="The folder that use_default_templates reads. No other folder of the executor is read.",
    ),
    cfg.ListOpt(
        "source_hosts",
        default=["*"],
        help="Patterns of the host names that a source_url may reach over https, at public or private "
        "addresses. Loopback and link-local addresses are always refused for these.",
    ),
    cfg.ListOpt(
        "trusted_source_hosts",
        default=[],
        help="Exact host names that a source_url may also reach over http:// and git://, at any address.",
    ),
]

cfg.CONF.register_opts(OPTIONS, GROUP)
settings: Any = cfg.CONF[GROUP]


def find_authority() -> Any:
    """In the form that requests takes."""
    return False if settings.insecure else settings.cafile or True


def find_client_certificate() -> Any:
    """In the form that requests takes."""
    return (
        (settings.certfile, settings.keyfile) if settings.certfile and settings.keyfile else settings.certfile
    )


def list_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """For oslo-config-generator."""
    return [(GROUP, OPTIONS)]
