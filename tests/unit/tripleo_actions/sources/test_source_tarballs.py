import base64
import time
from types import SimpleNamespace

import pytest

from overcloud_pack.errors import InvalidInput, LimitExceeded
from overcloud_pack.services.swift import Swift
from tripleo_actions.errors import InvalidArchive, SourceForbidden, SourceUnreachable
from tripleo_actions.plan.archives.archive import pack
from tripleo_actions.sources import fetch, read_default_templates, web
from tripleo_actions.sources.url import Url

FILES = {"overcloud.yaml": b"a", "sub/b": b"\xff"}
NO_SWIFT = SimpleNamespace(url="https://swift.invalid/v1/a", public_url="https://swift.invalid/v1/a")


def tarball(request):
    request.reply(200, pack(FILES))


def redirect_to(location):
    return lambda request: request.reply(302, headers={"Location": location})


@pytest.mark.parametrize("path", ["/plan.tar.gz", "/v@1/my plan.TGZ#sha256=0", "/get?id=a@b", "/latest"])
def test_a_tarball_is_fetched_whatever_its_name(serve, path):
    assert fetch(f" {serve(tarball).url}{path}\n", NO_SWIFT) == FILES


def test_https_goes_to_the_checked_address_and_verifies_the_name(serve, certificate, configure):
    server = serve(tarball, certificate)
    url = Url.parse(f"https://templates.invalid:{server.server_port}/plan.tgz")
    with pytest.raises(SourceUnreachable, match="certificate verify failed"):
        web.download(url, ["127.0.0.1"])
    configure(cafile=certificate)
    assert web.download(url, ["127.0.0.1"]) == pack(FILES)
    with pytest.raises(SourceUnreachable, match="mismatch"):
        web.download(Url.parse(str(url).replace("templates", "other")), ["127.0.0.1"])


def test_a_login_is_not_passed_on_to_another_server(serve):
    second = serve(tarball)
    first = serve(redirect_to(f"{second.url}/real"))
    assert fetch(first.url.replace("//", "//me:p%40ss@") + "/plan.tgz", NO_SWIFT) == FILES
    assert first.requests[0].headers["Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert "Authorization" not in second.requests[0].headers


@pytest.mark.parametrize(
    "target", ["http://localhost:{}/", "https://localhost:{}/", "git://127.0.0.1:{}/", "file:///{}"]
)
def test_a_redirect_is_checked_like_the_url_itself(serve, target):
    hidden = serve(tarball)
    with pytest.raises(SourceForbidden):
        fetch(serve(redirect_to(target.format(hidden.server_port))).url + "/plan.tgz", NO_SWIFT)
    assert hidden.requests == []


def drip(request):
    request.wfile.write(b"HTTP/1.0 200 OK\r\nX: ")
    for _ in range(200):
        request.wfile.write(b"x")
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("answer", "error", "cause"),
    [
        (lambda request: request.reply(404), SourceUnreachable, "404 Not Found"),
        (lambda request: request.reply(200, b"<html>"), InvalidArchive, "no zip or tar archive"),
        (lambda request: request.reply(200, b"x", {"Content-Length": 9}), SourceUnreachable, "cut short"),
        (lambda request: request.reply(200, b"", {"Content-Length": 2**40}), LimitExceeded, "over the limit"),
        (
            lambda request: request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + bytes(2000)),
            LimitExceeded,
            "1000",
        ),
        (lambda request: request.wfile.write(b"hello\r\n"), SourceUnreachable, "not HTTP"),
        (redirect_to("/again?sig=marker"), SourceUnreachable, "redirects over"),
        (drip, SourceUnreachable, "took over"),
    ],
)
def test_a_failure_names_its_cause_and_no_secret(serve, monkeypatch, answer, error, cause):
    monkeypatch.setattr(web, "MAX_SECONDS", 2)
    monkeypatch.setattr(web, "MAX_ARCHIVE_BYTES", 1000)
    with pytest.raises(error, match=cause) as raised:
        fetch(serve(answer).url.replace("//", "//me:marker@") + "/plan.tgz?sig=marker", NO_SWIFT)
    assert "marker" not in str(raised.value.to_dict())


@pytest.fixture
def swift(serve, configure):
    """An account at an address that only its being the caller's own makes reachable."""

    def answer(request):
        if request.path == "/info":
            return request.reply(200, b'{"swift": {"account_autocreate": true}, "bulk_delete": {}}')
        found = request.path.partition("?")[0] == "/v1/AUTH_me/exports/my/plan.tgz"
        return tarball(request) if found else request.reply(404)

    server = serve(answer)
    configure(trusted_source_hosts=[])
    account = Swift(f"{server.url}/v1/AUTH_me", "http://public.invalid/v1/AUTH_me", "token")
    account.requests = server.requests
    return account


def test_an_object_in_swift_is_a_source(swift):
    assert fetch("swift://exports/my/plan.tgz", swift) == FILES
    with pytest.raises(SourceUnreachable, match="no object 'absent'"):
        fetch("swift://exports/absent", swift)
    for url in ("swift://exports", "swift:///x", "swift://../AUTH_other/x"):
        with pytest.raises(InvalidInput):
            fetch(url, swift)


def test_an_own_temporary_url_is_fetched_without_the_token(swift):
    for account in (swift.url, swift.public_url):
        assert fetch(f"{account}/exports/my/plan.tgz?temp_url_sig=1", swift) == FILES
    assert [request.headers["X-Auth-Token"] for request in swift.requests] == [None, None]


@pytest.mark.parametrize(
    "rest", ["2/c/o?temp_url_sig=1", "/../x?temp_url_sig=1", "/%2e%2e/x?temp_url_sig=1", "/c/o"]
)
def test_nothing_else_at_swifts_address_is_allowed(swift, rest):
    with pytest.raises(SourceForbidden):
        fetch(swift.url + rest, swift)
    assert swift.requests == []


def test_default_templates_come_from_the_configured_folder(configure, tmp_path):
    configure(default_templates=str(tmp_path))
    with pytest.raises(SourceUnreachable, match="no default templates"):
        read_default_templates()
    (tmp_path / "overcloud.yaml").write_bytes(b"a")
    assert read_default_templates() == {"overcloud.yaml": b"a"}
