"""The workflow and the inputs for each thing that can be done to a plan. No other client code names them."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from overcloud_pack import results
from overcloud_pack.client.executions import Execution
from overcloud_pack.client.handle import Handle, Job

PLANS = "tripleo.plan_management.v1"
DEPLOYMENT = "tripleo.deployment.v1"
COMPOSITION = "tripleo.composition.v1"
MAINTENANCE = "tripleo.maintenance.v1"
EXPORT = f"{PLANS}.export_deployment_plan"
PREVIEW = f"{DEPLOYMENT}.preview_plan"
RUN_ON_SERVERS = "tripleo.configuration.v1.run_on_servers"
_PARAMETERS = "tripleo.parameters.v1"
_REVISIONS = "tripleo.revisions.v1"

Entry = Mapping[str, Any]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Jobs(Handle):
    """`inputs` are further inputs of the method's workflow."""

    def create(self, /, source_url: str | None, **inputs: Any) -> Job[results.Change]:
        return self._change(f"{PLANS}.create_deployment_plan", source_url=source_url, **inputs)

    def update(self, /, source_url: str, **inputs: Any) -> Job[results.Change]:
        return self._change(f"{PLANS}.update_deployment_plan", source_url=source_url, **inputs)

    def upgrade(self, /, source_url: str, **inputs: Any) -> Job[results.Upgraded]:
        return self._change(f"{PLANS}.upgrade_templates", source_url=source_url, **inputs)

    def promote_from(
        self, source: str, revision: int | None = None, validate: bool = True
    ) -> Job[results.Promoted]:
        return self._change(
            f"{PLANS}.promote_plan", source=source, revision=revision, validate_stack=validate
        )

    def import_(self, source_url: str) -> Job[results.Copied]:
        return self._change(f"{PLANS}.import_deployment_plan", source_url=source_url)

    def copy_to(
        self, destination: str, revision: int | None = None, passwords: bool = False
    ) -> Job[results.Copied]:
        inputs = {"destination": destination, "revision": revision, "include_passwords": passwords}
        return self._change(f"{PLANS}.copy_deployment_plan", **inputs)

    def adopt(self) -> Job[results.Copied]:
        """Make the plan from the live stack of its name."""
        return self._change(f"{DEPLOYMENT}.adopt_stack")

    def export(self, revision: int | None = None, passwords: bool = True) -> Job[results.Export]:
        inputs = {"plan": self.name, "revision": revision, "include_passwords": passwords, "link": False}
        return Job(self.client, EXPORT, inputs, self.waiter)

    def delete(self, keep_stack: bool = False) -> Job[results.Outcome]:
        """With `keep_stack`, the plan's stack is left to Heat."""
        return self._act(f"{PLANS}.delete_deployment_plan", keep_stack=keep_stack or None)

    # Values and secrets

    def set(self, values: Entry, validate: bool = True) -> Job[results.ParametersSet]:
        return self._change(f"{_PARAMETERS}.update", parameters=dict(values), validate=validate)

    def unset(self, names: Sequence[str]) -> Job[results.SettingsChanged]:
        return self._change(f"{_PARAMETERS}.reset", names=_require_some(names))

    def scale(self, role: str, count: int | None = None, remove: Sequence[str] = ()) -> Job[results.Change]:
        """Without `count`, the group shrinks by the members that are removed."""
        return self._change(f"{_PARAMETERS}.scale", role=role, count=count, remove=list(remove) or None)

    def set_uploaded_secrets(self, source_url: str, validate: bool = True) -> Job[results.SecretsSet]:
        return self._change(f"{PLANS}.set_secrets", source_url=source_url, validate=validate)

    def unset_secrets(self, names: Sequence[str], validate: bool = True) -> Job[results.SecretsSet]:
        return self._change(f"{PLANS}.set_secrets", unset=_require_some(names), validate=validate)

    def rotate_secrets(self, names: Sequence[str] = ()) -> Job[results.Rotated]:
        """Without names, all that a live cloud can take anew."""
        return self._change(f"{PLANS}.rotate_passwords", password_list=list(names))

    def use_environment_secrets(self, names: Sequence[str] = ()) -> Job[results.Switched]:
        return self._change(f"{PLANS}.use_environment_passwords", password_list=list(names) or None)

    def set_policy(
        self, approval: str | None = None, protect: Sequence[str] = (), unprotect: Sequence[str] = ()
    ) -> Job[results.PolicySet]:
        """What is not given stays as it is."""
        return self._change(
            f"{PLANS}.set_policy", approval=approval, protect=list(protect), unprotect=list(unprotect)
        )

    def set_rules(self, rules: str, validate: bool = True) -> Job[results.RulesSet]:
        """`heat`, `tripleo` or `tripleo-14`. With `editing(dry_run=True)`, it shows what would change."""
        return self._change(f"{PLANS}.set_rules", rules=rules, validate_stack=validate)

    # Roles, networks and environments

    def add_roles(self, names: Sequence[str]) -> Job[results.Change]:
        """From those that the plan has available."""
        return self._change(f"{PLANS}.select_roles", role_names=_require_some(names), replace_all=False)

    def put_roles(self, roles: Sequence[Entry]) -> Job[results.Change]:
        """Add each, or replace the one of its name."""
        return self._change(f"{PLANS}.update_roles", roles=list(roles))

    def remove_roles(self, names: Sequence[str]) -> Job[results.RolesChanged]:
        return self._change(f"{PLANS}.delete_roles", role_names=_require_some(names))

    def assign_networks(
        self, role: str, networks: Sequence[str], only: bool = False
    ) -> Job[results.RolesChanged]:
        return self._change(f"{PLANS}.assign_networks", role=role, networks=list(networks), replace_all=only)

    def put_networks(self, networks: Sequence[Entry | str]) -> Job[results.NetworksChanged]:
        """Add each, or replace the one of its name. A name stands for one that the plan has available."""
        return self._change(f"{PLANS}.update_networks", networks=list(networks))

    def remove_networks(self, names: Sequence[str]) -> Job[results.NetworksChanged]:
        return self._change(f"{PLANS}.delete_networks", network_names=_require_some(names))

    def choose_environments(
        self, enabled: Mapping[str, bool], order: Sequence[str] = ()
    ) -> Job[results.SettingsChanged]:
        return self._change(
            "tripleo.heat_environments.v1.update", environments=dict(enabled), order=list(order) or None
        )

    # Composed plans

    def create_composed(self, description: str | None = None) -> Job[results.Change]:
        return self._change(f"{COMPOSITION}.create_plan", description=description)

    def add_instance(
        self, role: str, name: str | None = None, version: int | None = None, count: int = 1
    ) -> Job[results.InstanceAdded]:
        return self._change(f"{COMPOSITION}.add_role", role=role, name=name, version=version, count=count)

    def remove_instance(self, instance: str) -> Job[results.Recomposed]:
        return self._change(f"{COMPOSITION}.remove_role", name=instance)

    def upgrade_instance(self, instance: str, version: int | None = None) -> Job[results.InstanceUpgraded]:
        return self._change(f"{COMPOSITION}.upgrade_role", name=instance, version=version)

    def scale_instance(
        self, instance: str, count: int, remove_members: Sequence[str] = ()
    ) -> Job[results.Recomposed]:
        leaving = {instance: list(remove_members)} if remove_members else None
        return self._change(f"{COMPOSITION}.set_parameters", counts={instance: count}, remove_members=leaving)

    def share(
        self, name: str, members: Sequence[str] = (), value: Any = None, value_from: str | None = None
    ) -> Job[results.SharingChanged]:
        inputs = {"name": name, "members": list(members) or None, "value": value, "value_from": value_from}
        return self._change(f"{COMPOSITION}.share_parameter", **inputs)

    def unshare(self, name: str, members: Sequence[str] = ()) -> Job[results.SharingChanged]:
        return self._change(f"{COMPOSITION}.unshare_parameter", name=name, members=list(members) or None)

    def bind(self, parameter: str, output: str, take: str | None = None) -> Job[results.Recomposed]:
        return self._change(f"{COMPOSITION}.bind_parameter", parameter=parameter, output=output, take=take)

    def unbind(self, parameter: str) -> Job[results.Recomposed]:
        return self._change(f"{COMPOSITION}.unbind_parameter", parameter=parameter)

    # History and backups

    def rollback(
        self, revision: int | None = None, with_passwords: bool = False, last_good: bool = False
    ) -> Job[results.WentBack]:
        inputs = {"revision": revision, "with_passwords": with_passwords, "last_good": last_good or None}
        return self._change(f"{_REVISIONS}.rollback", **inputs)

    def prune(self, keep: int | None = None) -> Job[results.Pruned]:
        return self._job(
            f"{_REVISIONS}.prune", keep=keep, dry_run=self.dry_run, expected_revision=self.expected_revision
        )

    def backup(self, keep: int | None = None) -> Job[results.BackedUp]:
        return self._act(f"{MAINTENANCE}.backup_plan", keep=keep)

    def restore(
        self, backup: str | None = None, replace: bool = False, with_passwords: bool = False
    ) -> Job[results.WentBack]:
        return self._change(
            f"{MAINTENANCE}.restore_plan", backup=backup, replace=replace, with_passwords=with_passwords
        )

    def verify(self) -> Job[results.Verified]:
        return self._job(f"{MAINTENANCE}.verify_plan")

    def repair(self) -> Job[results.Repaired]:
        return self._job(f"{MAINTENANCE}.repair_plan", dry_run=self.dry_run)

    # Deployments

    def drift(self) -> Job[results.Drift]:
        return self._job(f"{DEPLOYMENT}.detect_drift")

    def preview(self, /, revision: int | None = None, **inputs: Any) -> Job[results.Preview]:
        return self._job(PREVIEW, revision=revision, **inputs)

    def deploy(
        self, /, revision: int | None = None, *, steps: bool = True, **inputs: Any
    ) -> Job[results.Deployed]:
        """Without `steps`, only Heat runs, and `inputs` may be those of deploy_plan."""
        if steps:
            return self._act(f"{DEPLOYMENT}.deploy_and_configure", revision=revision, **inputs)
        return self._act(f"{DEPLOYMENT}.deploy_plan", revision=revision, **{"run_steps": False, **inputs})

    def undeploy(self, /, timeout: int | None = None, **inputs: Any) -> Job[results.Outcome]:
        return self._act(f"{DEPLOYMENT}.undeploy_plan", timeout=timeout, **inputs)

    def approve(self, deployment_id: str | None = None) -> Job[results.Decision]:
        return self._act(f"{DEPLOYMENT}.approve_deployment", deployment_id=deployment_id)

    def reject(self, deployment_id: str | None = None) -> Job[results.Decision]:
        return self._act(f"{DEPLOYMENT}.reject_deployment", deployment_id=deployment_id, reason=self.reason)

    def cancel(self, deployment_id: str | None = None, rollback: bool = False) -> Job[results.Decision]:
        """It ends once Heat has stopped or rolled back."""
        inputs = {"deployment_id": deployment_id, "rollback": rollback, "reason": self.reason}
        return self._act(f"{DEPLOYMENT}.cancel_deployment", **inputs)

    def run_on_servers(
        self,
        *,
        role: str | None = None,
        servers: Sequence[str] = (),
        command: str | None = None,
        script: str | None = None,
        variables: Entry | None = None,
        concurrency: int | None = None,
        seconds: int | None = None,
    ) -> Job[results.CommandProgress]:
        """The execution's `results` has each server's output, even if it fails."""
        return self._act(
            RUN_ON_SERVERS,
            role=role,
            servers=list(servers) or None,
            command=command,
            script=script,
            parameters=dict(variables) if variables else None,
            concurrency=concurrency,
            agent_timeout=seconds,
        )

    def _job(self, workflow: str, /, **inputs: Any) -> Job[Any]:
        given = {name: value for name, value in inputs.items() if value is not None}
        return Job(self.client, workflow, {"container": self.name, **given}, self.waiter)

    def _act(self, workflow: str, /, **inputs: Any) -> Job[Any]:
        """What has no dry run, and so must not be taken for one."""
        if self.dry_run:
            raise ValueError(f"{workflow} has no dry run.")
        return self._job(workflow, **inputs)

    def _change(self, workflow: str, /, **inputs: Any) -> Job[Any]:
        options = {
            "dry_run": self.dry_run,
            "reason": self.reason,
            "expected_revision": self.expected_revision,
        }
        return self._job(workflow, **options | inputs)


def run_job(
    make: Callable[Concatenate[Jobs, _Arguments], Job[_Result]],
) -> Callable[Concatenate[Handle, _Arguments], _Result]:
    """The method that runs this job, and waits for its result."""

    @wraps(make)
    def method(handle: Handle, /, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        return make(Jobs(**vars(handle)), *arguments, **options).run()

    return method


def start_job(
    make: Callable[Concatenate[Jobs, _Arguments], Job[Any]],
) -> Callable[Concatenate[Handle, _Arguments], Execution]:
    """The method that starts this job, and returns its execution at once."""

    @wraps(make)
    def method(handle: Handle, /, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> Execution:
        return make(Jobs(**vars(handle)), *arguments, **options).start()

    return method


def _require_some(names: Sequence[str]) -> list[str]:
    """To some workflows, no names means all."""
    if isinstance(names, str) or not names:
        raise ValueError("Give a list of at least one name.")
    return list(names)
