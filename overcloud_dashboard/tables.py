"""Horizon's tables over the pack's plain rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from horizon import tables

from overcloud_dashboard.page import Entry, Page, url
from overcloud_dashboard.text import markup

PAGE_SIZE = 25
Query = Mapping[str, Any]


class Table(tables.DataTable):
    """`previous` and `following` are what changes in the address for the pages beside this one."""

    key = "name"

    def __init__(
        self, page: Page, rows: Sequence[Entry], previous: Query | None = None, following: Query | None = None
    ) -> None:
        super().__init__(page.request, list(rows), needs_form_wrapper=False, plan=page.name)
        self._previous, self._following = previous, following

    @classmethod
    def from_offset(cls, page: Page, rows: Sequence[Entry], total: int, key: str = "offset") -> "Table":
        """`rows` are one page of `total`."""
        offset = page.number(key) or 0
        previous = {key: max(offset - PAGE_SIZE, 0)} if offset else None
        return cls(page, rows, previous, {key: offset + PAGE_SIZE} if offset + PAGE_SIZE < total else None)

    @classmethod
    def paged(cls, page: Page, rows: Sequence[Entry]) -> "Table":
        key = f"{cls._meta.name}_offset"
        offset = page.number(key) or 0
        return cls.from_offset(page, rows[offset : offset + PAGE_SIZE], len(rows), key)

    def get_object_id(self, datum: Entry) -> str:
        return str(datum[self.key])

    def has_prev_data(self) -> bool:
        return self._previous is not None

    def has_more_data(self) -> bool:
        return self._following is not None

    def get_prev_pagination_string(self) -> str:
        return self._query(self._previous or {})

    def get_pagination_string(self) -> str:
        return self._query(self._following or {})

    def _query(self, changes: Query) -> str:
        query = self.request.GET.copy()
        for key, value in changes.items():
            query.setlist(key, [str(item) for item in (value if isinstance(value, list) else [value])])
        return str(query.urlencode())


def column(title: str, shown: str | Callable[[Entry], Any], css: str = "") -> Any:
    """`shown` is a key of the row, or a function of the row. A list is shown with commas."""

    def cell(row: Entry) -> Any:
        value = row.get(shown) if isinstance(shown, str) else shown(row)
        if value in (None, "", [], {}):
            return None
        return markup("{}", ", ".join(map(str, value)) if isinstance(value, list | dict) else value)

    # On a narrow screen a row is a card, and each cell names its column.
    return tables.Column(
        cell,
        verbose_name=title,
        sortable=False,
        classes=[css] if css else [],
        cell_attributes_getter=lambda _: {"data-title": title},
    )


def show_value(text: str) -> Any:
    """Line breaks count. Horizon pads a cell with spaces, so the cell itself cannot have this style."""
    return markup('<div class="plans-value">{}</div>', text) if text else None


def anchor(address: str, text: Any) -> Any:
    return markup('<a href="{}">{}</a>', address, text)


def link(
    view: str,
    text: str,
    symbol: str | None = None,
    when: Callable[[Entry], Any] | None = None,
    danger: bool = False,
) -> Any:
    """A button that leads to a form, about the row if it stands in one."""

    class Link(tables.LinkAction):
        name, verbose_name, url, icon = view, text, view, symbol
        action_type = "danger" if danger else "default"

        def get_link_url(self, datum: Entry | None = None) -> str:
            plan, item = self.table.kwargs["plan"], datum and self.table.get_object_id(datum)
            if datum and "plan_name" in datum:
                return url(view, datum["plan_name"])
            return url(view, plan, item=item)

        def allowed(self, request: Any, datum: Entry | None) -> bool:
            return when is None or datum is None or bool(when(datum))

    return Link
