"""The files that make a server an agent: its config, and user data that installs and starts it."""

import base64
from dataclasses import dataclass, field
from shlex import quote as shell_quote
from typing import Any, Literal
from urllib.parse import quote

import jinja2

from murano_actions.boot import checks
from overcloud_pack import yaml_io

OperatingSystem = Literal["linux", "windows"]

TESTED_AGENT = "murano-agent==12.0.0"

_CONSTRAINTS_PATH = "/etc/murano/constraints.txt"
_CA_PATH = "/etc/murano/ca.pem"
_INSTALLER_PATH = "/etc/murano/install-agent"


@dataclass(frozen=True)
class AgentSettings:
    host: str
    port: int
    virtual_host: str
    login: str
    password: str = field(repr=False)
    plans: str
    results: str
    ssl: bool
    ca_certs: str | None
    engine_key: str | None
    source: str


@dataclass(frozen=True)
class BootFiles:
    config: str
    user_data: str


def boot_files(agent: AgentSettings, system: OperatingSystem) -> BootFiles:
    if system == "windows":
        config = _render("windows.config.xml", agent)
        user_data = _render("windows-boot.ps1", agent, config=config)
    else:
        checks.check_linux_broker(agent.host)
        config = _render("agent.conf", agent, ca_path=_CA_PATH)
        user_data = _make_cloud_config(agent, config)
    checks.check_user_data(user_data)
    return BootFiles(config, user_data)


def _make_cloud_config(agent: AgentSettings, config: str) -> str:
    # Another agent may need newer dependencies.
    constraints = _CONSTRAINTS_PATH if agent.source == TESTED_AGENT else None
    files = [
        ("/etc/murano/agent.conf", "0600", config),
        (_CA_PATH, "0644", agent.ca_certs),
        ("/etc/systemd/system/murano-agent.service", "0644", _render("murano-agent.service", agent)),
        (_CONSTRAINTS_PATH, "0644", constraints and _render("constraints.txt", agent)),
        (_INSTALLER_PATH, "0700", _render("install-agent.sh", agent, constraints=constraints)),
    ]
    document = {
        "write_files": [
            {"path": path, "permissions": mode, "content": content}
            for path, mode, content in files
            if content
        ],
        "runcmd": [[_INSTALLER_PATH]],
    }
    return "#cloud-config\n" + yaml_io.dump(document).decode()


def _render(template: str, agent: AgentSettings, **values: Any) -> str:
    return _templates.get_template(f"{template}.j2").render(agent=agent, **values)


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__),
    autoescape=jinja2.select_autoescape(["xml.j2"]),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)
_templates.filters.update(
    in_url=lambda text: quote(text, safe=""),
    in_shell=shell_quote,
    base64=lambda text: base64.b64encode(text.encode()).decode(),
)
