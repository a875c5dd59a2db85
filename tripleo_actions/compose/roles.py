"""A role: one provider template with the files that it refers to."""

import hashlib
import json
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass

from overcloud_pack.caching import cached_property
from overcloud_pack.errors import LimitExceeded, Problem, suggest_name
from tripleo_actions.compose import provider
from tripleo_actions.compose.errors import InvalidRole
from tripleo_actions.plan.archives.tree import find_path_fault
from tripleo_actions.plan.files import Files
from tripleo_actions.plan.templates import links
from tripleo_actions.plan.templates.parsing import parse_template_data

MAX_FILES = 500
MAX_BYTES = 8 * 2**20

_OUR_PATH = re.compile(r"(?P<folder>providers/(?P<role>[^/]+)/v(?P<version>\d+)-[0-9a-f]{8}/).+")
_TUSKAR_PATH = re.compile(r"(?P<folder>)(.*/)?provider-(?P<role>[^/]+)-(?P<version>\d+)\.yaml")


@dataclass(frozen=True)
class RoleFiles:
    """The content of one version. `template` is the provider template's path among `files`."""

    template: str
    files: Files

    @cached_property
    def digest(self) -> str:
        digests = {path: hashlib.sha256(content).hexdigest() for path, content in self.files.items()}
        return hashlib.sha256(json.dumps([self.template, digests], sort_keys=True).encode()).hexdigest()

    @property
    def interface(self) -> provider.Interface:
        return provider.read_interface(self.files[self.template], self.template)

    def placed(self, role: str, version: int) -> "RoleFiles":
        """The same files where a plan keeps them.

        The digest keeps apart equal version numbers from the catalogues of two projects.
        """
        folder = f"providers/{role}/v{version}-{self.digest[:8]}/"
        return RoleFiles(folder + self.template, {folder + path: data for path, data in self.files.items()})


@dataclass(frozen=True)
class Origin:
    """What a template's path in a plan tells. `folder` is empty if the role has none to itself."""

    role: str
    version: int | None
    folder: str


def read_origin(path: str) -> Origin:
    if found := _OUR_PATH.fullmatch(path) or _TUSKAR_PATH.fullmatch(path):
        return Origin(found["role"], int(found["version"]), found["folder"])
    return Origin(posixpath.splitext(posixpath.basename(path))[0], None, "")


def gather(
    name: str,
    template: str | None,
    inline: Mapping[str, str],
    fetched: Files,
    bad_links: Mapping[str, str] | None = None,
) -> RoleFiles:
    """Check a role as it was given. Of fetched files, only those that it refers to are kept.

    `bad_links` says why some links of the source were not fetched. They count only if the role uses them.
    """
    given, stored_name = _index_by_clean_path(inline), f"provider-{name}.yaml"
    available = {**fetched, **given}
    if template is None or _is_path(template):
        path = _find_template(posixpath.normpath(template or f"{name}.yaml"), available, bad_links or {})
    else:
        path = stored_name
        _put(available, path, template.encode())
    _check_size({**given, path: available[path]})
    provider.read_interface(available[path], path)
    files = {
        **given,
        **{used: available[used] for used in _find_referred_to(path, available, bad_links or {})},
    }
    _check_size(files)
    return _put_in_usual_form(files, path, stored_name)


def _put_in_usual_form(files: dict[str, bytes], path: str, stored_name: str) -> RoleFiles:
    """Neither the template's own name nor a folder around everything makes another version."""
    template = posixpath.join(posixpath.dirname(path), stored_name)
    _put(files, template, files.pop(path))
    top = posixpath.commonpath(list(map(posixpath.dirname, files)))
    start = len(top) + 1 if top else 0
    return RoleFiles(template[start:], {file[start:]: files[file] for file in sorted(files)})


def _put(files: dict[str, bytes], path: str, template: bytes) -> None:
    if files.setdefault(path, template) != template:
        raise InvalidRole(f"The template is stored as {path}, so no other file may have that name.")


def _is_path(template: str) -> bool:
    return "\n" not in template and "heat_template_version" not in template


def _find_template(path: str, available: Files, bad_links: Mapping[str, str]) -> str:
    if path not in available:
        raise InvalidRole(
            _link_fault(path, bad_links)
            or f"There is no file {path[:200]!r}{suggest_name(path[:200], available)}. "
            "Give as `template` the text of a HOT template, or its path in `files` or the source."
        )
    return path


def _index_by_clean_path(inline: Mapping[str, str]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    problems = []
    for typed, text in inline.items():
        path = posixpath.normpath(typed)
        if fault := "given twice" if path in files else find_path_fault(path):
            problems.append(Problem(fault, typed))
        files[path] = text.encode()
    if problems:
        raise InvalidRole("Invalid file names", problems)
    return files


def _check_size(files: Files) -> None:
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
        raise LimitExceeded(f"A role may have {MAX_FILES} files, of {MAX_BYTES} bytes in all.")


def _find_referred_to(template: str, available: Files, bad_links: Mapping[str, str]) -> set[str]:
    found, queue = {template}, [links.Link(template, "template")]
    problems = []
    for file in queue:
        path = file.written
        if file.kind == "template":
            # For its error: a broken template lists no references.
            parse_template_data(available[path], path)
        for link in links.list_links(available[path], path, file.kind):
            field = "type" if link.kind == "template" else "get_file"
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link.written))
            if target == template:
                problems.append(Problem("refers back to the provider template", path, field=field))
            if target not in available:
                cause = _link_fault(target, bad_links) or _explain_absence(link.written, target, available)
                problems.append(Problem(cause, path, field=field))
                continue
            found.add(target)
            if (following := links.Link(target, link.kind)) not in queue:
                queue.append(following)
    if problems:
        raise InvalidRole("The role is not complete", dict.fromkeys(problems))
    return found


def _link_fault(path: str, bad_links: Mapping[str, str]) -> str | None:
    return next((cause for link, cause in bad_links.items() if f"{path}/".startswith(f"{link}/")), None)


def _explain_absence(reference: str, target: str, available: Files) -> str:
    if "://" in reference or target.startswith(("/", "../")):
        return (
            f"{reference} is outside the role; put the template and its files in one tree "
            "and give the template's path in it"
        )
    return f"{target} was not given{suggest_name(target, available)}"
