"""The inputs with which a workflow chooses among a source's files."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from overcloud_pack.framework.inputs import InputGroup
from tripleo_actions.inputs import Names
from tripleo_actions.plan.intake.site_request import Request
from tripleo_actions.plan.templates.links import plan_path

Exact = Annotated[
    bool,
    Field(description="Make the plan equal to the source and the choices. Of the rest, only secrets stay."),
]


@dataclass(frozen=True)
class Choices(InputGroup):
    """Each path is one in the source or the plan, or under TripleO's install path."""

    template: Annotated[str | None, Field(description="The root template.")] = None
    roles_file: Annotated[str | None, Field(description="The file to take as roles_data.yaml.")] = None
    networks_file: Annotated[str | None, Field(description="The file to take as network_data.yaml.")] = None
    environments: Annotated[
        Names | None, Field(description="Environment files to use, in order, after the source's own.")
    ] = None
    parameters: Annotated[dict[str, Any] | None, Field(description="Values to set, by name.")] = None

    @property
    def request(self) -> Request:
        return Request(
            template=plan_path(self.template) if self.template else None,
            roles_file=plan_path(self.roles_file) if self.roles_file else None,
            networks_file=plan_path(self.networks_file) if self.networks_file else None,
            environments=[plan_path(path) for path in self.environments or () if path.strip()],
            parameters=self.parameters or {},
        )
