"""Reads one commit of a repository. Nothing is checked out, so no hook, filter or submodule runs."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from overcloud_pack.config import settings
from overcloud_pack.errors import InvalidInput, LimitExceeded, Misconfigured
from overcloud_pack.isolation.process import start_process
from tripleo_actions.errors import SourceUnreachable
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.archives.tree import MAX_UNPACKED_BYTES
from tripleo_actions.sources import web
from tripleo_actions.sources.url import Url

MAX_REPOSITORY_BYTES = 512 * 2**20

# Older releases ignore http.curloptResolve.
_MIN_VERSION = (2, 37)
_REF = re.compile(r"(?!.*(\.\.|@\{))\w[^\s~^:?*\[\\\x00-\x1f\x7f]*")
_COMMIT = re.compile(r"[0-9a-fA-F]{4,64}")
_AS_COMMITTED = "* -export-ignore -export-subst -text -ident -filter -working-tree-encoding\n"
_WATCH_SECONDS = 0.2


class Committed(dict[str, bytes]):
    """The files of one commit."""

    def __init__(self, files: dict[str, bytes], commit: str) -> None:
        super().__init__(files)
        self.commit = commit


def fetch(
    url: Url, addresses: list[str], ref: str, left_out: dict[str, str] | None = None
) -> dict[str, bytes]:
    if not _REF.fullmatch(ref):
        raise InvalidInput("What follows the @ in source_url must be a git branch, tag or commit.")
    with tempfile.TemporaryDirectory(prefix="overcloud-pack-git-") as folder:
        git = _Git(Path(folder), url, addresses)
        git.initialise()
        commit = _fetch_commit(git, ref)
        tar = git.run("archive", "--format=tar", "--prefix=tree/", commit)
        commit = git.run("rev-parse", "--verify", f"{commit}^{{commit}}").decode().strip()
    return Committed(archive.unpack(tar, left_out), commit)


def _fetch_commit(git: "_Git", ref: str) -> str:
    """Fetch as little as the server allows."""
    try:
        try:
            git.run("fetch", "--quiet", "--no-tags", "--depth=1", "origin", ref)
        except SourceUnreachable as error:
            if "shallow" not in error.message:
                raise
            git.run("fetch", "--quiet", "--no-tags", "origin", ref)
    except SourceUnreachable:
        if not _COMMIT.fullmatch(ref):
            raise
        # A server gives no commit by a short name, and may give none by its full name.
        git.run("fetch", "--quiet", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        return ref
    return "FETCH_HEAD"


class _Git:
    """Runs git in a scratch folder, with no configuration but ours, and within the limits."""

    def __init__(self, folder: Path, url: Url, addresses: list[str]) -> None:
        self._folder, self._url = folder, url
        self._deadline = time.monotonic() + web.MAX_SECONDS
        self._environment = _make_environment(folder, url, addresses)

    def initialise(self) -> None:
        try:
            version = tuple(map(int, re.findall(rb"\d+", self.run("version"))))
        except FileNotFoundError:
            version = ()
        if version < _MIN_VERSION:
            raise Misconfigured("A git source needs git 2.37 or later on every executor.")
        self.run("init", "--quiet", "--bare", "--template=")
        info = self._folder / "repository" / "info"
        info.mkdir(exist_ok=True)
        (info / "attributes").write_text(_AS_COMMITTED)

    def run(self, *arguments: str) -> bytes:
        output = self._folder / "output"
        with (
            output.open("wb") as stdout,
            start_process(
                ["git", *arguments], self._environment, self._folder, subprocess.DEVNULL, stdout
            ) as git,
        ):
            self._watch(git.process, output)
            if git.process.returncode:
                raise SourceUnreachable(
                    f"Cannot fetch {self._url} with git: {_describe_cause(git.errors())}."
                )
        return output.read_bytes()

    def _watch(self, process: subprocess.Popen[bytes], output: Path) -> None:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_WATCH_SECONDS)
            if (
                output.stat().st_size > archive.MAX_ARCHIVE_BYTES
                or _measure_size(self._folder) > MAX_REPOSITORY_BYTES
            ):
                raise LimitExceeded(
                    f"{self._url} is over the limit of {MAX_REPOSITORY_BYTES} bytes for a repository, "
                    f"or of {archive.MAX_ARCHIVE_BYTES} for one commit as a tar archive."
                )
            if time.monotonic() > self._deadline:
                raise SourceUnreachable(f"Fetching {self._url} took over the limit of {web.MAX_SECONDS} s.")


def _make_environment(folder: Path, url: Url, addresses: list[str]) -> dict[str, str]:
    """Settings go here, since a command line shows the login to every user of the host."""
    config = _make_config(url, addresses)
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(folder),
        "LC_ALL": "C",
        "GIT_DIR": str(folder / "repository"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": url.scheme,
        "GIT_ALLOC_LIMIT": str(MAX_UNPACKED_BYTES),
        "GIT_CONFIG_COUNT": str(len(config)),
        **{f"GIT_CONFIG_KEY_{index}": key for index, key in enumerate(config)},
        **{f"GIT_CONFIG_VALUE_{index}": value for index, value in enumerate(config.values())},
    }


def _make_config(url: Url, addresses: list[str]) -> Mapping[str, str]:
    config = {
        "remote.origin.url": str(url),
        "http.followRedirects": "false",
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": str(settings.request_timeout),
        "fetch.recurseSubmodules": "false",
        "fetch.unpackLimit": "1",
        "maintenance.auto": "false",
    }
    if url.host not in addresses:
        pinned = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
        config["http.curloptResolve"] = f"{url.host}:{url.port}:{pinned}"
    if url.authorization:
        config["http.extraHeader"] = f"Authorization: {url.authorization}"
    if settings.cafile:
        config["http.sslCAInfo"] = settings.cafile
    return config


def _measure_size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            # git renames its temporary files meanwhile.
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total


def _describe_cause(errors: str) -> str:
    """git's own last words. It never saw the password in a URL, so it cannot repeat it."""
    lines = [line.strip() for line in errors.splitlines() if line.strip()]
    last = next((line for line in lines if line.startswith("fatal: ")), lines[-1] if lines else "it failed")
    if "could not read Username" in last:
        return "the server wants a login, or refused the one given"
    if re.search(r"returned error: 30\d", last):
        return "the server redirects, so give the repository's final URL"
    return last.removeprefix("fatal: ").rstrip(".:")[:300]
