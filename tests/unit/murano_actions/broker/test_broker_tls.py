"""The broker needs TLS unless it is on loopback or the operator says otherwise. Nothing here connects."""

import configparser

import amqp
import pytest
import requests
import yaml
from oslo_config import cfg

from murano_actions.broker import link, tls, users
from murano_actions.config import GROUP, OPTIONS
from overcloud_pack.errors import Misconfigured
from tests.support.servers import lab  # noqa: F401

# ruff: noqa: F811

REMOTE = "broker.example.org"
IS_USED = tls.is_used


@pytest.fixture
def configure(monkeypatch):
    monkeypatch.setattr(requests, "request", lambda *_, **__: pytest.fail("a request was made"))
    monkeypatch.setattr(amqp.Connection, "connect", lambda *_: pytest.fail("a connection was made"))

    def override(**options):
        for name, value in {"login": "pack", "password": "secret", **options}.items():
            cfg.CONF.set_override(name, value, GROUP)

    yield override
    for option in OPTIONS:
        cfg.CONF.clear_override(option.name, GROUP)


@pytest.fixture
def authority(tmp_path):
    (tmp_path / "ca.pem").write_text("the authority")
    return str(tmp_path / "ca.pem")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"host": "127.0.0.1"}, (False, 5672)),
        ({"host": "::1", "guest_host": "LocalHost"}, (False, 5672)),
        ({"host": REMOTE}, (True, 5671)),
        ({"host": "localhost.example.org"}, (True, 5671)),
        ({"host": "localhost", "guest_host": REMOTE}, (True, 5671)),
        ({"host": REMOTE, "port": 5672}, (True, 5672)),
        ({"host": REMOTE, "ssl": False}, (False, 5672)),
        ({"host": "localhost", "ssl": True}, (True, 5671)),
    ],
)
def test_tls_is_the_default_off_loopback(configure, authority, options, expected):
    configure(ca_certs=authority, **options)
    connection = link._make_connection()
    assert (bool(connection.ssl), int(connection.host.rpartition(":")[2])) == expected


def test_a_broker_of_an_earlier_release_is_refused_with_both_ways_out(configure):
    configure(host=REMOTE)
    with pytest.raises(Misconfigured, match=r"set ca_certs.*set ssl = false"), link.connect():
        pass


@pytest.mark.parametrize("options", [{}, {"ssl": True}, {"ssl": False, "management_ssl": True}])
def test_the_administrators_password_is_not_sent_in_clear(configure, options):
    configure(host="localhost", management_url=f"http://{REMOTE}:15672", **options)
    with pytest.raises(Misconfigured, match="https://"):
        users.exists("anyone")


@pytest.mark.parametrize(
    ("url", "options", "exposed"),
    [
        (f"https://{REMOTE}", {}, 0),
        ("http://[::1]:15672", {}, 0),
        (f"http://{REMOTE}", {"management_ssl": False}, 1),
        (f"http://{REMOTE}", {"ssl": False}, 2),
    ],
)
def test_clear_text_that_the_operator_allows_is_listed(configure, authority, url, options, exposed):
    configure(host=REMOTE, management_url=url, ca_certs=authority, **options)
    assert (tls.check_management_url(), len(tls.list_exposed())) == (url, exposed)


def test_only_new_servers_get_tls_when_it_is_turned_on(lab, configure, authority, monkeypatch):
    monkeypatch.setattr(tls, "is_used", IS_USED)
    configure(host=REMOTE, ssl=False)
    assert lab.write(lab.noting("a", role="Member"), members=1).deploy() is None
    before = lab.user_data()["Member-0"]

    configure(ssl=True)
    assert "set ca_certs" in lab.project.fail("murano.agent.provision", agent="new")["message"]
    configure(ssl=None, ca_certs=authority)
    assert lab.write(lab.noting("a", role="Member"), members=2).deploy() is None
    assert lab.user_data()["Member-0"] == before and "the authority" in lab.user_data()["Member-1"]
    config = configparser.ConfigParser()
    config.read_string(yaml.safe_load(lab.user_data()["Member-1"])["write_files"][0]["content"])
    assert (config["rabbitmq"]["ssl"], config["rabbitmq"]["port"]) == ("true", "5671")
