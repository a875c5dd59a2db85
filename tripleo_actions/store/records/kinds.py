"""Every kind of record in a plan's history container, for what must walk them all."""

import gzip
import re
import zlib
from concurrent.futures import ThreadPoolExecutor

from pydantic import BaseModel

from overcloud_pack.services.object_store.base import ObjectStore
from tripleo_actions.errors import DamagedRecord
from tripleo_actions.store import names
from tripleo_actions.store.records import previews, runs
from tripleo_actions.store.records.activity import Activity
from tripleo_actions.store.records.deployments import Claim, Deployment
from tripleo_actions.store.records.documents import Documents
from tripleo_actions.store.records.roster import Roster, ServerRecord

_READERS = 8
_ROSTER = names.SERVERS_PREFIX + "all"
_MODELS: dict[str, type[BaseModel]] = {
    f"{names.DEPLOYMENTS_PREFIX}.+": Deployment,
    f"{names.HOLDER_PREFIX}claim": Claim,
    f"{names.ACTIVITY_PREFIX}.+": Activity,
    f"{previews.PREFIX}.+": previews.Preview,
    _ROSTER: Roster,
    f"{names.SERVERS_PREFIX}.+": ServerRecord,
    f"{runs.PREFIX}.+/stages/[^/]+": runs.Stage,
    f"{runs.PREFIX}.+/index": runs.Index,
    f"{runs.PREFIX}.+/progress": runs.Progress,
    f"{runs.PREFIX}.+/choices": runs.Choices,
    f"{runs.PREFIX}.+/pages/[^/]+/[0-9]+": runs.Page,
}


def read_damaged(swift: ObjectStore, plan_name: str) -> dict[str, bytes]:
    """The content of each record that cannot be read, by its object's name."""
    container = names.name_history_container(plan_name)
    listed = {entry.name for entry in swift.listing(container) or []} | {_ROSTER}
    records = sorted(name for name in listed if _find_model(name) or name.startswith(previews.FILES_PREFIX))

    def read_if_damaged(name: str) -> bytes | None:
        stored = swift.get(container, name)
        return None if stored is None or _is_whole(swift, container, name, stored.content) else stored.content

    with ThreadPoolExecutor(_READERS) as pool:
        found = zip(records, pool.map(read_if_damaged, records), strict=True)
        return {name: content for name, content in found if content is not None}


def open_run(swift: ObjectStore, plan_name: str) -> str | None:
    """The run whose outcomes the servers' records do not have yet."""
    roster = Documents(swift, names.name_history_container(plan_name), "", Roster).get_if_whole(_ROSTER)
    return roster.open_run if roster else None


def _find_model(name: str) -> type[BaseModel] | None:
    return next((model for pattern, model in _MODELS.items() if re.fullmatch(pattern, name)), None)


def _is_whole(swift: ObjectStore, container: str, name: str, content: bytes) -> bool:
    try:
        if model := _find_model(name):
            Documents(swift, container, "", model).parse(name, content)
            return True
        return bool(gzip.decompress(content))
    except (DamagedRecord, OSError, EOFError, zlib.error):
        return False
