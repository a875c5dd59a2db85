"""The releases of Mistral that the pack is tested on, and how they differ."""

from dataclasses import dataclass
from functools import cache
from importlib import metadata

# By major version, with the OpenStack release that has it.
TESTED = {18: "2024.1", 19: "2024.2", 20: "2025.1", 21: "2025.2", 22: "2026.1", 23: "2026.2"}


@dataclass(frozen=True)
class Release:
    version: str

    @property
    def major(self) -> int:
        number = self.version.partition(".")[0]
        return int(number) if number.isdigit() else 0

    @property
    def openstack(self) -> str | None:
        return TESTED.get(self.major)

    @property
    def tested(self) -> bool:
        return self.major in TESTED

    @property
    def recovers_lost_actions(self) -> bool:
        """Earlier heartbeat checkers lose sight of tasks: 18 to 20 always, 21 and 22 after their first."""
        return self.major >= 23

    @property
    def has_periodic_server(self) -> bool:
        """Before it, cron triggers always run in the API."""
        return self.major >= 23


@cache
def find_installed() -> Release:
    try:
        return Release(metadata.version("mistral"))
    except metadata.PackageNotFoundError:
        return Release("unknown")
