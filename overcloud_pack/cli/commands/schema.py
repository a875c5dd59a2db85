"""``overcloud-pack schema``"""

import json
from typing import Any

import click
from pydantic import BaseModel, Field
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, SkipJsonSchema
from pydantic_core import core_schema

from tripleo_actions.configure.steps import Steps
from tripleo_actions.plan.inputs import References
from tripleo_actions.plan.plan_environment import LastPush, PlanEnvironment, Rules
from tripleo_actions.plan.policy import Policy
from tripleo_actions.plan.secrets.declared_secrets import Declaration
from tripleo_actions.plan.system_file import System


class _Settings(PlanEnvironment):
    """A plan's root template, environments, values, secrets, inputs and policy."""

    generated_secrets: dict[str, Declaration | str | int | None] | list[str] = Field({})
    inputs: References = Field({})
    policy: Policy | None = None
    # Only the pack writes these.
    plan_rules: SkipJsonSchema[Rules | None] = None
    last_push: SkipJsonSchema[LastPush | None] = None


MODELS: dict[str, type[BaseModel]] = {"system": System, "steps": Steps, "plan-environment": _Settings}
_NULL = {"type": "null"}
_SCALAR = {"type": ["string", "number", "boolean"]}


class _AsTyped(GenerateJsonSchema):
    """The models take more forms than they keep, and an editor must not mark those."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        found = super().model_schema(schema)
        found.setdefault("additionalProperties", False)
        if "required" not in found:
            found["type"] = ["object", "null"]
        return found

    def model_field_schema(self, schema: core_schema.ModelField) -> JsonSchemaValue:
        found = super().model_field_schema(schema)
        field: Any = schema["schema"]
        if field["type"] != "default":
            return found
        forms: list[JsonSchemaValue] = [*found.get("anyOf", [found])]
        inner = field["schema"]
        if inner["type"] == "function-before" and inner["schema"]["type"] not in ("literal", "dict"):
            forms.append(_SCALAR)
        return {"anyOf": forms if _NULL in forms else [*forms, _NULL]}

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {**super().str_schema(schema), "type": ["string", "number"]}


def make_schema(kind: str) -> str:
    found = MODELS[kind].model_json_schema(schema_generator=_AsTyped)
    return json.dumps({"$schema": _AsTyped.schema_dialect, **found, "title": kind}, indent=2)


@click.command()
@click.argument("kind", type=click.Choice(list(MODELS), case_sensitive=False), default="system")
def schema(kind: str) -> None:
    """Print the JSON Schema of system.yaml, configuration-steps.yaml or plan-environment.yaml.

    An editor completes and checks a file whose first line names it, as in the files that `init` writes.

    \b
    Example:
      overcloud-pack schema steps >.schemas/steps.json
    """
    click.echo(make_schema(kind))
