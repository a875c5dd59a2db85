"""The options of the agents' broker. None of them falls back to Mistral's own broker."""

from pathlib import Path
from typing import Any

from oslo_config import cfg

from overcloud_pack.errors import Misconfigured

GROUP = "murano_agent"

OPTIONS: list[cfg.Opt] = [
    cfg.HostAddressOpt("host", help="The RabbitMQ broker that the agents use."),
    cfg.PortOpt("port", help="The broker's AMQP port. Defaults to 5671 with TLS, and to 5672 without."),
    cfg.StrOpt("virtual_host", default="/", help="The virtual host of the agents' queues."),
    cfg.StrOpt("login", help="A broker user with the administrator tag and all rights in virtual_host."),
    cfg.StrOpt("password", secret=True, help="That user's password. No agent is given it."),
    cfg.BoolOpt(
        "ssl",
        help="Whether executors and agents reach the broker over TLS. "
        "Unset, they do unless host and guest_host are loopback addresses.",
    ),
    cfg.StrOpt(
        "ca_certs",
        help="The certificate of your own authority, for the broker and its management API. TLS needs it, "
        "and agents get a copy.",
    ),
    cfg.URIOpt("management_url", schemes=["http", "https"], help="The broker's management API."),
    cfg.BoolOpt(
        "management_ssl",
        help="Whether management_url must be https, unless it is on loopback. "
        "Unset, it must unless ssl is set to false.",
    ),
    cfg.HostAddressOpt("guest_host", help="The broker's address as servers reach it. Defaults to host."),
    cfg.PortOpt("guest_port", help="The broker's port as servers reach it. Defaults to port."),
    cfg.IntOpt("agent_timeout", default=3600, min=1, help="Seconds that a call may take, unless it says."),
    cfg.StrOpt(
        "agent_source",
        default="murano-agent==12.0.0",
        help="The pip requirement that user data installs on an image that has no agent.",
    ),
    cfg.StrOpt(
        "signing_key",
        help="An unencrypted RSA key (PEM file) that signs plans. murano-agent 12.0.0 cannot start with "
        "the public key that provision then gives it, so set this only for agents that can.",
    ),
    cfg.ListOpt(
        "existing_agents",
        default=[],
        help="Agents that Murano set up, each as PROJECT_ID:NAME:INPUT_QUEUE:RESULT_QUEUE.",
    ),
]

cfg.CONF.register_opts(OPTIONS, GROUP)
settings: Any = cfg.CONF[GROUP]


def require_option(option: str) -> str:
    if not settings[option]:
        raise Misconfigured(
            f"Set {option} in [{GROUP}]. Agents never use Mistral's own broker settings. "
            "A local engine reads it from a .conf file in ~/.config/overcloud-pack."
        )
    return str(settings[option])


def read_file_content(option: str) -> bytes | None:
    """What is in the file that the option names, if it names one."""
    try:
        return Path(settings[option]).expanduser().read_bytes() if settings[option] else None
    except OSError as error:
        raise Misconfigured(f"{option} in [{GROUP}] cannot be read: {error.strerror}.") from None


def list_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """For oslo-config-generator."""
    return [(GROUP, OPTIONS)]
