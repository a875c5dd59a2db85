"""A plan's stack, through Heat's API."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from heatclient import exc

from overcloud_pack.cloud import Cloud
from overcloud_pack.errors import Problem, ServiceRefused
from tripleo_actions.errors import StackRejected
from tripleo_actions.heat import probe
from tripleo_actions.heat.request import Request
from tripleo_actions.heat.tree import Tree
from tripleo_actions.plan.secrets import MASK, Secrets

PREVIEW_NAME = "overcloud-pack.preview"

_TAG = "overcloud-pack-deployment="
_REJECTED = "Heat rejected the stack: "
_NESTED_DEPTH = 100
_LONGEST_REASON = 4000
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
        return self.status.endswith("_COMPLETE") and not self.status.startswith(("ROLLBACK", "DELETE"))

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
        self._project_id = cloud.project_id
        self._by_application_credential = cloud.by_application_credential

    def find(self, name: str) -> Stack | None:
        # An administrator's listing spans all projects.
        for found in self._heat.stacks.list(filters={"name": name, "tenant": self._project_id}):
            changed_at = found.updated_time or found.creation_time
            tags = tuple(found.tags or ())
            return Stack(
                name, found.id, found.stack_status, found.stack_status_reason or "", tags, changed_at
            )
        return None

    def validate(self, request: Request, secrets: Secrets) -> dict[str, Any]:
        """Heat's tree of parameters, nested templates included."""
        with _rejections(secrets):
            tree = self._heat.stacks.validate(
                **request.to_dict(), show_nested=True, ignore_errors=_TYPE_UNAVAILABLE
            )
        return {key: value for key, value in tree.items() if key != "Environment"}

    def check_values(self, tree: Tree, values: Mapping[str, Any], secrets: Secrets) -> None:
        """Raise with every value that breaks a type or a constraint in `tree`."""
        declared = probe.declarations(tree, values)

        def fault(names: Collection[str]) -> str | None:
            try:
                request = probe.request({name: declared[name] for name in names}, values)
                self.imagine(request, secrets)
            except StackRejected as error:
                return error.message.removeprefix(_REJECTED)
            return None

        if declared and fault(declared):
            # Heat stops at the first fault.
            problems = (Problem(cause, field=name) for name in sorted(declared) if (cause := fault([name])))
            raise StackRejected("Heat refuses these values", problems)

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
        with _rejections(secrets):
            if stack:
                # PUT, not PATCH: a value that the plan no longer sets must not linger.
                self._heat.stacks.update(stack.path, **body)
            else:
                self._create(name, body)

    def _create(self, name: str, body: Mapping[str, Any]) -> None:
        try:
            self._heat.stacks.create(stack_name=name, **body)
        except exc.HTTPInternalServerError:
            if not self._by_application_credential:
                raise
            # Heat says only "Internal Error", and would do so on every retry.
            raise StackRejected(
                "Heat could not create the stack. It needs a trust, which Keystone by default refuses to "
                "application credentials. Log in with a password for a plan's first deployment."
            ) from None

    def imagine(
        self, request: Request, secrets: Secrets, name: str = PREVIEW_NAME
    ) -> list[Mapping[str, Any]]:
        """The resources that a new stack would have. A nested stack stands for its own."""
        with _rejections(secrets):
            return list(_flat(self._heat.stacks.preview(stack_name=name, **request.to_dict()).resources))

    def preview_update(
        self, stack: Stack, request: Request, secrets: Secrets, nested: bool
    ) -> dict[str, Any]:
        with _rejections(secrets):
            reply = self._heat.stacks.preview_update(stack.path, **request.to_dict(), show_nested=nested)
        return dict(reply["resource_changes"])

    def updatable_properties(self, resource_type: str) -> set[str]:
        """Those that can change in place. Heat does not know a type that only a registry names."""
        with suppress(exc.HTTPNotFound):
            schemas = self._heat.resource_types.get(resource_type)["properties"]
            return {name for name, schema in schemas.items() if schema.get("update_allowed")}
        return set()

    def delete(self, stack: Stack) -> None:
        with _rejections(Secrets()), suppress(exc.HTTPNotFound):
            self._heat.stacks.delete(stack.path)

    def outputs(self, stack: Stack) -> dict[str, Any]:
        listed = self._heat.stacks.get(stack.path).to_dict().get("outputs") or []
        return {output["output_key"]: output.get("output_value") for output in listed}

    def parameters(self, stack: Stack) -> dict[str, Any]:
        """The root template's parameters, as text."""
        return dict(self._heat.stacks.get(stack.path, resolve_outputs=False).parameters)

    def files(self, stack: Stack) -> dict[str, str]:
        return dict(self._heat.stacks.files(stack.path))

    def failures(self, stack: Stack) -> list[dict[str, Any]]:
        """Each failed resource, in nested stacks too."""
        listed = self._heat.resources.list(stack.path, nested_depth=_NESTED_DEPTH)
        return [
            {
                **brief(resource.to_dict()),
                "status": resource.resource_status,
                "reason": (resource.resource_status_reason or "")[:_LONGEST_REASON],
            }
            for resource in listed
            if resource.resource_status.endswith("_FAILED")
        ]

    def given_values(self, stack: Stack, names: Collection[str]) -> dict[str, Any]:
        """The values that the stack was given for these parameters, hidden ones too."""
        values = _given(self._heat.stacks.environment(stack.path), names)
        if MASK not in values.values():
            return values
        # Heat masks hidden values in a stack's environment; only its much larger export has them.
        try:
            return _given(self._heat.stacks.export(stack.path)["environment"], names)
        except (exc.HTTPBadRequest, exc.HTTPForbidden):
            raise ServiceRefused(
                f"Heat hides the passwords of stack {stack.name}, unless enable_stack_abandon is set. "
                "Put them under `passwords` in plan-environment.yaml, or set generate_passwords to false."
            ) from None

    def resource_values(self, stack: Stack, names: Collection[str]) -> dict[str, Any]:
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


@contextmanager
def _rejections(secrets: Secrets) -> Iterator[None]:
    try:
        yield
    except exc.HTTPException as error:
        told = error.error["error"] or {}
        # Heat answers some faults of a template with 500, but names them.
        named_fault = error.code == 500 and told.get("type") not in (
            None,
            "MessagingTimeout",
            "RemoteError",
            "DBError",
        )
        if error.code not in (400, 413) and not named_fault:
            raise
        reason = secrets.scrubbed(str(told.get("message") or error.error.get("explanation")))
        raise StackRejected(_REJECTED + reason[:_LONGEST_REASON]) from None


def _given(environment: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    values = {**(environment.get("parameter_defaults") or {}), **(environment.get("parameters") or {})}
    return {name: values[name] for name in names if values.get(name)}


def _flat(resources: list[Any]) -> Iterator[dict[str, Any]]:
    for each in resources:
        yield from _flat(each) if isinstance(each, list) else [each]


def brief(resource: Mapping[str, Any]) -> dict[str, Any]:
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
