import base64
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import kombu
import pytest
import yaml
from muranoagent.common.config import opts, rabbit_opts
from oslo_config import cfg

from murano_actions.boot import AgentSettings, boot_files
from overcloud_pack.errors import Misconfigured

AWKWARD = "a/b#c?d%41$e'f\"<&> g"
KEY = "-----BEGIN RSA PUBLIC KEY-----\nAAAA\n-----END RSA PUBLIC KEY-----"
AGENT = AgentSettings(
    host="broker.test",
    port=5671,
    virtual_host="/",
    login="agent.p.web-0",
    password=AWKWARD,
    plans="in",
    results="out",
    ssl=True,
    ca_certs="A CERTIFICATE\n",
    engine_key=KEY + "\n",
    source="murano-agent>=12; python_version>'3'",
)


def written_files(agent):
    document = yaml.safe_load(boot_files(agent, "linux").user_data)
    return {file["path"]: file["content"] for file in document["write_files"]}


def test_the_agent_reads_back_what_it_was_given(tmp_path):
    files = written_files(AGENT)
    (tmp_path / "agent.conf").write_text(files["/etc/murano/agent.conf"])
    conf = cfg.ConfigOpts()
    conf.register_opts(opts)
    conf.register_opts(rabbit_opts, "rabbitmq")
    conf(["--config-file", str(tmp_path / "agent.conf")], default_config_files=[])
    read = conf.rabbitmq
    link = kombu.Connection(
        f"amqp://{read.login}:{read.password}@{read.host}:{read.port}/{read.virtual_host}"
    )
    assert (link.userid, link.password, link.virtual_host) == (AGENT.login, AWKWARD, "/")
    assert (read.ssl, read.insecure, files[read.ca_certs], conf.engine_key) == (
        True,
        False,
        AGENT.ca_certs,
        KEY,
    )


def test_without_a_key_or_a_ca_none_is_named():
    files = written_files(replace(AGENT, ssl=False, ca_certs=None, engine_key=None))
    assert "/etc/murano/ca.pem" not in files
    assert not re.search("engine_key|ca_certs", files["/etc/murano/agent.conf"])


@pytest.mark.parametrize("manager", ["apt-get", "dnf", "zypper"])
def test_the_installer_uses_the_images_package_manager(manager, tmp_path):
    """Its path holds only stand-ins that log their arguments."""
    home = tmp_path / "home"
    (home / "bin").mkdir(parents=True)
    for program in (tmp_path / manager, tmp_path / "python3", tmp_path / "systemctl", home / "bin/pip"):
        program.write_text('#!/bin/sh\nIFS="|"; echo "${0##*/}|$*"\n')
        program.chmod(0o700)
    script = written_files(AGENT)["/etc/murano/install-agent"].replace("/opt/murano-agent", str(home))
    ran = subprocess.run(["/bin/sh", "-c", script], env={"PATH": tmp_path}, capture_output=True, check=True)
    lines = ran.stdout.decode().splitlines()
    assert lines[0].startswith(manager)
    assert {f"pip|install|--|{AGENT.source}", "systemctl|enable|murano-agent"} <= set(lines)


def test_the_windows_script_carries_the_config_and_the_ca():
    files = boot_files(AGENT, "windows")
    read = {
        entry.get("key"): entry.get("value") for entry in ElementTree.fromstring(files.config).iter("add")
    }
    assert (read["rabbitmq.password"], read["engine.key"]) == (AWKWARD, AGENT.engine_key)
    assert (read["rabbitmq.ssl"], read["rabbitmq.allowInvalidCA"]) == ("true", "false")
    carried = re.findall(r"FromBase64String\('(.*)'\)", files.user_data)
    assert [base64.b64decode(text).decode() for text in carried] == [AGENT.ca_certs, files.config]


def test_user_data_that_nova_would_refuse_is_not_made():
    certificate = f"{'A' * 64}\n" * 30
    assert (
        len(
            base64.b64encode(
                boot_files(replace(AGENT, ca_certs=certificate * 15), "linux").user_data.encode()
            )
        )
        < 65_536
    )
    with pytest.raises(Misconfigured, match=r"Nova takes 65535.*ca_certs"):
        boot_files(replace(AGENT, ca_certs=certificate * 25), "linux")


def test_an_ipv6_address_that_a_linux_agent_cannot_use_is_refused():
    with pytest.raises(Misconfigured, match="guest_host"):
        boot_files(replace(AGENT, host="2001:db8::1"), "linux")


def test_the_tested_agents_dependencies_are_bounded():
    files = written_files(replace(AGENT, source="murano-agent==12.0.0"))
    assert "--constraint /etc/murano/constraints.txt -- murano-agent" in files["/etc/murano/install-agent"]
    bounds = files["/etc/murano/constraints.txt"].splitlines()
    assert all(re.fullmatch(r"[\w-]+<=[\w.]+", line) for line in bounds)
    assert {"eventlet", "kombu", "oslo-service"} <= {line.partition("<")[0] for line in bounds}
    assert "/etc/murano/constraints.txt" not in written_files(replace(AGENT, source="murano-agent==13"))
