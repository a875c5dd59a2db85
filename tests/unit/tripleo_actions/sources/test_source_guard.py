"""The guard is only asked: nothing here resolves a name or opens a connection."""

from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from overcloud_pack.errors import InvalidInput
from tripleo_actions.errors import SourceForbidden
from tripleo_actions.sources.guard import list_allowed_addresses
from tripleo_actions.sources.url import Url

REMOTE = "192.0.2.7"
LOCAL = [
    *("127.0.0.1", "127.9.9.9", "0.0.0.0", "0.1.2.3", "169.254.1.1", "224.0.0.1", "255.255.255.255"),
    *("::1", "::", "fe80::1", "::ffff:127.0.0.1", "::ffff:a9fe:101", "::127.0.0.1"),
    *("64:ff9b::7f00:1", "2002:7f00:1::"),
]


def allowed(url, *addresses):
    return list_allowed_addresses(Url.parse(url), lambda _: list(addresses or [REMOTE]))


@pytest.mark.parametrize("address", [REMOTE, "10.1.2.3", "2001:db8::1", "fd12::1", "64:ff9b::c000:207"])
def test_https_reaches_public_and_private_addresses(address):
    assert allowed("HTTPS://Git.Example/x", address) == [address]


@pytest.mark.parametrize("address", LOCAL)
def test_local_addresses_are_refused_by_name_and_by_number(address):
    with pytest.raises(SourceForbidden):
        allowed("https://git.example/x", REMOTE, address)
    with pytest.raises(SourceForbidden):
        allowed(f"https://[{address}]/x" if ":" in address else f"https://{address}/x")


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f000001", "0177.0.0.1", "127.1", "127.0.0.1.", "\uff11\uff127.0.0.1"]
)
def test_other_spellings_of_an_address_are_refused(host):
    with pytest.raises(SourceForbidden):
        allowed(f"https://{host}/x")


@pytest.mark.parametrize(
    "url",
    [
        "file:///srv/x",
        "/srv/x",
        "../x",
        "ssh://h/x",
        "git@h:x.git",
        "ext::true",
        "ftp://h/x",
        "http://h/",
        "git://h/",
    ],
)
def test_only_https_is_allowed_by_default(url):
    with pytest.raises(SourceForbidden):
        allowed(url)


@pytest.mark.parametrize(
    "url",
    [
        "https:///x",
        "https://h:port/",
        "https://[::1/",
        "https://-h/",
        "https://h\\x/",
        "https://h/\nx",
        "https://u:mar/ker@h/",
    ],
)
def test_a_malformed_url_is_refused_without_being_repeated(url):
    with pytest.raises(InvalidInput) as raised:
        allowed(url)
    assert "mar" not in raised.value.message


def test_the_operator_narrows_and_widens_the_hosts(configure):
    configure(source_hosts=["*.Example"], trusted_source_hosts=["Mirror"])
    assert allowed("https://git.example/x") == [REMOTE]
    assert allowed("git://mirror/x", "127.0.0.1") == ["127.0.0.1"]
    for url in ("https://git.example.org/x", "https://git.example@other/x", "http://mirror.other/x"):
        with pytest.raises(SourceForbidden):
            allowed(url)


def test_a_url_prints_without_its_secrets():
    url = Url.parse("https://user:mark@er@git.example:8443/a b?temp_url_sig=marker")
    assert str(url) == "https://git.example:8443/a%20b"
    assert "mark" not in repr(url)


@given(st.lists(st.sampled_from([*"a.:@/?#[]\\ %\né", "::1", "443", "%2f"]), max_size=9).map("".join))
def test_the_host_that_is_checked_is_the_host_that_is_used(rest):
    try:
        url = Url.parse(f"https://a{rest}")
    except InvalidInput:
        return
    used = urlsplit(str(url))
    assert (used.hostname, used.port or 443, used.username) == (url.host, url.port, None)
    assert Url.parse(str(url)).path == url.path
