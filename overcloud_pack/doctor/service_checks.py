"""Checks that use the services."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import tenacity
from mistralclient.api.base import APIException

from overcloud_pack.client import ClientError
from overcloud_pack.client.executions import explained
from overcloud_pack.client.install import list_shipped_workbooks
from overcloud_pack.doctor.findings import Finding
from overcloud_pack.doctor.installation import Installation

_CRON_SECONDS = 15
# More than Heat's defaults allow, and about what TripleO's own templates need.
_HEAT_REQUEST_BYTES = 4 * 2**20
_REACH = "See that it runs, and check interface, region_name and cafile in [overcloud_pack]."
_IDLE_WORKFLOW = "version: '2.0'\n{name}:\n  tasks:\n    nothing:\n      action: std.noop\n"


def check_workbooks(installation: Installation) -> Iterator[Finding]:
    mistral = installation.client.mistral
    with explained("list the workbooks"):
        texts = {book.definition for book in mistral.workbooks.list() if book.scope == "public"}
        public = {item.name for item in mistral.workflows.list(fields=["name"], scope="public")}
    cure = "Run `overcloud-pack install` as an administrator."
    for workbook in list_shipped_workbooks():
        if missing := workbook.workflows - public:
            yield Finding(f"{len(missing)} workflows of {workbook.name} are missing or private.", cure)
        elif workbook.text not in texts:
            yield Finding(f"Workbook {workbook.name} is private, or of another version.", cure)


def check_endpoints(installation: Installation) -> Iterator[Finding]:
    cure = "Check auth_url and cafile in [overcloud_pack]."
    if without_catalog := list(_run_trial(installation, "keystone", cure)):
        yield from without_catalog
        return
    for service, kind in (("swift", "object-store"), ("heat", "orchestration"), ("mistral", "workflowv2")):
        yield from _run_trial(installation, service, f"The catalog must list it as {kind}. {_REACH}")


def check_lock_service(installation: Installation) -> Iterator[Finding]:
    cure = "Check lock_url in [overcloud_pack], and that its tooz driver is installed, as etcd3gw or redis."
    try:
        installation.run_on_each_executor("pack.doctor.try_service", service="locks")
    except ClientError as error:
        yield Finding(f"An executor cannot use locks. {error}", cure)


def check_trusts(installation: Installation) -> Iterator[Finding]:
    cure = (
        "Give [keystone_authtoken] Mistral's service user with auth_type = password, and leave "
        "max_redelegation_count in Keystone's [trust] at 2 or more. Run doctor with a password or a token: "
        "Keystone refuses trusts to an application credential."
    )
    return _run_trial(installation, "trusts", cure)


def _run_trial(installation: Installation, service: str, cure: str) -> Iterator[Finding]:
    try:
        installation.run_on_each_executor("pack.doctor.try_service", service=service)
    except ClientError as error:
        yield Finding(f"An executor cannot use {service}. {error}", cure)


def check_region(installation: Installation) -> Iterator[Finding]:
    for service in ("swift", "heat"):
        answers = installation.run_on_each_executor("pack.doctor.try_service", service=service)
        urls = list(dict.fromkeys(url for answer in answers for url in answer.get("endpoints", [])))
        if len(urls) > 1:
            yield Finding(
                f"The executors may use any of {len(urls)} endpoints of {service}: {', '.join(urls)}.",
                "Set region_name in [overcloud_pack] on every node, to the region that has your plans and "
                "stacks. Without it each takes the first in the catalog, whose order can change.",
                is_fault=False,
            )


def check_heat_request_size(installation: Installation) -> Iterator[Finding]:
    client = installation.client
    request = {"template": {"heat_template_version": "rocky"}, "files": {"large": "x" * _HEAT_REQUEST_BYTES}}
    url = f"{client.endpoint('orchestration')}/validate"
    try:
        with explained("validate a large request"):
            client.session.post(url, json=request)
    except ClientError as error:
        yield Finding(
            f"Heat does not take a request of {_HEAT_REQUEST_BYTES >> 20} MB, as a large plan makes. {error}",
            "In heat.conf, set max_json_body_size = 16777216 and max_template_size = 5242880.",
            is_fault=False,
        )


def check_cron(installation: Installation) -> Iterator[Finding]:
    with explained("try a cron trigger"):
        fired = _does_trigger_fire(
            installation.client.mistral, f"overcloud-pack-doctor-{uuid.uuid4().hex[:8]}"
        )
    if fired:
        return
    cure = "In [cron_trigger], set enabled = true and execution_interval = 1"
    release = installation.release
    if release.tested and not release.has_periodic_server:
        cure += f" on the APIs, which fire the triggers in Mistral {release.major}."
    else:
        cure += ". Run `mistral-server --server periodic`, with run_in_api = false."
    yield Finding(f"A cron trigger that was due did not fire within {_CRON_SECONDS} s.", cure)


def _does_trigger_fire(mistral: Any, name: str) -> bool:
    with ExitStack() as cleanup:
        mistral.workflows.create(_IDLE_WORKFLOW.format(name=name))
        cleanup.callback(mistral.workflows.delete, name)
        # A sixth field counts seconds.
        mistral.cron_triggers.create(name, name, pattern="* * * * * *", count=1)
        cleanup.callback(_remove_trigger, mistral, name)
        until_found = tenacity.Retrying(
            retry=tenacity.retry_if_not_result(bool),
            wait=tenacity.wait_fixed(0.5),
            stop=tenacity.stop_after_delay(_CRON_SECONDS),
            retry_error_callback=lambda _state: [],
        )
        ended = until_found(mistral.executions.list, workflow_name=name, state="SUCCESS")
        for execution in ended:
            mistral.executions.delete(execution.id)
        return bool(ended)


def _remove_trigger(mistral: Any, name: str) -> None:
    with suppress(APIException):  # One that has fired is gone.
        mistral.cron_triggers.delete(name)


def check_messages(installation: Installation) -> Iterator[Finding]:
    try:
        installation.client.endpoint("messaging")
    except ClientError:
        return  # Without Zaqar nobody waits for a message.
    for engine in installation.inventory.engines.values():
        if "overcloud_pack" not in engine.publishers:
            yield Finding(
                f"The {engine.name} sends nothing to Zaqar, so python-tripleoclient would wait in vain.",
                'In [notifier], set type = local and notify = [{"type": "overcloud_pack"}].',
                is_fault=False,
            )


def check_agents_broker(installation: Installation) -> Iterator[Finding]:
    cure = (
        "Set host, login, password, virtual_host, management_url and ca_certs in [murano_agent], on all "
        "nodes or in your local engine's config file."
    )
    try:
        answers = installation.run_on_each_executor("murano.agent.try_broker")
    except ClientError as error:
        yield Finding(str(error), f"See that the broker and its management plug-in run. {cure}")
        return
    configured = {answer["configured"] for answer in answers}
    if False in configured:
        problem = "An executor has no broker for agents, so its agent calls fail."
        yield Finding(problem, cure, is_fault=True in configured)
    if in_clear := sorted({what for answer in answers for what in answer.get("in_clear", [])}):
        yield Finding(
            f"As [murano_agent] allows, these cross the network in clear text: {', and '.join(in_clear)}.",
            "Give the broker a certificate, set ca_certs and an https management_url, and remove ssl and "
            "management_ssl. Keep its plain port open for servers that exist.",
            is_fault=False,
        )
