"""Registers the pack's workbooks in Mistral."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from importlib import resources
from typing import Any

import yaml

from overcloud_pack.client.executions import Client, ClientError, explained


@dataclass(frozen=True)
class Workbook:
    name: str
    text: str
    workflows: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "Workbook":
        document = yaml.load(text, yaml.CSafeLoader)
        name = document["name"]
        workflows = set(document.get("workflows", ())) - {"version"}
        return cls(name, text, frozenset(f"{name}.{workflow}" for workflow in workflows))


def list_shipped_workbooks() -> list[Workbook]:
    files = sorted(resources.files("overcloud_pack.workbooks").iterdir(), key=lambda file: file.name)
    return [Workbook.parse(file.read_text("utf-8")) for file in files if file.name.endswith(".yaml")]


def install_workbooks(
    client: Client,
    progress: Callable[[str], None] = lambda _message: None,
    workbooks: Iterable[Workbook] | None = None,
) -> dict[str, str]:
    """Make the workbooks public, and say of each whether it was created, updated or unchanged.

    Workflows that a workbook no longer has are deleted. Nothing else is.
    """
    project_id = client.session.get_project_id()
    with explained("list the installed workbooks"):
        visible = client.mistral.workbooks.list()
        public = client.mistral.workflows.list(fields=["name", "namespace"], scope="public")
    installed = {
        book.name: book
        # Sorted so that the project's own workbook wins over another's of the same name.
        for book in sorted(visible, key=lambda book: book.project_id == project_id)
        if not book.namespace and (book.scope == "public" or book.project_id == project_id)
    }
    runnable = {workflow.name for workflow in public if not workflow.namespace}
    outcomes = {}
    changed = []
    for workbook in list_shipped_workbooks() if workbooks is None else workbooks:
        old = installed.get(workbook.name)
        if (
            old
            and (old.definition, old.scope) == (workbook.text, "public")
            and workbook.workflows <= runnable
        ):
            outcomes[workbook.name] = "unchanged"
        elif old and old.project_id != project_id:
            raise ClientError(
                f"Workbook {workbook.name} belongs to project {old.project_id}. "
                "Install as an administrator in that project, or delete it there first."
            )
        else:
            changed.append((workbook, old))
    for workbook, old in changed:
        outcomes[workbook.name] = _save(client, workbook, old)
        progress(f"workbook {workbook.name} is {outcomes[workbook.name]}")
        dropped = Workbook.parse(old.definition).workflows - workbook.workflows if old else frozenset()
        for name in sorted(dropped):
            progress(_delete_workflow(client, name))
    return outcomes


def _save(client: Client, workbook: Workbook, old: Any) -> str:
    save = client.mistral.workbooks.update if old else client.mistral.workbooks.create
    try:
        with explained(f"install workbook {workbook.name}"):
            save(workbook.text, scope="public")
    except ClientError as error:
        if error.status == HTTPStatus.FORBIDDEN:
            cure = "Making a workbook public takes the admin role (Mistral's policy workbooks:publicize)."
            raise ClientError(f"{error}\n{cure}", error.status) from error
        raise
    return "updated" if old else "created"


def _delete_workflow(client: Client, name: str) -> str:
    try:
        with explained("delete it"):
            client.mistral.workflows.delete(name)
    except ClientError as error:
        if error.status != HTTPStatus.NOT_FOUND:  # Mistral refuses while a cron trigger uses it.
            return f"workflow {name} has left its workbook, but stays. {error}"
    return f"workflow {name} has left its workbook, and is deleted"
