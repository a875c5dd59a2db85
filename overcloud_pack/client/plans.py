"""A typed interface to a project's plans. Changes run a workflow, and most reads leave no execution."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from overcloud_pack import results
from overcloud_pack.client.actions import read
from overcloud_pack.client.deployments import Deployments
from overcloud_pack.client.executions import Client
from overcloud_pack.client.handle import Handle, Job, Waiter
from overcloud_pack.client.jobs import COMPOSITION, MAINTENANCE, Jobs, run_job
from overcloud_pack.client.transfer import take, uploaded

_PAGE = 5000


class Composition(Handle):
    """A composed plan's instances, shared values and bindings."""

    def describe(self) -> results.Composition:
        return cast(results.Composition, self._read("composition.describe"))

    create = run_job(Jobs.create_composed)
    add = run_job(Jobs.add_instance)
    remove = run_job(Jobs.remove_instance)
    upgrade = run_job(Jobs.upgrade_instance)
    scale = run_job(Jobs.scale_instance)
    share = run_job(Jobs.share)
    unshare = run_job(Jobs.unshare)
    bind = run_job(Jobs.bind)
    unbind = run_job(Jobs.unbind)


class Plan(Handle):
    """One plan, which need not exist yet. A method raises `Refused` with the pack's error."""

    def editing(
        self,
        *,
        dry_run: bool | None = None,
        reason: str | None = None,
        expected_revision: int | str | None = None,
    ) -> "Plan":
        """The same plan, with these options too for the changes that are made through it."""
        return replace(
            self,
            dry_run=self.dry_run if dry_run is None else dry_run,
            reason=self.reason if reason is None else reason,
            expected_revision=self.expected_revision if expected_revision is None else expected_revision,
        )

    @property
    def deployments(self) -> Deployments:
        return Deployments(**vars(self))

    @property
    def composition(self) -> Composition:
        return Composition(**vars(self))

    @property
    def jobs(self) -> Jobs:
        """The same changes as jobs, for a caller that only starts them."""
        return Jobs(**vars(self))

    def describe(self) -> results.Description:
        return cast(results.Description, self._read("plan.describe"))

    def search_parameters(self, text: str, only_set: bool, offset: int, limit: int) -> results.ParameterPage:
        page = self._read("parameters.search", text=text, only_set=only_set, offset=offset, limit=limit)
        return cast(results.ParameterPage, page)

    def parameters(self, text: str = "", only_set: bool = False) -> list[results.Parameter]:
        """Those of all templates whose name or description has the words of `text`. Secrets are masked."""
        found: list[results.Parameter] = []
        while True:
            page = self.search_parameters(text, only_set, len(found), _PAGE)
            found += page["parameters"]
            if len(found) >= page["total"] or not page["parameters"]:
                return found

    def available_roles(self) -> list[results.Entry]:
        return list(self._read("role.list_available"))

    def available_networks(self) -> list[results.Entry]:
        return list(self._read("network.list_available"))

    def capabilities(self) -> results.Entry:
        return dict(self._read("heat_capabilities.get"))

    def history(self, limit: int = 100, before: int | None = None) -> results.History:
        return cast(results.History, self._read("revisions.history", limit=limit, before=before))

    def diff(self, old: int | None = None, new: int | None = None, text: bool = False) -> results.Comparison:
        found = self._read("revisions.diff", from_revision=old, to_revision=new, text=text)
        return cast(results.Comparison, found)

    def policy(self) -> results.Policies:
        return cast(results.Policies, self._read("plan.get_policy"))

    def list_uses(self) -> list[results.Entry]:
        """Every input among the plans that are joined to this one."""
        return list(self._read("system.list_uses")["uses"])

    def rules(self) -> results.Rules:
        return cast(results.Rules, self._read("plan.get_rules"))

    def check_upload(self, digest: str, **options: bool) -> results.KnownUpload:
        return cast(results.KnownUpload, self._read("plan.check_upload", digest=digest, **options))

    def secret_names(self) -> list[str]:
        return list(self._read("parameters.list_secrets")["names"])

    def secrets(self, names: Sequence[str] = ()) -> dict[str, Any]:
        """These of the plan's passwords, or all, in clear. They travel through Swift."""
        exported = self._read("parameters.export_secrets", names=list(names))
        return dict(json.loads(take(self.client, exported["source_url"])))

    def set_secrets(self, values: Mapping[str, Any], validate: bool = True) -> results.SecretsSet:
        """The values travel through Swift, and never enter Mistral's database."""
        with uploaded(self.client, json.dumps(dict(values), ensure_ascii=False).encode()) as url:
            return self.jobs.set_uploaded_secrets(url, validate).run()

    def export(self, revision: int | None = None, passwords: bool = True) -> tuple[bytes, results.Export]:
        """The archive, and the workflow's output. No link is made, and no copy stays in Swift."""
        output = self.jobs.export(revision, passwords).run()
        return take(self.client, output["source_url"]), output

    def import_(self, archive: bytes | str) -> results.Copied:
        """Make the plan from an export: its content, or its URL."""
        if isinstance(archive, str):
            return self.jobs.import_(archive).run()
        with uploaded(self.client, archive) as url:
            return self.import_(url)

    create = run_job(Jobs.create)
    update = run_job(Jobs.update)
    upgrade = run_job(Jobs.upgrade)
    promote_from = run_job(Jobs.promote_from)
    copy_to = run_job(Jobs.copy_to)
    adopt = run_job(Jobs.adopt)
    delete = run_job(Jobs.delete)
    set = run_job(Jobs.set)
    unset = run_job(Jobs.unset)
    scale = run_job(Jobs.scale)
    unset_secrets = run_job(Jobs.unset_secrets)
    rotate_secrets = run_job(Jobs.rotate_secrets)
    use_environment_secrets = run_job(Jobs.use_environment_secrets)
    set_policy = run_job(Jobs.set_policy)
    set_rules = run_job(Jobs.set_rules)
    add_roles = run_job(Jobs.add_roles)
    put_roles = run_job(Jobs.put_roles)
    remove_roles = run_job(Jobs.remove_roles)
    assign_networks = run_job(Jobs.assign_networks)
    put_networks = run_job(Jobs.put_networks)
    remove_networks = run_job(Jobs.remove_networks)
    choose_environments = run_job(Jobs.choose_environments)
    rollback = run_job(Jobs.rollback)
    prune = run_job(Jobs.prune)
    backup = run_job(Jobs.backup)
    restore = run_job(Jobs.restore)
    verify = run_job(Jobs.verify)
    repair = run_job(Jobs.repair)


@dataclass(frozen=True)
class Plans:
    """A project's plans: `Plans(client)["prod"]` is one of them."""

    client: Client
    waiter: Waiter | None = None

    def __getitem__(self, name: str) -> Plan:
        return Plan(self.client, name, waiter=self.waiter)

    def names(self) -> list[str]:
        return list(read(self.client, "tripleo.plan.list"))

    def list_page(self, search: str | None, marker: str | None, limit: int | None = None) -> results.PlanList:
        inputs = {"search": search, "marker": marker, "limit": limit}
        return cast(results.PlanList, read(self.client, "tripleo.plan.list_details", inputs))

    def summaries(self, search: str | None = None) -> list[results.Summary]:
        found, marker = [], None
        while True:
            page = self.list_page(search, marker)
            found += page["details"]
            if not (marker := page["next_marker"]):
                return found

    def backups(self, plan: str | None = None) -> list[results.Entry]:
        return list(read(self.client, "tripleo.maintenance.list_backups", {"container": plan})["backups"])

    def catalogue(self, role: str | None = None) -> list[results.Entry]:
        """Every version of the roles that composed plans can use."""
        return list(read(self.client, "tripleo.composition.list_roles", {"name": role})["roles"])

    def register_role(self, name: str, archive: bytes, template: str) -> results.Registered:
        """`template` is the provider template's path in the archive."""
        with uploaded(self.client, archive) as url:
            return self.make_register_job(name, template, url).run()

    def make_register_job(
        self, name: str, template: str | None, source_url: str | None
    ) -> Job[results.Registered]:
        inputs = {"name": name, "template": template, "source_url": source_url}
        return Job(self.client, f"{COMPOSITION}.register_role", inputs, self.waiter)

    def make_backup_job(self, keep: int | None = None) -> Job[results.Outcome]:
        return Job(self.client, f"{MAINTENANCE}.backup_plans", {"keep": keep}, self.waiter)
