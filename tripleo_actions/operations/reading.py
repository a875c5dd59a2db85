"""Reading a plan as it would be deployed, without storing anything."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone

from overcloud_pack import results
from overcloud_pack.config import settings
from overcloud_pack.errors import NotFound, PackError, Problem, suggest_name
from overcloud_pack.framework.action import Call
from overcloud_pack.services.object_store.temporary_urls import NO_URL
from overcloud_pack.swift_references import is_reference
from tripleo_actions.operations import activity
from tripleo_actions.operations.changes import open_plans
from tripleo_actions.operations.validating import validate_and_render
from tripleo_actions.plan import inputs
from tripleo_actions.plan.archives import archive
from tripleo_actions.plan.diff.semantic import MOST_LISTED
from tripleo_actions.plan.files import META_FILES, Plan
from tripleo_actions.plan.secrets.stripping import strip_secrets
from tripleo_actions.store import names

_NO_LINK = (
    "Fetch it with `openstack object save CONTAINER OBJECT`. For a URL that needs no login, "
    "give link: true, or have the operator set export_links."
)


def read_stored(call: Call, container: str, revision: int | None = None) -> tuple[Plan, int]:
    """The plan's files as they are, direct edits included, and their revision."""
    checkout = open_plans(call).read(container)
    return checkout.at(revision), revision or checkout.number


def read_with_file(call: Call, container: str, *paths: str) -> Plan:
    """A plan may lack a meta file, but not a file that the caller named."""
    plan, _ = read_stored(call, container)
    for path in paths:
        if path not in plan and path not in META_FILES:
            raise NotFound(f"Plan {container} has no file {path}{suggest_name(path, plan)}.")
    return plan


def read_rendered(call: Call, container: str, revision: int | None = None) -> tuple[Plan, int]:
    """The same, checked, and with generated files that match their sources."""
    plan, number = read_stored(call, container, revision)
    return validate_and_render(plan)[0], number


def export(
    call: Call,
    container: str,
    revision: int | None,
    with_passwords: bool,
    seconds: int,
    exports: str,
    link: bool | None,
) -> results.Export:
    checkout = open_plans(call).read(container)
    plan = checkout.at(revision)
    # A broken plan is exported as it is, so that it can be pulled and mended.
    with suppress(PackError):
        plan = validate_and_render(plan)[0]
    plan = inputs.write_taken(plan, {})
    files = plan if with_passwords else strip_secrets(plan)
    if with_passwords:
        activity.note(call, container, "secret", "Exported the passwords")
    content = archive.pack(files)
    expires_at = datetime.now(timezone.utc) + timedelta(seconds=seconds)
    name = names.export_object(container, revision, with_passwords, call.task_key)
    if link is None:
        link = settings.export_links or not with_passwords
    url = (call.cloud.swift.publish if link else call.cloud.swift.put_temporary)(
        exports, name, content, seconds
    )
    note = (NO_URL if link else _NO_LINK) if is_reference(url) else ""
    warnings = [*checkout.warnings, *([Problem(NO_URL)] if link and note else [])]
    return {
        "message": f"{url} {note}".strip(),
        "tempurl": url,
        "source_url": call.cloud.swift.reference(exports, name),
        "expires_at": expires_at.isoformat(timespec="seconds"),
        "includes_passwords": with_passwords,
        "revision": revision or checkout.number,
        "revision_id": checkout.revision_id(revision),
        "warnings": [warning.to_dict() for warning in warnings[:MOST_LISTED]],
    }


def report_valid(warnings: list[Problem]) -> results.Warned:
    message = f"Valid, with warnings: {len(warnings)}." if warnings else "Valid."
    return {"message": message, "warnings": [warning.to_dict() for warning in warnings]}
