"""What every page shares: the client, the plan that it is about, and the one error boundary."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any, ClassVar, TypeVar
from urllib.parse import quote, urlencode

from django.shortcuts import render
from django.urls import reverse
from django.views import View

from overcloud_dashboard.failures import Failure, describe_failure
from overcloud_dashboard.login import make_client
from overcloud_pack.caching import cached_property
from overcloud_pack.client import Client, ClientError, Execution, Plan, Plans
from overcloud_pack.results import Description

Entry = dict[str, Any]
_Found = TypeVar("_Found")
_Row = TypeVar("_Row", bound=Mapping[str, Any])

_TABS = (
    "overview",
    "roles",
    "networks",
    "instances",
    "environments",
    "parameters",
    "servers",
    "history",
    "deploy",
    "schedules",
)


def _list_tabs(plan: Description) -> list[str]:
    left_out = {"roles", "networks", "environments"} if plan["composed"] else {"instances"}
    if plan["is_plain"] and not (plan["roles"] or plan["networks"]):
        left_out |= {"roles", "networks"}
    return [tab for tab in _TABS if tab not in left_out]


def url(view: str, plan: str | None = None, /, **query: Any) -> str:
    path = reverse(f"horizon:project:plans:{view}", args=[plan] if plan else [])
    given = {key: value for key, value in query.items() if value not in (None, "", [])}
    return f"{path}?{urlencode(given, doseq=True)}" if given else str(path)


class Page(View):
    template: ClassVar[str]
    title = ""
    tab: ClassVar[str] = "overview"

    @property
    def name(self) -> str:
        """The plan's name. It is empty on the project's own pages."""
        return str(self.kwargs.get("name", ""))

    @property
    def item(self) -> str:
        """The role, parameter or other row that the page is about."""
        return str(self.request.GET.get("item", ""))

    @cached_property
    def client(self) -> Client:
        return make_client(self.request)

    @property
    def plans(self) -> Plans:
        return Plans(self.client)

    @property
    def handle(self) -> Plan:
        return self.plans[self.name]

    @cached_property
    def plan(self) -> Description:
        return self.handle.describe()

    def read_beside_plan(self, read: Callable[[], _Found]) -> _Found:
        """Read this and the plan at the same time. A form must not: its revision has to be read first."""
        _ = self.client
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(read)
            _ = self.plan
            return other.result()

    def list_new_warnings(self, result: Mapping[str, Any]) -> list[Entry]:
        """The plan's own stand at the top of every page."""
        return [warning for warning in result.get("warnings") or () if warning not in self.plan["warnings"]]

    def chosen(self, entries: Iterable[_Row], what: str, key: str = "name") -> _Row:
        for entry in entries:
            if str(entry[key]) == self.item:
                return entry
        raise ClientError(f"There is no {what} {self.item}.", HTTPStatus.NOT_FOUND)

    def execution(self, workflow: str) -> Execution:
        """The execution that the page is about."""
        execution = self.client.get(quote(self.item or "none", safe=""))
        if execution.workflow != workflow:
            raise ClientError(
                f"Execution {self.item} is not the one that this page shows.", HTTPStatus.NOT_FOUND
            )
        return execution

    def number(self, key: str) -> int | None:
        """A whole number in the address."""
        text = self.request.GET.get(key, "")
        return int(text) if text.isdecimal() and len(text) < 10 else None

    def context(self) -> Mapping[str, Any]:
        return {}

    def get(self, request: Any, **kwargs: Any) -> Any:
        return self.show(self.template, self.context())

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().dispatch(request, *args, **kwargs)
        except ClientError as error:
            return self.failed(describe_failure(error))

    def failed(self, failure: Failure, **more: Any) -> Any:
        return self.show("failure.html", {"failure": failure, **more}, failure.status)

    def show(self, template: str, context: Mapping[str, Any], status: int = HTTPStatus.OK) -> Any:
        return render(self.request, f"plans/{template}", {**self.frame(), **context}, status=status)

    def frame(self) -> Entry:
        """The title, the breadcrumb and the tabs. They ask nothing more of a service that may be down."""
        plan = vars(self).get("plan")
        return {
            "name": self.name,
            "plan": plan,
            "page_title": self.title.format(item=self.item) or self.name,
            "custom_breadcrumb": [(self.name, url("overview", self.name))]
            if self.name and self.title
            else [],
            "tabs": [
                {"label": tab.capitalize(), "url": url(tab, self.name), "active": tab == self.tab}
                for tab in (_list_tabs(plan) if plan else ())
            ],
        }


class Fragment(Page):
    """A part of a page, which the browser fetches by itself so that the rest need not wait."""

    def failed(self, failure: Failure, **more: Any) -> Any:
        return self.show("_failure.html", {"failure": failure}, failure.status)

    def show(self, template: str, context: Mapping[str, Any], status: int = HTTPStatus.OK) -> Any:
        response = super().show(template, context, status)
        # This tells it from a proxy's error page.
        response["X-Plans-Part"] = "true"
        return response
