"""A plan's stack, through Heat's API."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from typing import Any

from cachetools import TTLCache, cached
from heatclient import exc

from overcloud_pack.errors import Problem, ServiceRefused
from overcloud_pack.services.cloud import Cloud
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat.request.stack_request import Request
from tripleo_actions.heat.stacks.rejections import translate_rejections
from tripleo_actions.heat.validation import probe
from tripleo_actions.heat.validation.tree import Tree
from tripleo_actions.plan.secrets.masking import Secrets
from tripleo_actions.plan.secrets.scrubbing import MASK

PREVIEW_NAME = "overcloud-pack.preview"
AT_QUOTA = "maximum stacks per tenant"

_TAG = "overcloud-pack-deployment="
_NESTED_DEPTH = 100
_SCHEMA_SECONDS = 600
# A resource type whose service the cloud lacks: a plan may be written before the cloud has it.
_TYPE_UNAVAILABLE = "99001"


@dataclass(frozen=True)
class Stack:
    name: str
    id: str
    status: str
    reason: str
    tags: tuple[str, ...]
    changed_at: str

    @property
    def path(self) -> str:
        return f"{self.name}/{self.id}"

    @property
    def in_progress(self) -> bool:
        return self.status.endswith("_IN_PROGRESS")

    @property
    def deployed(self) -> bool:
        return self.is_complete and self.action not in ("ROLLBACK", "DELETE", "SUSPEND")

    @property
    def is_complete(self) -> bool:
        """Whether its last operation went through, so that its resources match its templates."""
        return self.status.endswith("_COMPLETE")

    @property
    def action(self) -> str:
        return self.status.partition("_")[0]

    @property
    def version(self) -> str:
        """Changes with every operation on the stack."""
        return f"{self.id} {self.changed_at} {self.status} {self.deployment_id}"

    @property
    def deployment_id(self) -> str | None:
        """Heat stores the tag with the operation, so it tells whether a deployment has reached Heat."""
        return next((tag.removeprefix(_TAG) for tag in self.tags if tag.startswith(_TAG)), None)


class Stacks:
    def __init__(self, cloud: Cloud) -> None:
        self._heat = cloud.heat
        self.project_id = cloud.project_id

    def find(self, name: str) -> Stack | None:
        return next((stack for stack in self.find_named_like(name) if stack.name == name), None)

    def find_named_like(self, name: str) -> Iterator[Stack]:
        """On MariaDB, Heat takes names that differ in letter case for the same."""
        return self.all(name=name)

    def all(self, **filters: str) -> Iterator[Stack]:
        # An administrator's listing spans all projects.
        for found in self._heat.stacks.list(filters={**filters, "tenant": self.project_id}):
            changed_at = found.updated_time or found.creation_time
            tags = tuple(found.tags or ())
            reason = found.stack_status_reason or ""
            yield Stack(found.stack_name, found.id, found.stack_status, reason, tags, changed_at)

    def validate(self, request: Request, secrets: Secrets) -> dict[str, Any]:
        """Heat's tree of parameters, nested templates included."""
        with translate_rejections(secrets):
            tree = self._heat.stacks.validate(
                **request.to_dict(), show_nested=True, ignore_errors=_TYPE_UNAVAILABLE
            )
        return {key: value for key, value in tree.items() if key != "Environment"}

    def check_values(self, tree: Tree, values: Mapping[str, Any], secrets: Secrets) -> None:
        """Raise with every value that breaks a type or a constraint in `tree`."""
        if reasons := self.find_bad_values(probe.collect_declarations(tree, values), values, secrets):
            problems = (Problem(reason, field=name) for name, reason in reasons.items())
            raise StackRejected("Heat refuses these values", problems)

    def find_bad_values(
        self, declared: Mapping[str, list[dict[str, Any]]], values: Mapping[str, Any], secrets: Secrets
    ) -> dict[str, str]:
        """Heat's reason for each value that does not fit the ways in which it is declared."""

        def find_fault(names: Collection[str]) -> str | None:
            try:
                self.preview_create(
                    probe.build_request({name: declared[name] for name in names}, values), secrets
                )
            except StackRejected as error:
                # A project at its quota of stacks may preview no new one.
                return None if AT_QUOTA in error.reason else error.reason
            return None

        # Heat stops at the first fault.
        suspects = sorted(declared) if declared and find_fault(declared) else []
        return {name: reason for name in suspects if (reason := find_fault([name]))}

    def deploy(
        self,
        name: str,
        stack: Stack | None,
        request: Request,
        deployment_id: str,
        minutes: int,
        secrets: Secrets,
    ) -> None:
        tags = [tag for tag in (stack.tags if stack else ()) if not tag.startswith(_TAG)]
        body = {**request.to_dict(), "timeout_mins": minutes, "tags": ",".join([*tags, _TAG + deployment_id])}
        with translate_rejections(secrets):
            if stack:
                # PUT, not PATCH: a value that the plan no longer sets must not linger.
                self._heat.stacks.update(stack.path, **body)
            else:
                self._heat.stacks.create(stack_name=name, **body)

    def preview_create(
        self, request: Request, secrets: Secrets, name: str = PREVIEW_NAME
    ) -> list[Mapping[str, Any]]:
        """The resources that a new stack would have. A nested stack stands for its own."""
        with translate_rejections(secrets):
            return list(
                _flatten_resources(self._heat.stacks.preview(stack_name=name, **request.to_dict()).resources)
            )

    def preview_update(self, path: str, request: Request, secrets: Secrets) -> None:
        """Raise if Heat would refuse this update of the stack of this name and id, which may be nested."""
        with translate_rejections(secrets):
            self._heat.stacks.preview_update(path, **request.to_dict())

    @cached(TTLCache(2000, _SCHEMA_SECONDS), key=lambda self, kind: (self.project_id, kind), lock=Lock())
    def schema(self, kind: str) -> Mapping[str, Any]:
        """A type's properties. Heat describes no type that it hides, or that only a registry names."""
        with suppress(exc.HTTPNotFound, exc.HTTPBadRequest):
            return dict(self._heat.resource_types.get(kind)["properties"])
        return {}

    def mark_unhealthy(self, stack_path: str, name: str, unhealthy: bool, reason: str) -> None:
        """Heat's next update replaces a resource that is marked so."""
        self._heat.resources.mark_unhealthy(stack_path, name, unhealthy, reason)

    def delete(self, stack: Stack) -> None:
        with translate_rejections(Secrets()), suppress(exc.HTTPNotFound):
            self._heat.stacks.delete(stack.path)

    def outputs(self, stack: Stack) -> dict[str, Any]:
        return self.read_outputs_and_errors(stack)[0]

    def read_outputs_and_errors(self, stack: Stack) -> tuple[dict[str, Any], dict[str, str]]:
        """An output that Heat cannot resolve is null, and has an error."""
        listed = self._heat.stacks.get(stack.path).to_dict().get("outputs") or []
        errors = {entry["output_key"]: entry["output_error"] for entry in listed if entry.get("output_error")}
        return {entry["output_key"]: entry.get("output_value") for entry in listed}, errors

    def stop(self, stack: Stack, rollback: bool) -> None:
        """Heat refuses if the operation has ended meanwhile, which is as good."""
        actions = self._heat.actions
        with suppress(exc.HTTPBadRequest, exc.HTTPNotFound):
            (actions.cancel_update if rollback else actions.cancel_without_rollback)(stack.path)

    def read_request(self, stack: Stack) -> Request:
        """What the stack was last sent. Heat masks the hidden values."""
        return Request(self._heat.stacks.template(stack.path), self.environment(stack), self.files(stack))

    def environment(self, stack: Stack) -> dict[str, Any]:
        return dict(self._heat.stacks.environment(stack.path))

    def resources(self, stack: Stack) -> list[dict[str, Any]]:
        return [item.to_dict() for item in self._heat.resources.list(stack.path, nested_depth=_NESTED_DEPTH)]

    def attributes(self, stack_path: str, name: str, *more: str) -> dict[str, Any]:
        """Heat gives some attributes only if `more` names them."""
        options = {"with_attr": list(more)} if more else {}
        return dict(self._heat.resources.get(stack_path, name, **options).attributes or {})

    def list_own_events(self, stack_path: str) -> list[dict[str, Any]]:
        """Oldest first, without those of nested stacks."""
        return [event.to_dict() for event in self._heat.events.list(stack_path, sort_dir="asc")]

    def read_event_properties(self, stack_path: str, name: str, event_id: str) -> dict[str, Any]:
        return dict(self._heat.events.get(stack_path, name, event_id).resource_properties or {})

    def events(self, stack: Stack, limit: int) -> list[dict[str, Any]]:
        """The newest first, those of nested stacks too."""
        listed = self._heat.events.list(stack.path, nested_depth=_NESTED_DEPTH, sort_dir="desc", limit=limit)
        return [event.to_dict() for event in listed]

    def parameters(self, stack: Stack) -> dict[str, Any]:
        """The root template's parameters, as text."""
        return dict(self._heat.stacks.get(stack.path, resolve_outputs=False).parameters)

    def files(self, stack: Stack) -> dict[str, str]:
        return dict(self._heat.stacks.files(stack.path))

    def failures(self, stack: Stack) -> list[dict[str, Any]]:
        """Each failed resource, in nested stacks too."""
        return [
            {
                **summarize_resource(resource),
                "status": resource["resource_status"],
                "reason": resource["resource_status_reason"] or "",
            }
            for resource in self.resources(stack)
            if resource["resource_status"].endswith("_FAILED")
        ]

    def read_given_values(self, stack: Stack, names: Collection[str]) -> dict[str, Any]:
        """The values that the stack was given for these parameters, hidden ones too."""
        values = _read_given_values(self._heat.stacks.environment(stack.path), names)
        if MASK not in values.values():
            return values
        # Heat masks hidden values in a stack's environment; only its much larger export has them.
        try:
            return _read_given_values(self._heat.stacks.export(stack.path)["environment"], names)
        except (exc.HTTPBadRequest, exc.HTTPForbidden):
            raise ServiceRefused(
                f"Heat hides the passwords of stack {stack.name}, unless enable_stack_abandon is set. "
                "Put them under `passwords` in plan-environment.yaml, or set generate_passwords to false."
            ) from None

    def read_resource_values(self, stack: Stack, names: Collection[str]) -> dict[str, Any]:
        """The `value` attribute of those of these top-level resources that exist."""
        present = {resource.resource_name for resource in self._heat.resources.list(stack.path)}
        found = {name: self._heat.resources.get(stack.path, name).attributes for name in present & {*names}}
        return {name: attributes["value"] for name, attributes in found.items() if attributes.get("value")}

    def has_nested_resource(self, stack: Stack, parent: str, name: str) -> bool:
        with suppress(exc.HTTPNotFound):
            for link in self._heat.resources.get(stack.path, parent).links:
                if link["rel"] == "nested":
                    return bool(self._heat.resources.get(link["href"].partition("/stacks/")[2], name))
        return False


def _read_given_values(environment: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    values = {**(environment.get("parameter_defaults") or {}), **(environment.get("parameters") or {})}
    return {name: values[name] for name in names if values.get(name)}


def _flatten_resources(resources: list[Any]) -> Iterator[dict[str, Any]]:
    for resource in resources:
        yield from _flatten_resources(resource) if isinstance(resource, list) else [resource]


def summarize_resource(resource: Mapping[str, Any]) -> dict[str, Any]:
    links = {link["rel"]: link["href"] for link in resource.get("links", [])}
    in_stack = (
        resource.get("stack_name") or links.get("stack", "").rpartition("/stacks/")[2].partition("/")[0]
    )
    return {
        "resource": resource["resource_name"],
        "type": resource["resource_type"],
        "stack": in_stack,
        "parent": resource.get("parent_resource"),
    }
