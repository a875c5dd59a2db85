"""Traces each resource's properties through a request's templates, back to what they are made from."""

import uuid
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from overcloud_pack.caching import cached_property
from tripleo_actions.heat.forecast import kinds
from tripleo_actions.heat.forecast.live import LiveStack, Path
from tripleo_actions.heat.forecast.symbols import (
    OMITTED,
    Pending,
    Unknown,
    as_type,
    fill_index,
    make_plain,
    make_unknown_from,
    pass_on,
    pick,
    resolve,
    resolve_for_part,
    select_path,
)
from tripleo_actions.heat.request.stack_request import Request, parse_template
from tripleo_actions.plan.secrets.scrubbing import MASK

_FUNCTIONS = {
    *("list_join", "digest", "repeat", "str_split", "map_merge", "map_replace", "yaql", "filter", "contains"),
    *("str_replace", "str_replace_strict", "str_replace_vstrict", "make_url", "list_concat", "equals"),
    "list_concat_unique",
}
# A new argument gives these a new result.
_KEEPING_ARGUMENTS = ("list_join", "list_concat", "digest", "repeat", "str_replace", "make_url")
# Of other types, `get_resource` may give something else than the physical id.
_REFERRED_TO_BY_ID = (
    *(
        f"OS::{service}::"
        for service in ("Nova", "Neutron", "Cinder", "Glance", "Octavia", "Trove", "Manila")
    ),
    *(f"OS::Heat::{name}" for name in ("CloudConfig", "MultipartMime", "SoftwareConfig", "StructuredConfig")),
    "OS::Heat::TestResource",
)
# The attributes of other types may be secrets, such as a random string or a private key.
_PUBLIC_ATTRIBUTES = ("OS::Neutron::", "OS::Octavia::", kinds.SERVER, kinds.VOLUME)


def make_untraceable() -> Unknown:
    """Equal to nothing else."""
    return make_unknown_from(uuid.uuid4().hex, late=True, runtime=True)


@dataclass
class Definitions:
    """One request's definitions of the resources of a live stack."""

    request: Request
    live: LiveStack
    renewal: Callable[[Path], str | None] = lambda path: None
    """Whether a resource gets a new id: None, "certainly" or "possibly"."""
    changes: Callable[[Path], Collection[str]] = lambda path: ()
    """The properties that change in place."""
    is_live: bool = True
    """Whether the request is the one that the stack has."""
    hides: Callable[[str], bool] | None = None
    """With this, the mask stands for the parameters that it names, and for attributes that may be secrets."""
    _templates: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def root(self) -> "Scope":
        given = self.request.environment.get("parameters") or {}
        registry = self.request.environment.get("resource_registry") or {}
        return Scope(self, (), self.request.template, given, registry, frozenset())

    def at(self, path: Path) -> "Node | None":
        node = self.root.resource(path[0])
        for name in path[1:]:
            node = node and node.child(name)
        return node

    def find_scope_at(self, path: Path) -> "Scope | None":
        """The root template, or that of the resource at this path."""
        node = self.at(path) if path else None
        return (node.inside if node else None) if path else self.root

    def template(self, key: str) -> Mapping[str, Any] | None:
        if key not in self._templates:
            self._templates[key] = parse_template(self.request.files.get(key))
        found: Mapping[str, Any] | None = self._templates[key]
        return found


@dataclass
class Scope:
    """A template, with the values that one stack gives it."""

    world: Definitions
    path: Path
    template: Mapping[str, Any]
    given: Any
    registry: Mapping[str, Any]
    used: frozenset[str]
    _known: dict[tuple[str, str], Any] = field(default_factory=dict)

    def section(self, name: str) -> Mapping[str, Any]:
        return self.template.get(name) or {}

    def resource(self, name: Any) -> "Node | None":
        written = self.section("resources").get(name) if isinstance(name, str) else None
        if not isinstance(written, dict):
            return None
        node: Node = self._once(
            "resource",
            name,
            lambda: Node(
                self.world,
                (*self.path, name),
                str(written.get("type")),
                lambda: self.trace(written.get("properties") or {}),
                self.registry,
                self.used,
                self,
                written,
            ),
        )
        return node

    def output(self, name: str) -> Any:
        written = self.section("outputs").get(name) or {}

        def traced() -> Any:
            value = self.trace(written.get("value"))
            return (
                _trace_if(self.condition(written["condition"]), value, None)
                if "condition" in written
                else value
            )

        return self._once("output", name, traced)

    def condition(self, written: Any) -> Any:
        if isinstance(written, str):
            return self._once(
                "condition", written, lambda: self.condition(self.section("conditions").get(written))
            )
        if isinstance(written, dict) and written.keys() & {"not", "and", "or"}:
            ((name, parts),) = written.items()
            conditions = [self.condition(part) for part in (parts if name != "not" else [parts])]
            combine = any if name == "or" else all
            return make_unknown_from(
                name, conditions, compute=lambda: combine(resolve_for_part(conditions)) != (name == "not")
            )
        return self.trace(written)

    def trace(self, written: Any) -> Any:
        if isinstance(written, list):
            return [self.trace(item) for item in written]
        if not isinstance(written, dict):
            return written
        if len(written) == 1:
            ((name, arguments),) = written.items()
            if name == "if" and isinstance(arguments, list) and arguments:
                return _trace_if(self.condition(arguments[0]), *self.trace(arguments[1:3]))
            if name in ("get_param", "get_attr", "get_resource", "get_file", "Ref"):
                traced = self.trace(arguments)
                return self._fetch(name, *(traced if isinstance(traced, list) and traced else [traced]))
            if name in ("resource_facade", "Fn::GetAtt", "Fn::ResourceFacade"):
                return make_untraceable()
            if name in _FUNCTIONS or name.startswith("Fn::"):
                return self._call(name, self.trace(arguments))
        return {key: self.trace(item) for key, item in written.items()}

    def _call(self, function: str, arguments: Any) -> Unknown:
        @cache
        def compute() -> Any:
            values = (resolve if function.startswith(_KEEPING_ARGUMENTS) else resolve_for_part)(arguments)
            if function == "equals":
                return values[0] == values[1]
            return self.world.live.evaluate({function: values}, self.template.get("heat_template_version"))

        return make_unknown_from(function, arguments, compute=compute)

    def _fetch(self, function: str, name: Any, *keys: Any) -> Any:
        if not isinstance(name, str):
            return make_untraceable()
        if function == "get_file":
            return self.world.request.files.get(name)
        node = self.resource(name)
        if function == "get_param" or (function == "Ref" and node is None):
            return select_path(self.parameter(name), keys)
        if node is None:
            return make_untraceable()
        value = node.attribute(*keys) if function == "get_attr" else node.reference
        return pass_on(value if node.condition is True else _trace_if(node.condition, value, None))

    def parameter(self, name: str) -> Any:
        return self._once("parameter", name, lambda: self._parameter(name))

    def _parameter(self, name: str) -> Any:
        if name.startswith(("OS::", "AWS::")):
            # These never change, but a preview has others.
            return make_unknown_from(
                name, late=True, compute=lambda: self.world.live.pseudo_parameter(self.path, name)
            )
        is_passed = self.path and (isinstance(self.given, Unknown) or self.given.get(name) is not None)
        if name in self.world.request.pending and not is_passed:
            return make_unknown_from("input", name, late=True, runtime=True)
        if isinstance(self.given, Unknown):
            return make_unknown_from(
                self.given,
                name,
                self._default(name),
                runtime=True,
                compute=lambda: resolve(self._given_or_default(name, resolve_for_part(self.given).get(name))),
            )
        value = self.given.get(name)
        if isinstance(value, Unknown) and value.value is None:
            # It may turn out to be null, and then the default counts.
            return make_unknown_from(
                value,
                self._default(name),
                compute=lambda: resolve(self._given_or_default(name, resolve(value))),
            )
        return self._given_or_default(name, value)

    def _given_or_default(self, name: str, value: Any) -> Any:
        return self._default(name) if value is None or value is OMITTED else self._convert_type(name, value)

    def _default(self, name: str) -> Any:
        value = (self.world.request.environment.get("parameter_defaults") or {}).get(name)
        declared = self.section("parameters").get(name) or {}
        return self._convert_type(name, declared.get("default") if value is None else value)

    def _convert_type(self, name: str, value: Any) -> Any:
        declared, hides = self.section("parameters").get(name) or {}, self.world.hides
        if hides and value not in (None, "") and (value == MASK or declared.get("hidden") or hides(name)):
            return MASK
        if value == MASK:
            return make_unknown_from(uuid.uuid4().hex, runtime=True)
        return as_type(value, declared.get("type"))

    def _once(self, section: str, name: str, compute: Callable[[], Any]) -> Any:
        if (section, name) not in self._known:
            self._known[section, name] = compute()
        return self._known[section, name]


def _trace_if(condition: Any, then: Any = OMITTED, otherwise: Any = OMITTED) -> Unknown:
    branches = [branch for branch in (then, otherwise) if branch is not OMITTED]
    return make_unknown_from(
        "if", condition, branches, compute=lambda: resolve(then if resolve_for_part(condition) else otherwise)
    )


@dataclass
class Node:
    """One resource's definition."""

    world: Definitions
    path: Path
    written_type: str
    _trace_properties: Callable[[], Any]
    _registry: Mapping[str, Any]
    _used: frozenset[str]
    _scope: Scope | None = None
    written: Mapping[str, Any] = field(default_factory=dict)
    _members: dict[str, "Node | None"] = field(default_factory=dict)

    @cached_property
    def type(self) -> str:
        """The built-in type, or the file."""
        return kinds.resolve_type(self._registry, self.written_type, self.path[-1], self._used)[0]

    @property
    def is_file(self) -> bool:
        return self.type in self.world.request.files

    @cached_property
    def properties(self) -> Any:
        """A map, or one Unknown for all of them."""
        return self._trace_properties()

    def get(self, name: str) -> Any:
        if isinstance(self.properties, Unknown):
            return replace(
                self.properties, compute=lambda: resolve_for_part(self.properties).get(name, OMITTED)
            )
        return self.properties.get(name)

    @cached_property
    def condition(self) -> Any:
        return self._scope.condition(self.written.get("condition", True)) if self._scope else True

    @cached_property
    def rest(self) -> Any:
        """What Heat updates in place, apart from properties."""
        parts = {key: self.written.get(key) for key in ("metadata", "update_policy", "deletion_policy")}
        return self._scope.trace(parts) if self._scope else parts

    @cached_property
    def inside(self) -> Scope | None:
        template = self.world.template(self.type)
        if template is None:
            return None
        followed = kinds.resolve_type(self._registry, self.written_type, self.path[-1], self._used)[1]
        used = self._used | {name for name in followed if self._registry.get(name) == self.type}
        return Scope(self.world, self.path, template, self.properties, self._inner_registry, used)

    def child(self, name: str) -> "Node | None":
        if self.inside:
            return self.inside.resource(name)
        if name not in self._members:
            kind, properties = self._member(name)
            path = (*self.path, name)
            self._members[name] = (
                Node(self.world, path, kind, lambda: properties or {}, self._inner_registry, self._used)
                if isinstance(kind, str)
                else None
            )
        return self._members[name]

    @cached_property
    def reference(self) -> Any:
        if self.inside and "OS::stack_id" in self.inside.section("outputs"):
            return self.inside.output("OS::stack_id")
        renewal = self.world.renewal(self.path)

        def compute() -> str:
            resource = self.world.live.resources.get(self.path)
            if renewal or not (
                resource and resource.physical_id and self.type.startswith(_REFERRED_TO_BY_ID)
            ):
                raise Pending(renewal == "certainly" and self.type != kinds.NONE)
            return resource.physical_id

        return make_unknown_from(
            self.path, renewal, late=True, runtime=renewal == "possibly", compute=compute
        )

    def attribute(self, name: Any = None, *keys: Any) -> Any:
        if self.type == kinds.NONE:
            return make_unknown_from(kinds.NONE, late=True, compute=lambda: None)
        if self.type == kinds.VALUE and name == "value":
            return select_path(as_type(self.get("value"), self.get("type")), keys)
        if isinstance(name, str) and name.startswith("resource."):
            _, member, *inner = name.split(".", 2)
            child = self.child(member)
            return (
                make_untraceable()
                if child is None
                else child.attribute(*inner, *keys)
                if inner
                else child.reference
            )
        if self.inside:
            outputs = self.inside.section("outputs")
            if isinstance(name, str) and name in outputs:
                return select_path(self.inside.output(name), keys)
            return make_unknown_from(
                name, keys, [self.inside.output(output) for output in outputs], runtime=True
            )
        if self.type in kinds.NESTING:
            return self._of_members(name, keys)
        if self.is_file:
            return make_untraceable()
        return self._own_attribute(name, keys)

    def _own_attribute(self, name: Any, keys: tuple[Any, ...]) -> Any:
        world = self.world
        if world.hides and not self.type.startswith(_PUBLIC_ATTRIBUTES):
            return MASK
        followed = kinds.look_up(self.type).attributes.get(name) if isinstance(name, str) else None

        def compute() -> Any:
            renewal, changed = world.renewal(self.path), {*world.changes(self.path)}
            moves = renewal or (changed if followed is None else changed & {*followed})
            if not moves and isinstance(name, str):
                return pick(world.live.attribute(self.path, name), resolve_for_part([*keys]))
            if isinstance(name, str) and self.type.startswith("OS::Neutron::"):
                # Neutron gives back what it was given, such as a port's address.
                with suppress(Pending):
                    given = pick(resolve(self.get(name)), resolve([*keys]))
                    if given and isinstance(given, str):
                        return given
            raise Pending(renewal == "certainly" and followed == [] and not keys)

        properties = self.properties if followed is None else [self.get(name) for name in followed]
        return make_unknown_from(self.reference, properties, name, keys, runtime=True, compute=compute)

    def _of_members(self, name: Any, keys: tuple[Any, ...]) -> Any:
        def of(member: "Node | None") -> Any:
            if member is None:
                return make_untraceable()
            if name in ("refs", "refs_map"):
                return member.reference
            return (
                member.attribute(*keys)
                if name in ("attributes", "outputs", "outputs_list")
                else member.attribute(name, *keys)
            )

        members = [of(self.child(child.path[-1])) for child in self.world.live.children(self.path)]

        def compute() -> Any:
            """Of a group's list with one entry for each member."""
            is_list = name not in ("refs_map", "attributes", "removed_rsrc_list") and not (
                name == "refs" and keys
            )
            if self.type != kinds.GROUP or not is_list:
                raise Pending
            size, policies = resolve_for_part([self.get("count"), self.get("removal_policies")])
            if str(1 if size is None else size) != str(len(members)):
                raise Pending(str(size).isdecimal())
            named = {str(entry) for policy in policies or [] for entry in policy.get("resource_list") or []}
            present = self.world.live.children(self.path)
            if any({member.path[-1], member.physical_id} & named for member in present):
                raise Pending(differs=True)
            return resolve(members)

        settings = [self.get(setting) for setting in kinds.SETTINGS]
        return make_unknown_from(settings, name, keys, members, runtime=True, compute=compute)

    def _member(self, name: str) -> tuple[Any, Any]:
        """The type and the properties that a group or a chain gives a member."""
        live = self.world.live.resources.get((*self.path, name))
        if self.type == kinds.CHAIN:
            kind = live and live.type
            # The live stack's own definitions need no request for what its resources tell.
            with suppress(LookupError):
                kind = kind if self.world.is_live else pick(resolve(self.get("resources")), [name])
            return kind, self.get("resource_properties")
        definition = self.get("resource_def" if self.type == kinds.GROUP else "resource")
        if not isinstance(definition, dict) or self.type not in (kinds.GROUP, *kinds.SCALING_GROUPS):
            return None, None
        with suppress(LookupError):
            placeholder = make_plain(self.get("index_var")) or "%index%"
            return make_plain(definition.get("type")), fill_index(
                definition.get("properties"), placeholder, name
            )
        return None, None

    @cached_property
    def _inner_registry(self) -> Mapping[str, Any]:
        """A nested stack sees the entries under `resources` that are under its own name."""
        entries, name = self._registry.get("resources") or {}, self.path[-1]
        matching = [entries[key] for key in (*entries, name) if key in entries and fnmatchcase(name, key)]
        inner = {key: value for entry in matching if isinstance(entry, dict) for key, value in entry.items()}
        return {**self._registry, "resources": inner} if entries else self._registry
