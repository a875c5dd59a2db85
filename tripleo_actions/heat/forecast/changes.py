"""What a forecast finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from overcloud_pack.errors import Problem
from tripleo_actions.heat.forecast.kinds import Effect
from tripleo_actions.heat.forecast.live import Path
from tripleo_actions.heat.forecast.properties import PropertyChange

KINDS = ("added", "updated", "replaced", "deleted")


@dataclass(frozen=True)
class Change:
    kind: str
    """What Heat calls it, one of KINDS. To Heat, a rebuild is an update."""
    effect: Effect
    path: Path
    type: str
    stack: str
    physical_id: str = ""
    is_loss: bool = False
    certain: bool = True
    cause: str = ""
    properties: tuple[PropertyChange, ...] = ()
    label: str = ""
    """The name or the address by which people know the real thing."""

    @property
    def name(self) -> str:
        return "/".join(self.path)

    @property
    def refusable(self) -> bool:
        """Whether Heat is told to refuse it. It can refuse to replace a resource, but not to delete one."""
        return self.effect == "replaced" and not self.certain

    def brief(self) -> dict[str, Any]:
        return {
            "resource": self.path[-1],
            "type": self.type,
            "stack": self.stack,
            "parent": self.path[-2] if len(self.path) > 1 else None,
            "path": self.name,
            "name": self.label or None,
            "physical_id": self.physical_id,
            "effect": self.effect,
            "certain": self.certain,
            "cause": self.cause,
        }

    def problem(self) -> Problem:
        erased = " and ".join(
            dict.fromkeys(change.note for change in self.properties if change.effect == "erased")
        )
        fate = f"lose {erased}" if self.effect == "erased" and erased else f"be {self.effect}"
        told = f"{'would' if self.certain else 'may'} {fate}"
        return Problem(f"{told} ({self.cause})" if self.cause else told, field=self.name)


@dataclass
class Forecast:
    changes: list[Change] = field(default_factory=list)
    shown_properties: dict[Path, list[dict[str, Any]]] = field(default_factory=dict)
    """The changed properties without their secrets."""
    staying: list[Path] = field(default_factory=list)
    """Resources that hold something and should keep their ids."""
    doubtful: list[Path] = field(default_factory=list)
    """Resources that hold something, and that Heat may turn out to replace."""
    to_mark: dict[str, str] = field(default_factory=dict)
    """Resources that Heat replaces only if they are marked unhealthy: each one's path, and its stack."""
    members: dict[str, list[str]] = field(default_factory=dict)
    changing_outputs: list[str] = field(default_factory=list)
    """Of those that were asked about, the ones that may get another value."""
    key_pairs: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def group_by_kind(self) -> Mapping[str, list[dict[str, Any]]]:
        return {
            kind: [
                {**change.brief(), "properties": self.shown_properties.get(change.path, [])}
                for change in self.changes
                if change.kind == kind
            ]
            for kind in KINDS
        }
