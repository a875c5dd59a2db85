import base64
import os
import socketserver
import subprocess
import threading
import time
from types import SimpleNamespace

import pytest

from overcloud_pack.errors import InvalidInput, LimitExceeded, Misconfigured
from tripleo_actions.errors import SourceUnreachable
from tripleo_actions.sources import fetch, git, web
from tripleo_actions.sources.url import Url

ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("git")
    work = root / "work"
    (work / "sub").mkdir(parents=True)

    def run(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.check_output(command, cwd=work, env=ENVIRONMENT, text=True).strip()

    def commit(text):
        (work / "sub/version").write_text(text)
        run("add", ".")
        run("commit", "-qm", text)
        return run("rev-parse", "HEAD")

    run("init", "-qb", "main")
    (work / ".gitattributes").write_text("sub/** export-ignore\n")
    (work / "link").symlink_to("sub/version")
    first = commit("first")
    commit("tagged")
    run("tag", "-am", "release", "v1@rc")
    commit("branched")
    run("branch", "stable/train")
    commit("latest")
    for name in ("plans.git", "bare"):
        run("clone", "-q", "--bare", ".", f"../{name}")
        run("-C", f"../{name}", "update-server-info")
    return SimpleNamespace(root=root, first=first)


def dumb(root):
    def answer(request):
        file = root / request.path.partition("?")[0].lstrip("/")
        return request.reply(200, file.read_bytes()) if file.is_file() else request.reply(404)

    return answer


def smart(root):
    def answer(request):
        path, _, query = request.path.partition("?")
        cgi = {
            "GIT_PROJECT_ROOT": str(root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": request.command,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        done = subprocess.run(["git", "http-backend"], input=body, env=ENVIRONMENT | cgi, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        request.reply(int(headers.pop("Status", "200")[:3]), body, headers)

    return answer


@pytest.fixture(params=["dumb", "smart", "daemon"])
def origin(request, serve, repository):
    if request.param != "daemon":
        yield serve((dumb if request.param == "dumb" else smart)(repository.root)).url
        return

    def daemon(connection, *_):
        command = ["git", "daemon", "--inetd", "--export-all", "--log-destination=none"]
        subprocess.run(
            [*command, f"--base-path={repository.root}"], stdin=connection, stdout=connection, env=ENVIRONMENT
        )

    with socketserver.TCPServer(("127.0.0.1", 0), daemon) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"git://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_a_branch_a_tag_or_a_commit_is_fetched_as_committed(origin, repository):
    for path, version in {
        "plans.git": b"latest",
        "bare": b"latest",
        "bare@stable/train": b"branched",
        "plans.git@v1@rc": b"tagged",
        f"plans.git@{repository.first}": b"first",
        f"plans.git/@{repository.first[:8]}": b"first",
    }.items():
        files = fetch(f"{origin}/{path}", None)
        assert files == {".gitattributes": b"sub/** export-ignore\n", "link": version, "sub/version": version}


@pytest.mark.parametrize(
    ("path", "cause"), [("plans.git@absent", "absent"), ("plans.git@abcdef12", "abcdef12"), ("none", "none")]
)
def test_what_is_missing_is_named(origin, path, cause):
    with pytest.raises(SourceUnreachable, match=cause):
        fetch(f"{origin}/{path}", None)


@pytest.mark.parametrize(
    "ref", ["@", "@--depth=2", "@main:other", "@+main", "@a b", "@main~1", "@a%0Ab", "#main"]
)
def test_a_ref_is_only_ever_a_name(serve, ref):
    server = serve(lambda request: request.reply(404))
    with pytest.raises(InvalidInput):
        fetch(f"{server.url}/plans.git{ref}", None)
    assert server.requests == []


def test_a_login_is_used_and_never_told(serve, repository):
    def guarded(request):
        if request.headers["Authorization"] == f"Basic {base64.b64encode(b'me@corp:marker').decode()}":
            return smart(repository.root)(request)
        return request.reply(401, headers={"WWW-Authenticate": 'Basic realm="git"'})

    url = serve(guarded).url + "/plans.git"
    assert fetch(url.replace("//", "//me@corp:marker@"), None)["link"] == b"latest"
    with pytest.raises(SourceUnreachable, match="wants a login") as raised:
        fetch(url.replace("//", "//me:marker@") + "@main", None)
    assert "marker" not in raised.value.message


def test_git_goes_to_the_checked_address_whatever_the_executors_own_settings(
    serve, repository, certificate, configure, monkeypatch, tmp_path
):
    (tmp_path / ".gitconfig").write_text("[http]\nextraHeader = X-Executor: secret\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    configure(cafile=certificate)
    server = serve(smart(repository.root), certificate)
    url = Url.parse(f"https://templates.invalid:{server.server_port}/plans.git")
    assert git.fetch(url, ["127.0.0.1"], "HEAD")["link"] == b"latest"
    assert "X-Executor" not in server.requests[0].headers


def test_git_follows_no_redirect(serve, repository):
    hidden = serve(smart(repository.root))
    server = serve(lambda request: request.reply(301, headers={"Location": hidden.url + request.path}))
    with pytest.raises(SourceUnreachable, match="redirects"):
        fetch(f"{server.url}/plans.git", None)
    assert hidden.requests == []


def test_time_and_size_are_bounded(serve, repository, monkeypatch):
    monkeypatch.setattr(git, "MAX_REPOSITORY_BYTES", 1000)
    with pytest.raises(LimitExceeded):
        fetch(serve(smart(repository.root)).url + "/plans.git", None)
    monkeypatch.setattr(web, "MAX_SECONDS", 0.5)
    with pytest.raises(SourceUnreachable, match="took over"):
        fetch(serve(lambda _: time.sleep(2)).url + "/plans.git@abcdef12", None)


def test_an_executor_without_git_says_so(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Misconfigured, match="needs git"):
        fetch(serve(lambda request: request.reply(404)).url + "/plans.git", None)
