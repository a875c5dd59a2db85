"""Every command and client method, in an order in which each succeeds on plans full of marker secrets."""

import io
import tarfile
import uuid
from dataclasses import dataclass

import click
import yaml

from overcloud_pack.cli import main
from overcloud_pack.client import Plan, Plans
from overcloud_pack.client.deployments import Deployments
from overcloud_pack.client.plans import Composition
from tests.support.commands import write
from tests.support.files import example
from tests.support.systems import write_system

# These touch no plan, and take no value.
NOT_ABOUT_PLANS = ("completion", "demo", "doctor", "engine ", "init", "install", "sandbox ", "schema")
PROVIDER = """
heat_template_version: rocky
parameters:
  phrase: {type: string, hidden: true, default: ''}
  peer: {type: string, default: ''}
outputs:
  address: {value: somewhere}
"""
DECLARED = b"""parameters:
  Phrase: {type: string, hidden: true, constraints: [length: {max: 60}]}
  DbUrl: {type: string, default: ''}
  DbPass: {type: string, default: ''}
  ApiKey: {type: string, default: ''}
"""


@dataclass(frozen=True)
class Stop:
    """A command line. `{...}` are the tour's names and markers."""

    line: str
    stdin: str | None = None
    status: int = 0
    reveals: bool = False
    """Whether it exists to print a secret."""


STOPS = [
    Stop("push {plan} site --set ApiKey={flag}"),
    Stop("push {plan} site --set ApiKey={flag} --dry-run"),
    Stop("set {plan} DbPass={typed} --dry-run"),
    Stop("set {plan} DbPass={typed} DbUrl=db://app:{in_url}@host/db"),
    Stop("set {plan} Phrase={typed}{typed}{typed}", status=1),
    Stop("get {plan} Db Phrase ApiKey"),
    Stop("unset {plan} DbPass --dry-run"),
    Stop("secret set {plan} Spare", stdin="{piped}"),
    Stop("secret set {plan} Phrase", stdin="{piped}{piped}{piped}", status=1),
    Stop("secret list {plan}"),
    Stop("secret get {plan} Spare", reveals=True),
    Stop("secret unset {plan} Spare"),
    Stop("secret rotate {plan} NovaPassword"),
    Stop("secret use-environment {plan}"),
    Stop("role add {plan} Spare"),
    Stop("role set {plan} Spare description=idle"),
    Stop("network add {plan} Extra ip_subnet=10.9.0.0/24"),
    Stop("network set {plan} Extra vlan=9"),
    Stop("role networks {plan} Spare Extra"),
    Stop("role list {plan} --available"),
    Stop("network list {plan} --available"),
    Stop("role remove {plan} Spare"),
    Stop("network remove {plan} Extra"),
    Stop("environment list {plan} --available"),
    Stop("environment enable {plan} env/prod.yaml"),
    Stop("environment disable {plan} env/prod.yaml"),
    Stop("pull {plan} pulled"),
    Stop("push {plan} pulled"),
    Stop("pull {plan} private/pulled --passwords"),
    Stop("export {plan} private/whole.tar.gz"),
    Stop("export {plan} bare.tar.gz --no-passwords"),
    Stop("import {plan}-import private/whole.tar.gz"),
    Stop("import {plan}-none ftp://me:{in_source}@localhost/plan.tar.gz", status=1),
    Stop("copy {plan} {plan}-copy"),
    Stop("preview {plan}-copy", status=1),
    Stop("promote {plan} {plan}-import"),
    Stop("upgrade {plan}-import site --set DbPass={flag}"),
    Stop("run tripleo.parameters.v1.update -", stdin="container: {plan}\nparameters: {{DbPass: {run}}}"),
    Stop("policy {plan}"),
    Stop("policy {plan} --approval anyone --dry-run"),
    Stop("rules {plan}"),
    Stop("rules {plan} heat --dry-run"),
    Stop("history {plan}"),
    Stop("diff {plan} 1 --text"),
    Stop("backup {plan}"),
    Stop("backup --list"),
    Stop("rollback {plan} 2 --dry-run"),
    Stop("restore {plan} --replace"),
    Stop("verify {plan}"),
    Stop("repair {plan}"),
    Stop("preview {plan} site --set ApiKey={flag}x"),
    Stop("deploy {plan} --approval"),
    Stop("cancel {plan}"),
    Stop("deploy {plan} --approval"),
    Stop("approve {plan} --yes"),
    Stop("set {plan} DbPass={typed}x"),
    Stop("deploy {plan} --approval"),
    Stop("reject {plan}"),
    Stop("rollback {plan} 2"),
    Stop("deploy {plan} --revision 1", status=1),
    Stop("log {plan} --output"),
    Stop("servers {plan}"),
    Stop("inventory {plan}"),
    Stop("scale {plan} Member 1 --dry-run"),
    Stop("show {plan}"),
    Stop("list"),
    Stop("drift {plan}"),
    Stop("output {plan}"),
    Stop("output {plan} echo --reveal", reveals=True),
    Stop("exec {plan} --role Seed --env API_TOKEN={variable} -- printenv API_TOKEN"),
    Stop("exec {plan} --role Seed -- test -n {word}"),
    Stop("exec {plan} --role Seed --script private/failing.sh", status=1),
    Stop("prune {plan} --keep 5"),
    Stop("compose register {plan} provider.yaml"),
    Stop("compose roles"),
    Stop("compose create {plan}-composed"),
    Stop("compose add {plan}-composed {plan} --as db"),
    Stop("compose add {plan}-composed {plan} --as web"),
    Stop("set {plan}-composed db::phrase={typed}"),
    Stop("compose share {plan}-composed phrase={shared}"),
    Stop("compose bind {plan}-composed web::peer db::address"),
    Stop("compose scale {plan}-composed web 2"),
    Stop("show {plan}-composed"),
    Stop("pull {plan}-composed composed"),
    Stop("compose unbind {plan}-composed web::peer"),
    Stop("compose unshare {plan}-composed phrase"),
    Stop("compose upgrade {plan}-composed db"),
    Stop("compose remove {plan}-composed web"),
    Stop("validate site --set ApiKey={flag}"),
    Stop("system preview test -f private/system.yaml"),
    Stop("system deploy test -f private/system.yaml --approval"),
    Stop("system reject test -f private/system.yaml"),
    Stop("system deploy test -f private/system.yaml --approval"),
    Stop("system approve test -f private/system.yaml --yes"),
    Stop("system status test -f private/system.yaml"),
    Stop("get {plan}-test-app"),
    Stop("pull {plan}-test-app dependant"),
    Stop("system undeploy test -f private/system.yaml --yes"),
    Stop("adopt {plan}-adopted"),
    Stop("undeploy {plan}-adopted --yes"),
    Stop("delete {plan}-adopted --yes"),
]

# The methods that no command of the tour calls, by a call that needs only the plan.
CALLS = {
    "Plan.create": lambda tour, plans: (
        plans[f"{tour.plan}-new"]
        .editing(dry_run=True)
        .create(tour.source_url, parameters={"CallToken": tour.markers["call"]})
    ),
    "Plan.update": lambda tour, plans: (
        plans[tour.plan]
        .editing(dry_run=True)
        .update(tour.source_url, parameters={"CallToken": tour.markers["call"]})
    ),
    "Plan.upgrade": lambda tour, plans: (
        plans[tour.plan]
        .editing(dry_run=True)
        .upgrade(tour.source_url, parameters={"CallToken": tour.markers["call"]})
    ),
    "Deployments.preview": lambda tour, plans: plans[tour.plan].deployments.preview(),
    "Deployments.preview_undeploy": lambda tour, plans: plans[tour.plan].deployments.preview_undeploy(),
    "Deployments.outputs": lambda tour, plans: plans[tour.plan].deployments.outputs(),
    "Deployments.cancel": lambda tour, plans: _propose_and_cancel(plans[f"{tour.plan}-composed"]),
    "Deployments.deploy": lambda tour, plans: plans[f"{tour.plan}-composed"].deployments.deploy(),
    "Deployments.command_output": lambda tour, plans: _command_output(plans[tour.plan]),
    "Deployments.read_drift": lambda tour, plans: plans[tour.plan].deployments.read_drift(),
    "Plans.make_backup_job": lambda tour, plans: plans.make_backup_job().run(),
    "Plan.list_uses": lambda tour, plans: plans[tour.plan].list_uses(),
    "Deployments.read_preview": lambda tour, plans: plans[tour.plan].deployments.read_preview(
        plans[tour.plan].deployments.preview()["preview_id"]
    ),
    "Plans.names": lambda tour, plans: plans.names(),
}

_KINDS = (
    "stored hidden dormant in_file flag typed in_url piped in_source run variable word in_script shared call"
)


def _propose_and_cancel(plan):
    plan.client.wait(
        plan.deployments.start(approval=True), until=lambda execution: execution.state == "PAUSED"
    )
    return plan.deployments.cancel()


def _command_output(plan):
    execution = plan.deployments.start_on_servers(role="Seed", command="true")
    return [plan.result(execution), plan.deployments.command_output(execution)]


def all_commands(group=main, above=""):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        if isinstance(command, click.Group):
            yield from all_commands(command, f"{above}{name} ")
        else:
            yield f"{above}{name}"


def all_methods():
    for kind in (Plans, Plan, Deployments, Composition):
        yield from (
            (kind, name) for name, member in vars(kind).items() if callable(member) and name[0] != "_"
        )


class Tour:
    """The files that the stops need, in `folder`. Those in `site` and `private` hold secrets."""

    def __init__(self, folder):
        self.folder, self.plan = folder, f"plan-{uuid.uuid4().hex[:10]}"
        self.markers = {kind: f"marker{kind[:4]}{uuid.uuid4().hex[:12]}" for kind in _KINDS.split()}
        self.files, self.source_url = self._site(**self.markers), None
        write(folder / "site", self.files)
        uses = {"db": {}, "app": {"Handed": "secret db.Token", "Shown": "output db.Token"}}
        write_system(
            folder / "private", self.plan, uses, {"parameters": {"db": {"Token": self.markers["flag"]}}}
        )
        script = "key={in_script}\necho {hidden} >&2\nexit 3\n".format(**self.markers)
        write(folder, {"provider.yaml": PROVIDER, "private/failing.sh": script})

    def filled(self, text):
        return text.format(plan=self.plan, **self.markers)

    def written_files(self):
        """What the commands wrote without being asked for secrets."""
        found = {
            str(path): path.read_bytes()
            for path in self.folder.rglob("*")
            if path.is_file() and path.relative_to(self.folder).parts[0] not in ("site", "private")
        }
        for archive in [path for path in found if path.endswith(".tar.gz")]:
            with tarfile.open(fileobj=io.BytesIO(found.pop(archive))) as tar:
                found |= {f"{archive}:{member.name}": tar.extractfile(member).read() for member in tar}
        return {path: content.decode(errors="replace") for path, content in found.items()}

    @staticmethod
    def _site(stored, hidden, dormant, in_file, **_):
        files = example("cluster")
        settings = yaml.safe_load(files["plan-environment.yaml"])
        settings["passwords"] = {"AdminToken": stored}
        settings["parameter_defaults"] |= {"MemberCount": 0, "Phrase": hidden}
        master = files["overcloud.j2.yaml"].replace(b"parameters:\n", DECLARED, 1)
        echo = b"outputs:\n  echo: {value: {list_join: [' ', [{get_param: Phrase}, {get_param: DbUrl}]]}}\n"
        values = {"token": "<% $.parameters.AdminToken %>", "url": "<% $.parameters.DbUrl %>"}
        step = {"name": "use", "role": "Seed", "command": 'echo "$token $url"', "parameters": values}
        return files | {
            "plan-environment.yaml": yaml.safe_dump(settings).encode(),
            "overcloud.j2.yaml": master.replace(b"outputs:\n", echo),
            "roles/Spare.yaml": yaml.safe_dump([{"name": "Spare", "CountDefault": 0}]).encode(),
            "configuration-steps.yaml": yaml.safe_dump({"boot_timeout": 60, "steps": [step]}).encode(),
            "env/prod.yaml": f"parameter_defaults: {{Licence_token: {dormant}}}\n".encode(),
            "files/login.sh": f"login {hidden}\nexport DB_PASSWORD={in_file}\n".encode(),
        }
