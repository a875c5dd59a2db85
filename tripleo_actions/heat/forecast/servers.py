"""The ports and volumes that go because of a server, although no template says so of them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from tripleo_actions.heat.forecast import addresses, kinds
from tripleo_actions.heat.forecast.changes import Change
from tripleo_actions.heat.forecast.definitions import Definitions
from tripleo_actions.heat.forecast.kinds import Effect
from tripleo_actions.heat.forecast.live import Path, Resource
from tripleo_actions.heat.forecast.properties import Comparison
from tripleo_actions.heat.forecast.verdicts import Verdict
from tripleo_actions.heat.stacks.real_resources import SERVERS, VOLUMES, Entry, RealResources, get_label


class Server:
    def __init__(self, resource: Resource, deployed: Definitions, real: RealResources) -> None:
        self._resource, self._deployed, self._real = resource, deployed, real

    def list_what_goes_with_it(self, change: Change) -> Iterator[Change]:
        resource, node = self._resource, self._deployed.at(self._resource.path)
        server = self._real.find(SERVERS, resource.physical_id) if resource.physical_id else None
        if not server:
            return
        # If Heat refuses to replace the server, these stay too.
        effect: Effect = "replaced" if change.refusable else "deleted"
        verdict = Verdict(effect, change.certain, f"with {resource.name}")
        networks = Comparison(resource, node, node, self._real).old_value("networks") if node else None
        yield from (self._lose(kinds.PORT, port, verdict) for port in self._implicit_ports(networks))
        for attached in server.get("os-extended-volumes:volumes_attached", ()):
            if attached.get("delete_on_termination"):
                volume = self._real.find(VOLUMES, attached["id"]) or attached
                yield self._lose(
                    kinds.VOLUME, volume, replace(verdict, cause=f"{verdict.cause}, by delete_on_termination")
                )

    def list_dropped_ports(self, verdict: Verdict) -> Iterator[Change]:
        for change in (change for change in verdict.properties if change.name == "networks"):
            ports = self._implicit_ports(change.old)
            for port, certain in addresses.find_dropped_by_server(ports, change.old, change.new, self._real):
                cause = f"the networks of {self._resource.name} change"
                yield self._lose(kinds.PORT, port, Verdict("deleted", certain, cause))

    def _implicit_ports(self, networks: Any) -> list[Entry]:
        managed = {resource.physical_id for resource in self._deployed.live.resources.values()}
        return addresses.list_implicit_ports(self._resource.physical_id, networks, managed, self._real)

    def _lose(self, kind: str, thing: Entry, verdict: Verdict) -> Change:
        label = get_label(thing)
        return Change(
            "deleted",
            verdict.effect,
            (*self._resource.path, f"{'port' if kind == kinds.PORT else 'volume'} {label or thing['id']}"),
            kind,
            self._resource.stack.partition("/")[0],
            thing["id"],
            is_loss=True,
            certain=verdict.certain,
            cause=verdict.cause,
            label=label,
        )


def name_by_own_paths(changes: list[Change], paths: Mapping[str, Path]) -> list[Change]:
    """A volume that is also a resource of the stack is listed once, under its own path in `paths`."""
    moved = {
        change.path: replace(change, path=paths[change.physical_id])
        for change in changes
        if paths.get(change.physical_id, change.path) != change.path and change.type == kinds.VOLUME
    }
    going = {
        change.path for change in changes if change.is_loss and change.certain and change.effect != "erased"
    }
    taken_over = {change.path: change for change in moved.values() if change.path not in going}
    return [*(change for change in changes if change.path not in {*moved, *taken_over}), *taken_over.values()]
