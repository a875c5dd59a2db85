"""The options of the agents' broker. None of them falls back to Mistral's own broker."""

from pathlib import Path
from typing import Any

from oslo_config import cfg

from overcloud_pack.errors import Misconfigured

GROUP = "murano_agent"

OPTIONS: list[cfg.Opt] = [
    cfg.HostAddressOpt("host", help="The RabbitMQ broker that the agents use."),
    cfg.PortOpt("port", default=5672, help="The broker's AMQP port. With ssl it is usually 5671."),
    cfg.StrOpt("virtual_host", default="/", help="The virtual host of the agents' queues."),
    cfg.StrOpt("login", help="A broker user with the administrator tag and all rights in virtual_host."),
    cfg.StrOpt("password", secret=True, help="That user's password. No agent is given it."),
    cfg.BoolOpt("ssl", default=False, help="Whether executors and agents reach the broker over TLS."),
    cfg.StrOpt(
        "ca_certs",
        help="CA certificates for the broker and its management API, which agents get a copy of. "
        "Defaults to the usual bundle.",
    ),
    cfg.URIOpt("management_url", schemes=["http", "https"], help="The broker's management API."),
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


def required(option: str) -> str:
    if not settings[option]:
        raise Misconfigured(f"Set {option} in [{GROUP}]. Agents never use Mistral's own broker settings.")
    return str(settings[option])


def file_content(option: str) -> bytes | None:
    """What is in the file that the option names, if it names one."""
    try:
        return Path(settings[option]).expanduser().read_bytes() if settings[option] else None
    except OSError as error:
        raise Misconfigured(f"{option} in [{GROUP}] cannot be read: {error.strerror}.") from None


def list_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """For oslo-config-generator."""
    return [(GROUP, OPTIONS)]
