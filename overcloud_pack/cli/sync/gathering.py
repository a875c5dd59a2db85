"""Collects what a push sends: the tree, the files that flags name, and all that those refer to."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from overcloud_pack.cli.output.text import Failure
from overcloud_pack.cli.sync import git
from overcloud_pack.cli.sync.flags import Flags
from overcloud_pack.cli.sync.folder import MARKER, Folder, belongs_in_folder
from overcloud_pack.cli.sync.git_ignored import GitIgnored
from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import PackError, Problem
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.archives.tree import Budget
from tripleo_actions.plan.files import META_FILES, PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.intake import root_template, site_request
from tripleo_actions.plan.templates import links

_STEPS_FILE = "configuration-steps.yaml"

_ENVIRONMENT_SUFFIXES = (".yaml", ".yml")
_SOURCE = ".j2.yaml"
_NOT_ENVIRONMENTS = (".role.j2.yaml", ".network.j2.yaml")


@dataclass(frozen=True)
class Gathered:
    tree: dict[str, bytes]
    """The folder's own files."""
    added: dict[str, bytes]
    request: site_request.Request
    origins: dict[str, Path]
    """Where each file that a flag led to is on this machine."""
    warnings: list[Problem]
    ignored: list[str]
    """The folder's paths that stay behind because git ignores them."""
    missing: dict[str, Path]
    """Where each file that is referred to, and is not there, was looked for."""

    @property
    def files(self) -> dict[str, bytes]:
        return {**self.tree, **self.added}

    def relocate(self, problem: Problem, folder: Path | None) -> Problem:
        """Name the file as the user knows it."""
        name = problem.file or ""
        path = self.origins.get(name) or (folder / name if folder and name in self.tree else None)
        return replace(problem, file=shorten_path(path)) if path else problem


def gather(folder: Path | None, flags: Flags) -> Gathered:
    try:
        return _Gatherer(folder, flags).run()
    except OSError as error:
        raise Failure(f"Cannot read {error.filename}: {error.strerror}.") from error


def shorten_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def gather_template_with_files(template: str) -> tuple[str, dict[str, bytes]]:
    """A template's path, and it with all that it refers to, laid out as they are on this machine."""
    gathered = gather(None, Flags(template=template))
    top = os.path.commonpath([path.parent for path in gathered.origins.values()])
    names = {name: path.relative_to(top).as_posix() for name, path in gathered.origins.items()}
    return names[gathered.request.template or ""], {names[name]: gathered.added[name] for name in names}


class _Gatherer:
    """Without a folder, the root template's folder is the tree, and only what is referred to is taken."""

    def __init__(self, folder: Path | None, flags: Flags) -> None:
        self._folder, self._flags = folder, flags
        root = folder or (_make_absolute(flags.template).parent if flags.template else None)
        self._root = _make_absolute(root) if root else None
        self._left_out: dict[str, str] = {}
        self._budget = Budget()
        self._is_ignored = Folder(self._root).ignored() if self._root else lambda path: False
        self._git_ignored: list[str] = []
        self._tree = self._read_tree(folder) if folder else {}
        self._added: dict[str, bytes] = {}
        self._origins: dict[str, Path] = {}
        self._names: dict[Path, str] = {}
        self._links: dict[str, dict[str, str]] = {}
        self._absent: dict[str, Path] = {}
        self._followed: set[tuple[str, str]] = set()

    def run(self) -> Gathered:
        flags = self._flags
        if self._folder and not self._tree:
            raise Failure(f"{self._folder} holds no files.")
        template = self._take("-t", flags.template, "template")
        roles, networks = self._take("-r", flags.roles, "file"), self._take("-n", flags.networks, "file")
        others = {*self._origins.values()}
        chosen = [
            path for given in flags.environments for path in self._list_environment_files(given, others)
        ]
        environments = [self._take("-e", str(path), "environment") or "" for path in chosen]
        self._follow_tree(template)
        if self._names or self._links:
            own = links.Links.load(self._tree.get(links.LINKS_FILE, b""))
            self._added[links.LINKS_FILE] = own.merged(links.Links(files=self._links)).dump()
        root = self._root.resolve() if self._root else Path()
        sent = [path.parent.resolve() / path.name for path in self._origins.values()]
        # The site's repository says more than that of the templates.
        sent.sort(key=lambda path: path.is_relative_to(root))
        commit = git.commit_of([*sent, *(root / path for path in self._tree)], root if self._folder else None)
        request = site_request.Request(
            template=template,
            roles_file=roles,
            networks_file=networks,
            environments=environments,
            parameters=dict(flags.values),
            absent=sorted(self._absent),
            commit=commit.id if commit else None,
            dirty=commit.dirty if commit else None,
        )
        origins = self._origins | {
            meta: self._origins[path] for meta, path in request.meta_files.items() if path in self._origins
        }
        taken = {*self._tree, *self._added}
        warnings = [
            Problem(f"is left out: {cause}", path)
            for path, cause in self._left_out.items()
            if path not in taken
        ]
        if not self._folder and self._root:
            warnings += _check_left_beside(self._root, taken)
        ignored = [path for path in self._git_ignored if path not in taken]
        return Gathered(self._tree, self._added, request, origins, warnings, ignored, self._absent)

    def _read_tree(self, folder: Path) -> dict[str, bytes]:
        """Of what git ignores, only the files that the others refer to, or that a pull brought."""
        marker = Folder(folder).marker()
        git_ignored = GitIgnored(folder.resolve(), marker.digests if marker else ())
        found = archive.read_folder(
            folder, lambda path: self._is_ignored(path) or git_ignored(path), self._left_out
        )
        tree = new = {path: content for path, content in found.items() if belongs_in_folder(path)}
        while needed := {*git_ignored.list_needed_by(new)} - tree.keys():
            new = {}
            for path in sorted(path for path in needed if not self._is_ignored(path)):
                # As for any other link in the folder, its target must lie inside.
                if (folder / path).resolve().is_relative_to(folder.resolve()):
                    self._budget.spend((folder / path).stat().st_size)
                    new[path] = (folder / path).read_bytes()
            tree = tree | new
        self._git_ignored = git_ignored.skipped
        return tree

    def _follow_tree(self, template: str | None) -> None:
        """Bring the outside files that the folder's own root template and environments lead to.

        A pulled folder has its copies already, and a plan must not choose among this machine's files.
        """
        if (
            not (self._folder and self._root)
            or links.LINKS_FILE in self._tree
            or (self._root / MARKER).exists()
        ):
            return
        starts: list[tuple[str, links.Kind]] = []
        with suppress(PackError):
            plan = Plan("").changed({PLAN_ENVIRONMENT: b"", **self._tree})
            settings = plan_environment.load(plan)
            starts += [(path, "environment") for path in settings.paths]
            if not template:
                is_named = plan_environment.provides(plan, settings.template)
                roots = [settings.template] if is_named else root_template.list_candidates(plan)
                starts += [(path, "template") for path in roots if len(roots) == 1]
        named = {*self._origins}
        for name, kind in starts:
            if name in self._tree:
                self._follow(self._root / name, name, kind)
        for name in self._tree.keys() - named:
            self._origins.pop(name, None)

    def _locate(self, given: str) -> Path:
        """From the current folder or, failing that, from the tree."""
        path = _make_absolute(given)
        if self._root and (within := links.find_installed_path(str(path))):
            return self._root / within if self._folder else path
        if self._folder and self._root and not _exists(path) and _may_exist(self._root / given):
            return _make_absolute(self._root / given)
        return path

    def _list_environment_files(self, given: str, others: set[Path]) -> list[Path | str]:
        """A folder stands for its YAML files, by name."""
        folder = self._locate(given)
        if not (given and folder.is_dir()):
            return [given]
        inside = self._in_tree(folder / "_")
        is_ignored, prefix = (self._is_ignored, inside[:-1]) if inside else (Folder(folder).ignored(), "")
        names = {
            path.name.replace(_SOURCE, ".yaml")
            for path in folder.iterdir()
            if path.name.endswith(_ENVIRONMENT_SUFFIXES) and path.is_file() and path not in others
            if not (
                path.name.startswith(".") or path.name.endswith(_NOT_ENVIRONMENTS) or path.name in META_FILES
            )
            if not is_ignored(prefix + path.name)
        }
        if not names:
            raise Failure(f"-e {given}: the folder has no environment, that is no .yaml or .yml file.")
        return [folder / name for name in sorted(names)]

    def _take(self, flag: str, given: str | None, kind: links.Kind) -> str | None:
        """The plan's path for a file that a flag names."""
        if given is None:
            return None
        path = self._locate(given)
        if not given or path.is_dir():
            raise Failure(f"{flag} {given}: a file is needed here.")
        if not _exists(path):
            if not self._root and not Path(given).is_absolute() and not given.startswith(".."):
                return links.plan_path(given)  # A file that the plan has already.
            if not (
                links.find_installed_path(str(_make_absolute(given)))
                or (self._in_tree(path) and _may_exist(path))
            ):
                raise Failure(f"{flag} {given}: there is no such file.")
        name = self._name(path, path.parent.parent)
        self._follow(path, name, kind)
        return name

    def _follow(self, path: Path, name: str, kind: links.Kind) -> None:
        pending = [(path, name, kind)]
        while pending:
            pending += self._add(*pending.pop(), anchor=path.parent.parent)

    def _add(
        self, path: Path, name: str, kind: links.Kind, anchor: Path
    ) -> Iterator[tuple[Path, str, links.Kind]]:
        """Take one file, and yield those that it refers to."""
        if (name, kind) in self._followed or (
            links.find_installed_path(str(path)) and not self._in_tree(path)
        ):
            return
        self._followed.add((name, kind))
        if not path.is_file():
            if _find_source(path).is_file():
                self._read(_find_source(path), str(_find_source(Path(name))))
            elif not (self._folder and self._in_tree(path)):
                self._absent[name] = path
            return
        for link in links.list_links(self._read(path, name), name, kind):
            if (written := links.find_local_path(link.written)) is None or "\0" in written:
                continue
            target = _make_absolute(path.parent / written)
            target_name = self._name(target, anchor)
            if links.Links().resolve(link.written, name) != target_name:
                self._links.setdefault(name, {})[link.written] = target_name
            if not (self._in_tree(target) and self._is_ignored(target_name)):
                yield target, target_name, link.kind

    def _read(self, path: Path, name: str) -> bytes:
        self._origins[name] = path
        if name in self._tree and self._in_tree(path):
            return self._tree[name]
        if name not in self._added:
            self._budget.spend(path.stat().st_size)
            self._added[name] = path.read_bytes()
        return self._added[name]

    def _in_tree(self, path: Path) -> str | None:
        if self._root:
            for root, file in ((self._root, path), (self._root.resolve(), path.parent.resolve() / path.name)):
                if file.is_relative_to(root):
                    return file.relative_to(root).as_posix()
        return None

    def _name(self, path: Path, anchor: Path) -> str:
        """An outside file keeps its path in its git repository, or else its path from `anchor`.

        Neither depends on the current folder, nor on where the repository is checked out.
        """
        if name := self._in_tree(path) or links.find_installed_path(str(path)):
            return name
        if path not in self._names:
            start = git.find_repository(path.parent) or anchor
            parts = [part for part in Path(os.path.relpath(path, start)).parts if part != ".."]
            # A pulled folder holds earlier copies, which the files themselves replace.
            taken = {links.LINKS_FILE, *self._names.values(), *self._added}
            taken |= set() if links.LINKS_FILE in self._tree else self._tree.keys()
            names = (
                "/".join([site_request.FOLDER + (str(number) if number > 1 else ""), *parts])
                for number in range(1, len(taken) + 2)
            )
            self._names[path] = next(name for text in names if (name := text.replace("//", "/")) not in taken)
        return self._names[path]


def _make_absolute(path: str | Path) -> Path:
    """Links are not followed, since python-heatclient resolves references against the name that it got."""
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


def _find_source(path: Path) -> Path:
    return path.parent / (path.name.removesuffix(".yaml") + _SOURCE)


def _exists(path: Path) -> bool:
    return path.exists() or _find_source(path).is_file()


def _may_exist(path: Path) -> bool:
    """Only the cloud knows the names that a source for each role or network generates."""
    return _exists(path) or any(
        path.name.endswith(_NOT_ENVIRONMENTS) for path in path.parent.glob(f"*{_SOURCE}")
    )


def _check_left_beside(folder: Path, taken: Collection[str]) -> list[Problem]:
    """`-t` alone sends what `openstack stack create` does, so a policy or steps beside it would be missed."""
    told = "is not sent with -t alone. To use it, give its folder as DIR"
    names = [
        name for name in (PLAN_ENVIRONMENT, _STEPS_FILE) if name not in taken and (folder / name).is_file()
    ]
    for name in names:
        if name == _STEPS_FILE or re.search(
            r"(?m)^policy\b", decode_text((folder / name).read_bytes(), "replace")
        ):
            raise Failure(f"{name} {told}. Otherwise move it away.")
    return [Problem(told, name) for name in names]
