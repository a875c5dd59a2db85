"""A project's plans: finding, opening, starting and removing them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from overcloud_pack.errors import Busy, suggest_name
from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import PlanExists, PlanNotFound
from tripleo_actions.store import names
from tripleo_actions.store.checkout import Checkout
from tripleo_actions.store.container import INHERITED, Container
from tripleo_actions.store.revisions.history import History, note_change

_READ_TRIES = 5


class Plans:
    def __init__(self, swift: ObjectStore, execution: str | None = None) -> None:
        self._swift = swift
        self._execution = execution

    def names(self) -> list[str]:
        candidates = (name for name in self._swift.containers() if "." not in name)
        return [name for name in candidates if self.container(name).is_plan]

    def container(self, name: str) -> Container:
        return Container(name, self._swift.container_headers(name))

    def read(self, name: str) -> Checkout:
        """Open the plan without its lock."""
        for _ in range(_READ_TRIES):
            checkout = Checkout(self._swift, name, container=self.require(name))
            # What looks like a direct edit may be the work of a writer that came in between.
            if not checkout.direct_edits or checkout.history.tip().head in (None, *checkout.tip.recent):
                return checkout
        raise Busy(f"Plan {name} keeps changing while it is read.")

    @contextmanager
    def editing(self, name: str) -> Iterator[Checkout]:
        with self.lock(name):
            yield Checkout(self._swift, name, container=self.require(name))

    @contextmanager
    def starting(self, name: str, task: str, *, filled: bool, dry_run: bool = False) -> Iterator[Checkout]:
        """Open a plan that is about to be made: in a container that is `filled` already, or in a new one."""
        with self.lock(name):
            container = self.container(name) if dry_run else self.finish_deletion(name)
            exists = container.headers is not None
            if filled and not exists:
                raise PlanNotFound(
                    f"There is no container {name}. Fill it, or give source_url or use_default_templates."
                )
            history = History(self._swift, name)
            if not filled and not history.find_made_by(tip := history.tip(), task):
                if exists:
                    what = "plan" if container.is_plan else "container"
                    raise PlanExists(f"A {what} named {name} already exists.")
                if tip.head:
                    raise PlanExists(_describe_without_container(name))
            yield Checkout(self._swift, name, container=container)

    def finish_deletion(self, name: str) -> Container:
        """The container, once a deletion that was interrupted has been finished. Needs the plan's lock."""
        container = self.container(name)
        if not container.is_being_deleted:
            return container
        self._remove(name)
        return Container(name, None)

    def create_container(self, name: str) -> None:
        """An empty plan for a client to fill."""
        with self.starting(name, task="", filled=False):
            self._swift.put_container(name, {names.PLAN_MARKER: "plan", names.ORIGIN: "overcloud-pack"})
            note_change(name, None, self._execution, "its container is created")

    def check_removable(self, name: str) -> None:
        """Raise unless something of the plan is left. Nothing of it need be whole."""
        container = self.container(name)
        if not container.is_marked and (container.headers is not None or not self.has_history(name)):
            raise self.make_not_found_error(container)

    def delete(self, name: str, guard: Callable[[], object]) -> None:
        """Remove the plan unless `guard` raises. An absent plan is removed already."""
        with self.lock(name):
            if self._swift.container_headers(name) is None and not self.has_history(name):
                return
            self.check_removable(name)
            guard()
            head = History(self._swift, name).mark().head
            origin = INHERITED if self.is_inherited(name) else "overcloud-pack"
            # The plan is gone from here on; a crash leaves only litter, which the next try clears.
            self._swift.put_container(
                name, {names.PLAN_MARKER: "plan", names.DELETING_MARKER: "true", names.ORIGIN: origin}
            )
            note_change(name, head.number if head else None, self._execution, "deleted with its history")
            self._remove(name)

    def lock(self, name: str, optional: bool = False) -> AbstractContextManager[None]:
        return self._swift.hold_lock(f"plan {name}", optional)

    def require(self, name: str) -> Container:
        container = self.container(name)
        if not container.is_plan:
            raise self.make_not_found_error(container)
        return container

    def make_not_found_error(self, container: Container) -> PlanNotFound:
        name = container.name
        survives = not container.is_being_deleted and self.has_history(name)
        if container.headers is not None and not container.is_marked:
            hint = " The history of one survives; repair_plan makes it that plan again." if survives else ""
            return PlanNotFound(f"Container {name} is not a plan.{hint}")
        if survives:
            return PlanNotFound(_describe_without_container(name))
        others = (other for other in self._swift.containers() if "." not in other and other != name)
        return PlanNotFound(f"Plan {name} does not exist{suggest_name(name, others)}.")

    def has_history(self, name: str) -> bool:
        return History(self._swift, name).tip().head is not None

    def is_inherited(self, name: str) -> bool:
        """Whether tripleo-common made the plan."""
        container = self.container(name)
        return container.origin == INHERITED or (container.is_undescribed and not self.has_history(name))

    def list_foreign_side_containers(self, name: str) -> list[str]:
        """Those with the name of a side container that deleting the plan leaves."""
        return [side for side, _, is_all in self._list_side_objects(name) if not is_all]

    def _list_side_objects(self, name: str) -> Iterator[tuple[str, list[str], bool]]:
        """Each side container, what tripleo-common put there for this plan, and whether that is all."""
        for side, pattern in names.name_side_containers(name).items():
            # Plan "web-messages" is no side container of plan "web".
            if (found := self.container(side)).headers is not None and not found.is_marked:
                listed = [entry.name for entry in self._swift.listing(side) or []]
                inherited = self.is_inherited(name)
                own = list(filter(pattern.fullmatch, listed)) if inherited else []
                yield side, own, inherited and own == listed

    def _remove(self, name: str) -> None:
        for side, own, is_all in self._list_side_objects(name):
            self._swift.delete_many(side, own)
            if is_all:
                self._swift.remove_container(side)
        self._swift.remove_container(names.name_history_container(name))
        exports = self._swift.listing(names.EXPORTS, prefix=f"{name}.") or []
        self._swift.delete_many(names.EXPORTS, [export.name for export in exports])
        self._swift.remove_container(name)


def _describe_without_container(name: str) -> str:
    return (
        f"The container of plan {name} is gone, but its history survives. "
        "repair_plan brings the plan back; delete_deployment_plan removes what is left."
    )
