"""A typed interface to a project's plans. Changes run a workflow, and most reads leave no execution."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from overcloud_pack.client.actions import read, result_of
from overcloud_pack.client.composition import Composition
from overcloud_pack.client.deployments import Deployments
from overcloud_pack.client.executions import Client
from overcloud_pack.client.handle import PLANS, Handle, Waiter
from overcloud_pack.client.results import (
    Change,
    Comparison,
    Description,
    History,
    Outcome,
    Parameter,
    Policies,
    Rules,
    Summary,
)
from overcloud_pack.client.transfer import take, uploaded

_PARAMETERS = "tripleo.parameters.v1"
_REVISIONS = "tripleo.revisions.v1"
_MAINTENANCE = "tripleo.maintenance.v1"
_PAGE = 5000

Entry = Mapping[str, Any]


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

    def describe(self) -> Description:
        return cast(Description, self._read("plan.describe"))

    def parameters(self, text: str = "", only_set: bool = False) -> list[Parameter]:
        """Those of all templates whose name or description has the words of `text`. Secrets are masked."""
        found: list[Parameter] = []
        while True:
            page = self._read(
                "parameters.search", text=text, only_set=only_set, offset=len(found), limit=_PAGE
            )
            found += page["parameters"]
            if len(found) >= page["total"] or not page["parameters"]:
                return found

    def available_roles(self) -> list[dict[str, Any]]:
        return list(self._read("role.list_available"))

    def available_networks(self) -> list[dict[str, Any]]:
        return list(self._read("network.list_available"))

    def capabilities(self) -> dict[str, Any]:
        return dict(self._read("heat_capabilities.get"))

    def history(self, limit: int = 100, before: int | None = None) -> History:
        return cast(History, self._read("revisions.history", limit=limit, before=before))

    def diff(self, old: int | None = None, new: int | None = None, text: bool = False) -> Comparison:
        return cast(Comparison, self._read("revisions.diff", from_revision=old, to_revision=new, text=text))

    def create(self, source_url: str, **inputs: Any) -> Change:
        """`inputs` are those of create_deployment_plan."""
        return self._change(f"{PLANS}.create_deployment_plan", source_url=source_url, **inputs)

    def update(self, source_url: str, **inputs: Any) -> Change:
        """`inputs` are those of update_deployment_plan."""
        return self._change(f"{PLANS}.update_deployment_plan", source_url=source_url, **inputs)

    def upgrade(self, source_url: str, **inputs: Any) -> Change:
        """`inputs` are those of upgrade_templates."""
        return self._change(f"{PLANS}.upgrade_templates", source_url=source_url, **inputs)

    def promote_from(self, source: str, revision: int | None = None, validate: bool = True) -> Change:
        return self._change(
            f"{PLANS}.promote_plan", source=source, revision=revision, validate_stack=validate
        )

    def set(self, values: Mapping[str, Any], validate: bool = True) -> Change:
        return self._change(f"{_PARAMETERS}.update", parameters=dict(values), validate=validate)

    def scale(self, role: str, count: int | None = None, remove: Sequence[str] = ()) -> Change:
        """Without `count`, the group shrinks by the members that are removed."""
        return self._change(f"{_PARAMETERS}.scale", role=role, count=count, remove=list(remove) or None)

    def unset(self, names: Sequence[str]) -> Change:
        return self._change(f"{_PARAMETERS}.reset", names=_some(names))

    def set_secrets(self, values: Mapping[str, Any], validate: bool = True) -> Change:
        """The values travel through Swift, and never enter Mistral's database."""
        with uploaded(self.client, json.dumps(dict(values), ensure_ascii=False).encode()) as url:
            return self._change(f"{PLANS}.set_secrets", source_url=url, validate=validate)

    def unset_secrets(self, names: Sequence[str], validate: bool = True) -> Change:
        return self._change(f"{PLANS}.set_secrets", unset=_some(names), validate=validate)

    def rotate_secrets(self, names: Sequence[str] = ()) -> Change:
        """Without names, all that a live cloud can take anew."""
        return self._change(f"{PLANS}.rotate_passwords", password_list=list(names))

    def use_environment_secrets(self, names: Sequence[str] = ()) -> Change:
        return self._change(f"{PLANS}.use_environment_passwords", password_list=list(names) or None)

    def secret_names(self) -> list[str]:
        return list(self._read("parameters.list_secrets")["names"])

    def secrets(self, names: Sequence[str] = ()) -> dict[str, Any]:
        """These of the plan's passwords, or all, in clear. They travel through Swift."""
        exported = self._read("parameters.export_secrets", names=list(names))
        return dict(json.loads(take(self.client, exported["source_url"])))

    def policy(self) -> Policies:
        return cast(Policies, self._read("plan.get_policy"))

    def set_policy(
        self, approval: str | None = None, protect: Sequence[str] = (), unprotect: Sequence[str] = ()
    ) -> Change:
        """What is not given stays as it is."""
        return self._change(
            f"{PLANS}.set_policy", approval=approval, protect=list(protect), unprotect=list(unprotect)
        )

    def rules(self) -> Rules:
        return cast(Rules, self._read("plan.get_rules"))

    def set_rules(self, rules: str, validate: bool = True) -> Change:
        """`heat`, `tripleo` or `tripleo-14`. With `editing(dry_run=True)`, it shows what would change."""
        return self._change(f"{PLANS}.set_rules", rules=rules, validate_stack=validate)

    def add_roles(self, names: Sequence[str]) -> Change:
        """From those that the plan has available."""
        return self._change(f"{PLANS}.select_roles", role_names=_some(names), replace_all=False)

    def put_roles(self, roles: Sequence[Entry]) -> Change:
        """Add each, or replace the one of its name."""
        return self._change(f"{PLANS}.update_roles", roles=list(roles))

    def remove_roles(self, names: Sequence[str]) -> Change:
        return self._change(f"{PLANS}.delete_roles", role_names=_some(names))

    def assign_networks(self, role: str, networks: Sequence[str], only: bool = False) -> Change:
        return self._change(f"{PLANS}.assign_networks", role=role, networks=list(networks), replace_all=only)

    def put_networks(self, networks: Sequence[Entry | str]) -> Change:
        """Add each, or replace the one of its name. A name stands for one that the plan has available."""
        return self._change(f"{PLANS}.update_networks", networks=list(networks))

    def remove_networks(self, names: Sequence[str]) -> Change:
        return self._change(f"{PLANS}.delete_networks", network_names=_some(names))

    def choose_environments(self, enabled: Mapping[str, bool]) -> Change:
        return self._change("tripleo.heat_environments.v1.update", environments=dict(enabled))

    def rollback(
        self, revision: int | None = None, with_passwords: bool = False, last_good: bool = False
    ) -> Change:
        inputs = {"revision": revision, "with_passwords": with_passwords, "last_good": last_good or None}
        return self._change(f"{_REVISIONS}.rollback", **inputs)

    def export(self, revision: int | None = None, passwords: bool = True) -> tuple[bytes, Outcome]:
        """The archive, and the workflow's output. No link is made, and no copy stays in Swift."""
        inputs = {"plan": self.name, "revision": revision, "include_passwords": passwords, "link": False}
        output = self.result(self.client.start(f"{PLANS}.export_deployment_plan", inputs))
        return take(self.client, output["source_url"]), output

    def import_(self, archive: bytes | str) -> Change:
        """Make the plan from an export: its content, or its URL."""
        if isinstance(archive, str):
            return self._change(f"{PLANS}.import_deployment_plan", source_url=archive)
        with uploaded(self.client, archive) as url:
            return self.import_(url)

    def copy_to(self, destination: str, revision: int | None = None, passwords: bool = False) -> Change:
        inputs = {"destination": destination, "revision": revision, "include_passwords": passwords}
        return self._change(f"{PLANS}.copy_deployment_plan", **inputs)

    def adopt(self) -> Change:
        """Make the plan from the live stack of its name."""
        return self._change("tripleo.deployment.v1.adopt_stack")

    def delete(self, keep_stack: bool = False) -> Outcome:
        """With `keep_stack`, the plan's stack is left to Heat."""
        execution = self._act(f"{PLANS}.delete_deployment_plan", keep_stack=keep_stack or None)
        return cast(Outcome, self.result(execution))

    def backup(self, keep: int | None = None) -> Outcome:
        return cast(Outcome, self.result(self._act(f"{_MAINTENANCE}.backup_plan", keep=keep)))

    def restore(
        self, backup: str | None = None, replace: bool = False, with_passwords: bool = False
    ) -> Outcome:
        inputs = {"backup": backup, "replace": replace, "with_passwords": with_passwords}
        return cast(Outcome, self._change(f"{_MAINTENANCE}.restore_plan", **inputs))

    def verify(self) -> Outcome:
        return cast(Outcome, self._run(f"{_MAINTENANCE}.verify_plan"))

    def repair(self) -> Outcome:
        return cast(Outcome, self._run(f"{_MAINTENANCE}.repair_plan", dry_run=self.dry_run))

    def prune(self, keep: int | None = None) -> Outcome:
        inputs = {"keep": keep, "dry_run": self.dry_run, "expected_revision": self.expected_revision}
        return cast(Outcome, self._run(f"{_REVISIONS}.prune", **inputs))


@dataclass(frozen=True)
class Plans:
    """A project's plans: `Plans(client)["prod"]` is one of them."""

    client: Client
    waiter: Waiter | None = None

    def __getitem__(self, name: str) -> Plan:
        return Plan(self.client, name, waiter=self.waiter)

    def names(self) -> list[str]:
        return list(read(self.client, "tripleo.plan.list"))

    def summaries(self, search: str | None = None) -> list[Summary]:
        found, marker = [], None
        while True:
            page = read(self.client, "tripleo.plan.list_details", {"search": search, "marker": marker})
            found += page["details"]
            if not (marker := page["next_marker"]):
                return found

    def backups(self, plan: str | None = None) -> list[dict[str, Any]]:
        return list(read(self.client, "tripleo.maintenance.list_backups", {"container": plan})["backups"])

    def catalogue(self, role: str | None = None) -> list[dict[str, Any]]:
        """Every version of the roles that composed plans can use."""
        return list(read(self.client, "tripleo.composition.list_roles", {"name": role})["roles"])

    def register_role(self, name: str, archive: bytes, template: str) -> Outcome:
        """`template` is the provider template's path in the archive."""
        with uploaded(self.client, archive) as url:
            inputs = {"name": name, "template": template, "source_url": url}
            started = self.client.start("tripleo.composition.v1.register_role", inputs)
            return cast(Outcome, result_of(self.client, (self.waiter or self.client.wait)(started)))


def _some(names: Sequence[str]) -> list[str]:
    """To some workflows, no names means all."""
    if isinstance(names, str) or not names:
        raise ValueError("Give a list of at least one name.")
    return list(names)
