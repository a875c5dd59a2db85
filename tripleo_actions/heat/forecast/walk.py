"""Walks the live stack beside the new templates, and lists every change and every loss."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from overcloud_pack.errors import Problem
from tripleo_actions.heat.forecast import kinds, members
from tripleo_actions.heat.forecast.changes import Change, Forecast
from tripleo_actions.heat.forecast.definitions import Definitions, Node
from tripleo_actions.heat.forecast.live import LiveStack, Path, Resource
from tripleo_actions.heat.forecast.properties import get_value
from tripleo_actions.heat.forecast.servers import Server, name_by_own_paths
from tripleo_actions.heat.forecast.symbols import Pending, compute_digest, resolve
from tripleo_actions.heat.forecast.validation import CreatePreview
from tripleo_actions.heat.forecast.verdicts import Verdict, Verdicts
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.real_resources import Entry, RealResources, get_label

# These differ in every deployment, whether or not the plan has changed.
PER_DEPLOYMENT = ("DeployIdentifier", "UpdateIdentifier", "StackAction")

_DECIDED_LATE = "Heat decides that only during the update"


class Walk:
    def __init__(
        self,
        live: LiveStack,
        sent: Request,
        earlier: Sequence[Request],
        request: Request,
        created: CreatePreview,
        real: RealResources,
        to_replace: Collection[Path],
    ) -> None:
        self._live, self._created, self._real, self._to_replace = live, created, real, to_replace
        self.old = Definitions(sent, live)
        self.applied = (
            [self.old] if live.stack.is_complete else [Definitions(request, live) for request in earlier]
        )
        """The definitions that a live resource may have."""
        defaults = sent.environment.get("parameter_defaults") or {}
        added = () if request.is_plain else PER_DEPLOYMENT
        steady = request.with_defaults({name: defaults[name] for name in added if name in defaults})
        self.verdicts = Verdicts(self.old, request, real, to_replace)
        self._wiring = Verdicts(self.old, steady, real, to_replace, quick=True)
        self._new = self.verdicts.new
        self.found = Forecast()
        self.unknown_members: list[Problem] = []
        self.afterwards: list[Path] = []
        """Every resource that the stack will have, but for nested stacks."""

    def run(self) -> None:
        left_over = self._live.sort_out_replacements(self._holds_something)
        self._real.load(
            (collection, resource.physical_id)
            for resource in self._live.resources.values()
            if resource.physical_id and (collection := kinds.look_up(self.verdicts.type_of(resource)).real)
        )
        self._visit_stack((), None)
        for resource in left_over:
            if resource.was_created and self.verdicts.look_up(resource) is not None:
                self._remove(resource, Verdict("deleted", cause="an earlier deployment began to replace it"))
        holders = filter(self._holds_something, self._live.resources.values())
        self.found.changes = name_by_own_paths(
            self.found.changes, {holder.physical_id: holder.path for holder in holders}
        )
        self._note_renames()
        for resource in map(self._live.resources.__getitem__, self.found.staying):
            if _is_in_error(self.verdicts.look_up(resource)):
                told = "is in error, and Heat will not mend it. Mend it by hand, or deploy with `replace`"
                self.found.warnings.append(Problem(told, field=resource.name))

    def _visit_stack(self, path: Path, parent: Node | None) -> None:
        """One stack that stays: the root, or that of `parent`."""
        staying = self._list_staying(path, parent)
        for resource in self._live.children(path):
            stays = staying.pop(resource.path[-1], False)
            if stays:
                self._visit(resource)
            else:
                self._remove(
                    resource, Verdict("deleted", stays is False, "" if stays is False else _DECIDED_LATE)
                )
        for name in (name for name, exists in staying.items() if exists):
            self._add((*path, name))

    def _list_staying(self, path: Path, parent: Node | None, is_new: bool = False) -> dict[str, bool | None]:
        """Whether each resource of a stack exists afterwards. None if Heat learns it only later."""
        scope = (parent and parent.inside) if path else self._new.root
        present = [] if is_new else [child.path[-1] for child in self._live.children(path)]
        if scope and "heat_template_version" in scope.template:
            nodes = filter(None, map(scope.resource, scope.section("resources")))
            found = {node.path[-1]: self._exists(node) for node in nodes}
            if not path:
                self.found.members[""] = [name for name, exists in found.items() if exists is not False]
            return found
        if parent and parent.type in kinds.NESTING:
            after = members.forecast_members(self._live, self.old.at(path), parent, is_new)
            told = "is named for removal, but is neither a member's name nor its id in the group's refs"
            self.unknown_members += [
                Problem(f"{name} {told}", field="/".join(path)) for name in after.unknown
            ]
            if after.names is None:
                return dict.fromkeys(present)
            if parent.type == kinds.GROUP:
                self.found.members["/".join(path)] = after.names
            return dict.fromkeys(after.names, True)
        # Of a template that cannot be traced, such as CloudFormation's, the preview alone tells.
        return {name: self._created.has((*path, name)) or None for name in present}

    def _exists(self, node: Node) -> bool | None:
        old = self.old.at(node.path) if node.path[:-1] in self._live.resources or not node.path[:-1] else None
        if (
            old
            and node.condition is not True
            and self._live.stack.is_complete
            and compute_digest(old.condition) == compute_digest(node.condition)
        ):
            return node.path in self._live.resources
        with suppress(Pending):
            return bool(resolve(node.condition))
        return None

    def _visit(self, resource: Resource) -> None:
        path, new, kind = resource.path, self._new.at(resource.path), self.verdicts.type_of(resource)
        is_wiring = kinds.is_wiring(kind) and not self._is_member(resource)
        verdict = (self._wiring if is_wiring else self.verdicts).of(path)
        if verdict.effect == "added":
            self._add(path)
            return
        if verdict.effect == "replaced":
            if (
                path in self._to_replace or self.verdicts.look_up(resource) is None
            ) and resource.status != "CHECK_FAILED":
                self.found.to_mark[resource.name] = resource.stack
            self._remove(resource, verdict)
            self._add_inside(path, new)
        elif resource.nested and kind != kinds.REMOTE_STACK:
            self._visit_nested(resource, new)
            return
        elif verdict.effect != "unchanged":
            change = self._change("updated", resource, verdict)
            self.found.changes.append(replace(change, is_loss=verdict.effect == "erased"))
            if kind == kinds.SERVER:
                self.found.changes += Server(resource, self.old, self._real).list_dropped_ports(verdict)
        if not resource.nested:
            self.afterwards.append(path)
        if self._holds_something(resource) and verdict.renewal != "certainly":
            (self.found.doubtful if verdict.renewal else self.found.staying).append(path)

    def _visit_nested(self, resource: Resource, new: Node | None) -> None:
        listed = len(self.found.changes)
        if not kinds.is_wiring(self.verdicts.type_of(resource)):
            self._visit_stack(resource.path, new)
        if len(self.found.changes) > listed:
            self.found.changes.insert(listed, self._change("updated", resource, Verdict("updated")))

    def _remove(self, resource: Resource, verdict: Verdict) -> None:
        """List a resource that is deleted or replaced, and all that goes with it."""
        old, kind = self.old.at(resource.path), self.verdicts.type_of(resource)
        change = self._change(verdict.effect, resource, verdict)
        policy = self._deletion_policy(resource.path)
        # Heat takes a port's addresses for its replacement before it looks at the policy.
        retained = policy == "retain" and (kind, verdict.effect) != (kinds.PORT, "replaced")
        if retained or (old and "external_id" in old.written):
            self.found.changes.append(replace(change, effect="kept"))
            return
        notes = [
            verdict.cause,
            kinds.look_up(kind).when_gone,
            "a backup is made first" if policy == "snapshot" else "",
        ]
        if kind in kinds.DEPLOYMENTS and "DELETE" in (get_value(old, "actions") or ()):
            notes.append("its DELETE action runs on the server")
            self.found.warnings.append(Problem(notes[-1], field=resource.name))
        change = replace(change, cause="; ".join(filter(None, notes)))
        listed = len(self.found.changes)
        if not kinds.is_wiring(kind):
            # If Heat refuses to replace a resource, what is inside stays too.
            inner = Verdict("replaced" if change.refusable else "deleted", verdict.certain)
            for child in self._live.children(resource.path):
                self._remove(child, inner)
        if kind == kinds.SERVER:
            self.found.changes += Server(resource, self.old, self._real).list_what_goes_with_it(change)
        self.found.changes.insert(listed, replace(change, is_loss=self._is_lost(resource)))

    def _is_lost(self, resource: Resource) -> bool:
        if self._is_member(resource) and (resource.was_created or resource.nested):
            # A member that is only Heat's own wiring stands for a server that lives elsewhere.
            leaves = [
                resource for resource in (resource, *self._live.below(resource.path)) if not resource.nested
            ]
            if all(kinds.is_wiring(self.verdicts.type_of(leaf)) for leaf in leaves):
                return True
        real = self.verdicts.look_up(resource)
        # A creation that was cancelled or timed out may have left something that works.
        works = bool(real) and not _is_in_error(real)
        return self._holds_something(resource) and real is not None and (resource.was_created or works)

    def _deletion_policy(self, path: Path) -> str:
        """Empty unless it is the same in every definition that the resource may have."""
        nodes = filter(None, (world.at(path) for world in self.applied))
        with suppress(Pending):
            found = {str(resolve(node.rest["deletion_policy"])).lower() for node in nodes}
            return found.pop() if len(found) == 1 else ""
        return ""

    def _note_renames(self) -> None:
        added = [change.path for change in self.found.changes if change.kind == "added"]
        for index, change in enumerate(self.found.changes):
            old = self.old.at(change.path) if change.kind == "deleted" and not change.cause else None
            for path in added if old and old.written else ():
                new = self._new.at(path)
                if old and new and path[:-1] == change.path[:-1] and _looks_the_same(old, new):
                    cause = f"it seems renamed to {path[-1]}, but Heat makes that anew"
                    self.found.changes[index] = replace(change, cause=cause)
                    added.remove(path)
                    break

    def _add(self, path: Path) -> None:
        node, parent = self._new.at(path), self._live.resources.get(path[:-1])
        stack = parent.nested.partition("/")[0] if parent and parent.nested else None
        named = stack or "-".join([self._live.stack.name, *path[:-1]])
        self.found.changes.append(Change("added", "added", path, node.written_type if node else "", named))
        self.afterwards.append(path)
        self._add_inside(path, node)

    def _add_inside(self, path: Path, node: Node | None) -> None:
        for name, exists in self._list_staying(path, node, is_new=True).items():
            if exists is not False:
                self._add((*path, name))

    def _change(self, kind: str, resource: Resource, verdict: Verdict) -> Change:
        real = self.verdicts.look_up(resource)
        return Change(
            kind,
            verdict.effect,
            resource.path,
            resource.type,
            resource.stack.partition("/")[0],
            # The id of a wait condition's handle is a URL that lets anyone signal it.
            "" if real is None or "://" in resource.physical_id else resource.physical_id,
            certain=verdict.certain,
            cause=verdict.cause,
            properties=verdict.properties,
            label=get_label(real or {}),
        )

    def _holds_something(self, resource: Resource) -> bool:
        kind = self.verdicts.type_of(resource)
        old = self.old.at(resource.path)
        is_wrapper = (resource.nested and kind != kinds.REMOTE_STACK) or (old and old.is_file)
        return not is_wrapper and bool(kinds.look_up(kind).holds)

    def _is_member(self, resource: Resource) -> bool:
        parent = self._live.resources.get(resource.path[:-1])
        return parent is not None and self.verdicts.type_of(parent) in (kinds.GROUP, *kinds.SCALING_GROUPS)


def _is_in_error(thing: Entry | None) -> bool:
    return str((thing or {}).get("status")).lower() == "error"


def _looks_the_same(old: Node, new: Node) -> bool:
    same_text = old.written.get("properties") == new.written.get("properties")
    return old.type == new.type and (
        same_text or compute_digest(old.properties) == compute_digest(new.properties)
    )
