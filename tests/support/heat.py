"""A small Heat in memory, behind python-heatclient's interface.

It knows groups, provider templates and `get_param`, and replaces a resource whose properties change unless
its type is a Value or None. What the real Heat does with anything else is for the system tests.
"""

import copy
import json
import uuid
from datetime import datetime, timedelta
from itertools import count, islice
from types import SimpleNamespace

from heatclient import exc

GROUP = "OS::Heat::ResourceGroup"
IN_PLACE = ("OS::Heat::Value", "OS::Heat::None")


class Entry(SimpleNamespace):
    def to_dict(self):
        return vars(self)


def http_error(status, kind, message="It failed."):
    body = json.dumps({"error": {"type": kind, "message": message}, "explanation": message})
    return {400: exc.HTTPBadRequest, 404: exc.HTTPNotFound, 500: exc.HTTPInternalServerError}[status](body)


class MemoryHeat:
    """An operation ends at once, or with `slow` only at `finish`. `calls` lists what changed a stack."""

    def __init__(self):
        self.slow, self.calls, self.outputs, self._stacks, self._seconds = False, [], [], {}, count()
        self.stacks = SimpleNamespace(
            list=self._list,
            create=self._create,
            update=self._update,
            delete=self._delete,
            preview=self._preview,
            validate=lambda **request: {"Parameters": {}},
            get=self._get,
            template=lambda path: self._at(path).request["template"],
            files=lambda path: self._at(path).request["files"],
            environment=self._environment,
            export=self._export,
        )
        self.resources = SimpleNamespace(list=self._resources, get=self._resource, mark_unhealthy=self._mark)
        self.resource_types = SimpleNamespace(get=self._schema)
        self.events = SimpleNamespace(list=self._events, get=self._event)
        self.actions = SimpleNamespace(cancel_update=self._roll_back, cancel_without_rollback=self._stop)

    def stack(self, name):
        return self._stacks.get(name)

    def ids(self, name):
        """Each resource's physical id, by its path."""
        stack = self.stack(name)
        return {"/".join(path): resource.id for path, resource in stack.resources.items()} if stack else {}

    def finish(self, name, outcome="COMPLETE"):
        stack = self._stacks[name]
        stack.stack_status = stack.stack_status.replace("IN_PROGRESS", outcome)
        if stack.stack_status == "DELETE_COMPLETE":
            del self._stacks[name]

    def begin(self, name, action):
        """Any operation, such as CHECK, gives the stack a new time."""
        stack = self._stacks[name]
        stack.updated_time = (datetime(2030, 1, 1) + timedelta(seconds=next(self._seconds))).isoformat()
        stack.stack_status = f"{action}_IN_PROGRESS"
        self.calls.append((action, name))
        if not self.slow:
            self.finish(name)

    def _at(self, path):
        identity = path.split("/")[1].partition(":")[0]
        if found := next((stack for stack in self._stacks.values() if stack.id == identity), None):
            return found
        raise http_error(404, "EntityNotFound")

    def _list(self, filters):
        return [copy.copy(stack) for name, stack in self._stacks.items() if filters.get("name", name) == name]

    def _create(self, stack_name, **body):
        self._stacks[stack_name] = stack = Entry(
            stack_name=stack_name, id=uuid.uuid4().hex, stack_status_reason=""
        )
        stack.resources, stack.removed, stack.request = {}, {}, None
        self._apply(stack, "CREATE", **body)

    def _update(self, path, **body):
        self._apply(self._at(path), "UPDATE", **body)

    def _apply(self, stack, action, tags="", timeout_mins=None, **request):
        stack.before = stack.request, stack.resources
        stack.request, stack.tags = {"environment": {}, "files": {}, **request}, tags.split(",")
        resources = {}
        for path, new in _expanded(stack.request, stack.removed).items():
            old = stack.resources.get(path)
            resources[path] = new
            new.id = old.id if old and _change(old, new) != "replaced" else uuid.uuid4().hex
        stack.resources = resources
        self.begin(stack.stack_name, action)

    def _delete(self, path):
        self.begin(self._at(path).stack_name, "DELETE")

    def _stop(self, path):
        self.calls.append(("STOP", self._at(path).stack_name))
        self.finish(self._at(path).stack_name, "FAILED")

    def _roll_back(self, path):
        stack = self._at(path)
        stack.request, stack.resources = stack.before
        self.begin(stack.stack_name, "ROLLBACK")

    def _get(self, path, resolve_outputs=True):
        request = self._at(path).request
        values = _values(request["template"], request["environment"].get("parameters") or {}, request)
        return Entry(parameters={name: str(value) for name, value in values.items()}, outputs=self.outputs)

    def _environment(self, path):
        request = self._at(path).request
        hidden = {
            name
            for name, parameter in (request["template"].get("parameters") or {}).items()
            if parameter.get("hidden")
        }
        return request["environment"] | {
            section: {name: "******" if name in hidden else value for name, value in values.items()}
            for section, values in request["environment"].items()
            if section in ("parameters", "parameter_defaults")
        }

    def _export(self, path):
        raise http_error(400, "NotSupported")

    def _schema(self, kind):
        return {"properties": {"value": {"update_allowed": kind in IN_PLACE}}}

    def _resources(self, path, nested_depth=0):
        stack = self._at(path)

        def link(relation, inside):
            name, identity = "-".join([stack.stack_name, *inside]), ":".join([stack.id, *inside])
            return {"rel": relation, "href": f"memory://heat/stacks/{name}/{identity}"}

        return [
            Entry(
                resource_name=at[-1],
                resource_type=resource.written,
                physical_resource_id=resource.id,
                resource_status="CHECK_FAILED"
                if getattr(resource, "unhealthy", False)
                else "CREATE_COMPLETE",
                resource_status_reason="",
                links=[link("stack", at[:-1]), *[link("nested", at)] * resource.nests],
            )
            for at, resource in stack.resources.items()
            if len(at) <= nested_depth + 1
        ]

    def _events(self, path, sort_dir, **filters):
        """Only the listing from which the forecast finds what each resource was last given."""
        stack, inside = self._at(path), tuple(path.split("/")[1].split(":")[1:])
        return [
            Entry(
                id="1",
                resource_name=at[-1],
                physical_resource_id=resource.id,
                resource_status="CREATE_COMPLETE",
            )
            for at, resource in stack.resources.items()
            if at[:-1] == inside and sort_dir == "asc"
        ]

    def _event(self, path, name, event_id):
        stack, at = self._locate(path, name)
        return Entry(resource_properties=stack.resources[at].properties)

    def _locate(self, path, name):
        return self._at(path), (*path.split("/")[1].split(":")[1:], name)

    def _mark(self, path, name, unhealthy, reason):
        stack, at = self._locate(path, name)
        stack.resources[at].unhealthy = unhealthy

    def _resource(self, path, name, with_attr=()):
        stack, at = self._locate(path, name)
        if at not in stack.resources:
            raise http_error(404, "EntityNotFound")
        members = {inner[-1]: resource.id for inner, resource in stack.resources.items() if inner[:-1] == at}
        attributes = {"removed_rsrc_list": sorted(stack.removed.get(at, ())), "refs_map": members}
        return Entry(attributes=attributes, links=[])

    def _preview(self, stack_name, **request):
        return Entry(
            resources=[
                {
                    "stack_name": "-".join([stack_name, *at[:-1]]),
                    "resource_name": at[-1],
                    "resource_type": item.written,
                    "properties": item.properties,
                }
                for at, item in _expanded(request, {}).items()
                if not item.nests
            ]
        )


def _change(old, new):
    if old.type != new.type or getattr(old, "unhealthy", False):
        return "replaced"
    if old.properties == new.properties:
        return "unchanged"
    return "updated" if new.nests or new.type in IN_PLACE else "replaced"


def _values(template, given, request):
    defaults = request["environment"].get("parameter_defaults") or {}
    declared = (template.get("parameters") or {}).items()
    return {name: given.get(name, defaults.get(name, entry.get("default"))) for name, entry in declared}


def _resolved(data, values):
    if isinstance(data, dict):
        if isinstance(data.get("get_param"), str):
            return values.get(data["get_param"])
        return {key: _resolved(value, values) for key, value in data.items()}
    return [_resolved(item, values) for item in data] if isinstance(data, list) else data


def _expanded(request, removed):
    """Every resource by its path. `removed` has each group's removed members, and gains the new ones."""
    found, registry = {}, request["environment"].get("resource_registry") or {}

    def add(at, written, properties):
        kind = registry.get(written, written)
        is_file = kind in request["files"]
        nests = is_file or kind == GROUP
        found[at] = Entry(
            written=written, type="file" if is_file else kind, properties=properties, nests=nests
        )
        if is_file:
            add_all(at, json.loads(request["files"][kind]), properties)
        elif kind == GROUP:
            gone = removed.setdefault(at, set())
            gone |= {
                str(item)
                for policy in properties.get("removal_policies") or []
                for item in policy["resource_list"]
            }
            member = properties["resource_def"]
            for name in islice(
                (item for item in map(str, count()) if item not in gone), int(properties["count"])
            ):
                own = json.dumps(member.get("properties") or {}).replace("%index%", name)
                add((*at, name), member["type"], json.loads(own))

    def add_all(at, template, given):
        values = _values(template, given, request)
        for name, resource in (template.get("resources") or {}).items():
            add((*at, name), resource["type"], _resolved(resource.get("properties") or {}, values))

    add_all((), request["template"], request["environment"].get("parameters") or {})
    return found
