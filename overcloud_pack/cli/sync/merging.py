"""Merges two people's edits of a meta file, key by key."""

from collections.abc import Hashable
from typing import Any

from overcloud_pack import yaml_io
from overcloud_pack.errors import InvalidFile, Problem
from overcloud_pack.values import are_same
from overcloud_pack.yaml_io.yaml_edit import COMMENT, find_comments, rewrite
from tripleo_actions.plan.files import PLAN_ENVIRONMENT

_ABSENT: Any = object()

Location = tuple[str, ...]


def merge_file(
    path: str, base: bytes, mine: bytes, theirs: bytes, deletions: bool = True
) -> tuple[bytes, list[Problem]]:
    """The file with both sides' edits, or the conflicts. Without `deletions`, `mine` removes nothing."""
    try:
        sides = [yaml_io.load(content, path) for content in (base, mine, theirs)]
    except InvalidFile as error:
        return mine, error.problems
    merge = _Merge(deletions, section_depth=int(path == PLAN_ENVIRONMENT))
    data = merge.values((), *sides)
    conflicts = [Problem("both changed it", path, field=".".join(at) or None) for at in merge.conflicts]
    if conflicts:
        return mine, conflicts
    # One side's text is the start, and must have the comments that either side wrote.
    wanted = {*find_comments(mine), *find_comments(theirs)} - {*find_comments(base)}
    starts = (
        (theirs, mine)
        if find_comments(mine) == find_comments(base) != find_comments(theirs)
        else (mine, theirs)
    )
    for start in starts:
        if wanted <= {*find_comments(content := rewrite(start, data, path))}:
            return content, []
    content = rewrite(mine, data, path).rstrip(b"\r\n")
    newline = b"\r\n" if b"\r\n" in mine else b"\n"
    others = [item for item in COMMENT.findall(theirs) if item in wanted - {*find_comments(content)}]
    return newline.join([content, *others, b""]), []


class _Merge:
    def __init__(self, deletions: bool, section_depth: int) -> None:
        self._deletions, self._section_depth = deletions, section_depth
        self.conflicts: list[Location] = []

    def values(self, at: Location, base: Any, mine: Any, theirs: Any) -> Any:
        # A push never removes a password, so one that the folder lacks was not deleted.
        if mine is _ABSENT and (not self._deletions or at[:1] == ("passwords",)):
            return theirs
        if are_same(mine, theirs) or are_same(mine, base):
            return theirs
        given = [side for side in (base, mine, theirs) if side is not _ABSENT and side is not None]
        old, own, other = (_index_by_key(side, at) for side in (base, mine, theirs))
        # A section that is absent is an empty one. An entry that is absent was added or removed whole.
        comparable = len({*map(type, given)}) == 1 and (len(given) == 3 or len(at) <= self._section_depth)
        if old is None or own is None or other is None or not comparable:
            if not are_same(theirs, base):
                self.conflicts.append(at)
            return mine
        is_list = isinstance(given[0], list)
        entries = {
            key: self.values((*at, str(key)), *(side.get(key, _ABSENT) for side in (old, own, other)))
            for key in self._order([*old], [*own], [*other], at, is_list)
        }
        present = {key: value for key, value in entries.items() if value is not _ABSENT}
        if not present and mine in (_ABSENT, None):
            return mine
        return [*present.values()] if is_list else present

    def _order(
        self, base: list[Any], mine: list[Any], theirs: list[Any], at: Location, matters: bool
    ) -> list[Any]:
        shared = {*base} & {*mine} & {*theirs}
        old, own, other = ([key for key in side if key in shared] for side in (base, mine, theirs))
        if matters and old != own != other != old:
            self.conflicts.append((*at, "the order"))
        order, rest = ([*theirs], mine) if own == old else ([*mine], theirs)
        for index, key in enumerate(rest):
            if key not in order:
                following = next((item for item in rest[index + 1 :] if item in order), None)
                order.insert(len(order) if following is None else order.index(following), key)
        return order


def _index_by_key(value: Any, at: Location) -> dict[Hashable, Any] | None:
    """A map, or a list of roles, networks or environments. None for what changes only as a whole."""
    if value is _ABSENT or value is None:
        return {}
    if isinstance(value, dict):
        return value
    if not isinstance(value, list) or at not in ((), ("environments",)):
        return None
    entries = [entry for entry in value if entry]
    keyed: dict[Hashable, Any] = {_identify_entry(entry): entry for entry in entries}
    return keyed if len(keyed) == len(entries) else None


def _identify_entry(entry: Any) -> str:
    return str(entry.get("name") or entry.get("path") or "inline") if isinstance(entry, dict) else str(entry)
