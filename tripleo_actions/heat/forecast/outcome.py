"""Walks the live stack beside the new templates, and lists every change and every loss."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions.heat.forecast import kinds, members
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.imagined import Imagined
from tripleo_actions.heat.forecast.live import LiveStack, Path, Resource
from tripleo_actions.heat.forecast.questions import Questions
from tripleo_actions.heat.forecast.symbols import digest
from tripleo_actions.heat.forecast.verdicts import Verdicts
from tripleo_actions.heat.request import Request
from tripleo_actions.heat.stacks import Stack, Stacks
from tripleo_actions.plan.secrets import Secrets

# These differ in every deployment, whether or not the plan has changed.
PER_DEPLOYMENT = ("DeployIdentifier", "UpdateIdentifier", "StackAction")


@dataclass(frozen=True)
class Change:
    kind: str
    """added, updated, replaced or deleted."""
    path: Path
    type: str
    stack: str
    physical_id: str = ""
    is_loss: bool = False
    certain: bool = True
    cause: str = ""
    refusable: bool = False
    """Whether Heat can be told to refuse it. It can refuse to replace a resource, but not to delete one."""

    @property
    def name(self) -> str:
        return "/".join(self.path)

    def brief(self) -> dict[str, Any]:
        parent = self.path[-2] if len(self.path) > 1 else None
        return {
            "resource": self.path[-1],
            "type": self.type,
            "stack": self.stack,
            "parent": parent,
            "path": self.name,
        }

    def problem(self) -> Problem:
        told = f"{'would' if self.certain else 'may'} be {self.kind}"
        return Problem(f"{told} ({self.cause})" if self.cause else told, field=self.name)


@dataclass
class Forecast:
    changes: list[Change] = field(default_factory=list)
    blind: list[Path] = field(default_factory=list)
    """Resources that should stay, but have values that Heat learns only during the update."""
    members: dict[str, list[str]] = field(default_factory=dict)
    unknown_members: list[Problem] = field(default_factory=list)


def of_update(live: LiveStack, sent: Request, request: Request, secrets: Secrets) -> Forecast:
    """`sent` is the live stack's request, with as many of its hidden values as are known."""
    walk = _Walk(live, sent, request, Imagined(live.stacks, request, secrets, live.exists))
    walk.stack((), None)
    return walk.found


def of_creation(stacks: Stacks, name: str, request: Request, secrets: Secrets) -> Forecast:
    live = LiveStack(stacks, Stack(name, "", "", "", (), ""), exists=False)
    return of_update(live, Request({}, {}, {}), request, secrets)


class _Walk:
    def __init__(self, live: LiveStack, sent: Request, request: Request, imagined: Imagined) -> None:
        self._live, self._imagined = live, imagined
        self._old = Definitions(sent, live)
        self._new = Definitions(request, live, chain_types=self._chain_types)
        questions, updatable = Questions(self._new, imagined), cache(live.stacks.updatable_properties)
        earlier = sent.environment.get("parameter_defaults") or {}
        steady = request.with_defaults({name: earlier.get(name) for name in PER_DEPLOYMENT})
        self._verdicts, self._steady_verdicts = (
            Verdicts(self._old, each, self._chain_types, questions, updatable) for each in (request, steady)
        )
        self.found = Forecast()

    def stack(self, path: Path, parent: Node | None) -> None:
        """One stack that stays: the root, or that of `parent`."""
        staying = self._staying(path, parent)
        for resource in self._live.children(path):
            stays = staying.pop(resource.path[-1], False)
            if stays:
                self._kept(resource)
            else:
                self._gone(resource, "deleted", stays is False, "" if stays is False else _DECIDED_LATE)
        for name in (name for name, exists in staying.items() if exists):
            self._added((*path, name))

    def _staying(self, path: Path, parent: Node | None, is_new: bool = False) -> dict[str, bool | None]:
        """Whether each resource of a stack exists afterwards. None if Heat learns it only later."""
        scope = (parent and parent.inside) if path else self._new.root
        present = [] if is_new else [each.path[-1] for each in self._live.children(path)]
        if scope and "heat_template_version" in scope.template:
            nodes = filter(None, map(scope.resource, scope.section("resources")))
            return {node.path[-1]: self._exists(node) for node in nodes}
        if parent and parent.type in kinds.NESTING:
            after = members.after(self._live, self._imagined, self._old.at(path), parent, is_new)
            told = "is named for removal, but is neither a member's name nor its id in the group's refs"
            self.found.unknown_members += [
                Problem(f"{each} {told}", field="/".join(path)) for each in after.unknown
            ]
            if after.names is None:
                return dict.fromkeys(present)
            if parent.type == kinds.GROUP:
                self.found.members["/".join(path)] = after.names
            return dict.fromkeys(after.names, True)
        # Of a template that cannot be traced, such as CloudFormation's, the preview alone tells.
        return {name: self._imagined.has((*path, name)) or None for name in present}

    def _exists(self, node: Node) -> bool | None:
        exists, old = self._imagined.exists(node), self._old.at(node.path)
        if (
            exists is None
            and old
            and self._live.stack.settled
            and digest(old.condition) == digest(node.condition)
        ):
            return node.path in self._live.resources
        return exists

    def _kept(self, resource: Resource) -> None:
        verdict, new = self._verdicts.of(resource.path), self._new.at(resource.path)
        if not self._matters(resource):
            verdict = self._steady_verdicts.of(resource.path)
        if verdict.kind == "replaced":
            self._gone(resource, "replaced", verdict.certain, verdict.cause)
            self._add_inside(resource.path, new)
        elif new and new.type in kinds.STATELESS and resource.nested:
            return
        elif resource.nested and not (new and new.type == kinds.REMOTE_STACK):
            listed = len(self.found.changes)
            self.stack(resource.path, new)
            if len(self.found.changes) > listed:
                self.found.changes.insert(listed, _change("updated", resource))
        elif new and new.type == kinds.REMOTE_STACK and not self._same(new):
            change = _change("updated", resource)
            cause = "Heat does not tell what a remote stack would lose"
            self.found.changes.append(replace(change, is_loss=True, certain=False, cause=cause))
        else:
            if verdict.kind == "updated":
                self.found.changes.append(_change("updated", resource))
            if not verdict.certain and self._matters(resource):
                self.found.blind.append(resource.path)

    def _same(self, new: Node) -> bool:
        old = self._old.at(new.path)
        return old is not None and digest(old.properties) == digest(new.properties)

    def _gone(self, resource: Resource, kind: str, certain: bool, cause: str) -> None:
        old = self._old.at(resource.path)
        owned = not (old and "external_id" in old.written)
        is_loss = owned and self._matters(resource) and (resource.was_created or bool(resource.nested))
        refusable = kind == "replaced" and not certain
        change = replace(
            _change(kind, resource), is_loss=is_loss, certain=certain, cause=cause, refusable=refusable
        )
        self.found.changes.append(change)
        if not (old and old.type in kinds.STATELESS):
            for child in self._live.children(resource.path):
                self._gone(child, "deleted", certain, "")

    def _added(self, path: Path) -> None:
        node, parent = self._new.at(path), self._live.resources.get(path[:-1])
        stack = parent.nested.partition("/")[0] if parent and parent.nested else None
        named = stack or "-".join([self._live.stack.name, *path[:-1]])
        self.found.changes.append(Change("added", path, node.written_type if node else "", named))
        self._add_inside(path, node)

    def _add_inside(self, path: Path, node: Node | None) -> None:
        for name, exists in self._staying(path, node, is_new=True).items():
            if exists is not False:
                self._added((*path, name))

    def _matters(self, resource: Resource) -> bool:
        """Whether it is a group's member, or may hold state."""
        parent = self._old.at(resource.path[:-1]) if len(resource.path) > 1 else None
        is_member = parent is not None and parent.type in (kinds.GROUP, *kinds.SCALING_GROUPS)
        if len(resource.path) > 1 and parent is None:
            is_member = self._live.resources[resource.path[:-1]].type == kinds.GROUP
        return is_member or self._verdicts.holds_state(resource)

    def _chain_types(self, chain: Node) -> Any:
        with suppress(LookupError):
            return self._imagined.setting(chain, "resources")
        return None


_DECIDED_LATE = "Heat decides that only during the update"


def _change(kind: str, resource: Resource) -> Change:
    return Change(kind, resource.path, resource.type, resource.stack.partition("/")[0], resource.physical_id)


def by_kind(changes: list[Change]) -> Mapping[str, list[dict[str, Any]]]:
    return {
        kind: [each.brief() for each in changes if each.kind == kind]
        for kind in ("added", "updated", "replaced", "deleted")
    }
