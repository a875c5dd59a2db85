"""A project's plans: finding, opening, starting and removing them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

from overcloud_pack.errors import Busy, suggestion
from overcloud_pack.locking import locked
from overcloud_pack.swift import Swift
from tripleo_actions.errors import PlanExists, PlanNotFound
from tripleo_actions.store import names
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.history import History

_READ_TRIES = 5


class Plans:
    def __init__(self, swift: Swift, project_id: str) -> None:
        self._swift = swift
        self._project_id = project_id

    def names(self) -> list[str]:
        candidates = (name for name in self._swift.containers() if "." not in name)
        return [name for name in candidates if _is_plan(self._swift.container_headers(name))]

    def read(self, name: str) -> Checkout:
        """Open the plan without its lock."""
        self.require(name)
        for _ in range(_READ_TRIES):
            checkout = Checkout(self._swift, name)
            # What looks like a direct edit may be the work of a writer that came in between.
            if not checkout.direct_edits or checkout.history.tip().head == checkout.tip.head:
                return checkout
        raise Busy(f"Plan {name} keeps changing while it is read.")

    @contextmanager
    def editing(self, name: str) -> Iterator[Checkout]:
        with self.lock(name):
            self.require(name)
            yield Checkout(self._swift, name)

    @contextmanager
    def starting(self, name: str, task: str, *, filled: bool, dry_run: bool = False) -> Iterator[Checkout]:
        """Open a plan that is about to be made: in a container that is `filled` already, or in a new one."""
        with self.lock(name):
            headers = self._swift.container_headers(name)
            if headers and names.DELETING_MARKER in headers and not dry_run:
                self._remove(name)
                headers = None
            if filled and headers is None:
                raise PlanNotFound(
                    f"There is no container {name}. Fill it, or give source_url or use_default_templates."
                )
            history = History(self._swift, name)
            if not filled and headers and not (_is_plan(headers) and history.made_by(history.tip(), task)):
                raise PlanExists(f"A container named {name} already exists.")
            if not _is_plan(headers) and not dry_run:
                # A history without a plan is left from a creation that never finished.
                self._swift.remove_container(names.history_container(name))
            yield Checkout(self._swift, name, marked=_is_plan(headers))

    def create_container(self, name: str) -> None:
        """An empty plan for a client to fill."""
        with self.starting(name, task="", filled=False):
            self._swift.put_container(name, {names.PLAN_MARKER: "plan"})

    def check_removable(self, name: str) -> None:
        headers = self._swift.container_headers(name)
        if names.PLAN_MARKER not in (headers or {}):
            raise self._not_found(name, headers)

    def delete(self, name: str, guard: Callable[[], None]) -> None:
        """Remove the plan unless `guard` raises. An absent plan is removed already."""
        with self.lock(name):
            if self._swift.container_headers(name) is None:
                return
            self.check_removable(name)
            guard()
            # The plan is gone from here on; a crash leaves only litter, which the next try clears.
            self._swift.put_container(name, {names.DELETING_MARKER: "true"})
            self._remove(name)

    def lock(self, name: str) -> AbstractContextManager[None]:
        return locked(self._project_id, f"plan {name}")

    def _remove(self, name: str) -> None:
        for side in names.side_containers(name):
            # Plan "web-messages" is no side container of plan "web".
            headers = self._swift.container_headers(side)
            if headers is not None and names.PLAN_MARKER not in headers:
                self._swift.remove_container(side)
        exports = self._swift.listing(names.EXPORTS, prefix=f"{name}.") or []
        self._swift.delete_many(names.EXPORTS, [export.name for export in exports])
        self._swift.remove_container(name)

    def require(self, name: str) -> None:
        headers = self._swift.container_headers(name)
        if not _is_plan(headers):
            raise self._not_found(name, headers)

    def _not_found(self, name: str, headers: Mapping[str, str] | None) -> PlanNotFound:
        if headers is not None and names.PLAN_MARKER not in headers:
            return PlanNotFound(f"Container {name} is not a plan.")
        others = (other for other in self._swift.containers() if "." not in other and other != name)
        return PlanNotFound(f"Plan {name} does not exist{suggestion(name, others)}.")


def _is_plan(headers: Mapping[str, str] | None) -> bool:
    return headers is not None and names.PLAN_MARKER in headers and names.DELETING_MARKER not in headers
