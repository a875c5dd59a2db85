"""Plans full of marker secrets, and inputs with which each shipped workflow can run on them."""

import re
import uuid

import yaml

from overcloud_pack.client.install import list_shipped_workbooks
from tests.system.support.agents import Server, python_plan
from tests.system.support.cloud import Cloud
from tests.system.support.plans import PlanUnderTest, example, source
from tripleo_actions.plan import system_file

WORKFLOWS = {
    f"{workbook.name}.{name}": [item if isinstance(item, str) else next(iter(item)) for item in body["input"]]
    for workbook in list_shipped_workbooks()
    for name, body in yaml.load(workbook.text, yaml.CSafeLoader)["workflows"].items()
}
OTHER_REQUIRED = {
    "execution_id": "unknown",
    "name": "db",
    "parameters": {"ClusterName": "changed"},
    "revision": 1,
    "instances": [{"role": "db"}],
    "parameter": "web::peer",
    "output": "db::address",
    "step": "use",
    "inputs": "0",
    "outcome": {},
    "resources": {},
    "digest": "0",
    "rules": "heat",
}
PROVIDER = """
heat_template_version: rocky
parameters:
  phrase: {type: string, hidden: true, default: '', constraints: [{length: {max: 60}}]}
  peer: {type: string, default: ''}
outputs:
  address: {value: somewhere}
"""

HAND_MADE = {"heat_template_version": "rocky", "parameters": {"Phrase": {"type": "string", "hidden": True}}}


def full_name(short):
    """`parameters.update` is tripleo.parameters.v1.update."""
    workbook, name = short.split(".")
    return f"{'murano' if workbook == 'agent' else 'tripleo'}.{workbook}.v1.{name}"


def marker(kind):
    return f"marker-{kind}-{uuid.uuid4().hex[:12]}"


def wait_for_all(cloud, started):
    return [cloud.wait(execution) for execution in list(started)]


class MarkedPlans:
    """A generated plan with one server, and a composed plan."""

    def __init__(self, sandbox, user):
        self.cloud = cloud = Cloud(sandbox.client(user))
        # Two secrets come in files, and so never pass through Mistral. The third is typed as an input.
        self.password, self.hidden, self.typed = marker("password"), marker("hidden"), marker("typed")
        self.failures = []
        self.plan = PlanUnderTest(cloud).create(self._files())
        self.composed = PlanUnderTest(cloud)
        self.server = Server(sandbox, f"{self.plan.name}.Seed-0", user).boot()
        self.inputs = {
            "container": self.plan.name,
            "plan": self.plan.name,
            "source": self.plan.name,
            "destination": f"{self.plan.name}-copy",
            "source_url": source(cloud, self._files()),
            "agent": self.server.name,
            "agents": [self.server.name],
            "template": python_plan("return 1"),
            "roles": [{"name": "Spare", "CountDefault": 0, "networks": ["Cluster"]}],
            "role_names": ["Spare"],
            "role": "Member",
            "networks": [{"name": "Extra", "ip_subnet": "10.9.0.0/24"}],
            "network_names": ["Extra"],
            "environments": {"registry.yaml": True},
        }

    def _files(self):
        files = example("cluster")
        settings = yaml.safe_load(files["plan-environment.yaml"])
        settings["passwords"] = {"AdminToken": self.password}
        settings["parameter_defaults"] |= {"MemberCount": 0, "Phrase": self.hidden}
        declared = b"parameters:\n  Phrase: {type: string, hidden: true, constraints: [length: {max: 60}]}\n"
        master = files["overcloud.j2.yaml"].replace(b"parameters:\n", declared, 1)
        values = {"token": "<% $.parameters.AdminToken %>", "phrase": "<% $.parameters.Phrase %>"}
        step = {"name": "use", "role": "Seed", "template": "Use.template", "parameters": values}
        template = python_plan("return len(args.token + args.phrase)", token="$token", phrase="$phrase")
        return files | {
            "plan-environment.yaml": yaml.safe_dump(settings).encode(),
            "overcloud.j2.yaml": master.replace(
                b"outputs:\n", b"outputs:\n  echo: {value: {get_param: Phrase}}\n"
            ),
            "roles/Spare.yaml": yaml.safe_dump([{"name": "Spare", "CountDefault": 0}]).encode(),
            "configuration-steps.yaml": yaml.safe_dump({"boot_timeout": 60, "steps": [step]}).encode(),
            "Resources/Use.template": yaml.safe_dump(template).encode(),
        }

    def inputs_for(self, workflow, **changes):
        usual = self.inputs
        if ".composition." in workflow:
            usual = {"container": self.composed.name, "role": self.composed.name}
        elif workflow.endswith("_raw"):
            usual = usual | {"plan": usual["template"]}
        elif workflow.endswith(("_deployment_plan", "upgrade_templates")):
            # Here these two name a site's files.
            usual = {name: value for name, value in usual.items() if name not in ("template", "environments")}
        elif workflow.endswith(("deploy_plan", "preview_plan")):
            usual = {"container": self.plan.name}
        return {name: value for name, value in usual.items() if name in WORKFLOWS[workflow]} | changes

    def full_inputs_for(self, workflow):
        """Every required input, even where no value would make the workflow succeed."""
        spare = {name: value for name, value in OTHER_REQUIRED.items() if name in WORKFLOWS[workflow]}
        return spare | self.inputs_for(workflow)

    def start(self, short, **changes):
        return self.cloud.start(full_name(short), **self.inputs_for(full_name(short), **changes))

    def run(self, short, **changes):
        return self._output(self.start(short, **changes))

    def run_all(self, workbook, names):
        for execution in [self.start(f"{workbook}.{name}") for name in names.split()]:
            self._output(execution)

    def _output(self, execution):
        """A failure is only noted, so that the search for secrets still takes place."""
        ended = self.cloud.wait(execution)
        if not ended.succeeded:
            self.failures.append((ended.workflow, ended.output.get("message")))
        return ended.output

    def edit(self):
        self.run("parameters.update", parameters={"Phrase": self.typed})
        self.run("parameters.reset", names=["Phrase"], dry_run=True)
        self.run("revisions.rollback", revision=1)
        self.run("plan_management.rotate_passwords", password_list=["AdminToken"], dry_run=True)
        values = source(self.cloud, f"Spare: {self.hidden}".encode())
        self.run("plan_management.set_secrets", source_url=values, dry_run=True)
        self.run("plan_management.select_roles", replace_all=False)
        self.run("plan_management.update_roles")
        self.run("parameters.scale", count=1, dry_run=True)
        self.run("networks.update_networks")
        self.run("plan_management.update_networks")
        self.run("plan_management.assign_networks", role="Spare", networks=["Extra"])
        self.run("plan_management.delete_roles")
        self.run("plan_management.delete_networks")
        self.run("heat_environments.update")
        self.run("plan_management.update_deployment_plan")
        self.run("plan_management.import_deployment_plan", container=f"{self.plan.name}-import", dry_run=True)
        self.run("plan_management.copy_deployment_plan", include_passwords=True)
        for name in ("promote_plan", "upgrade_templates", "use_environment_passwords"):
            self.run(f"plan_management.{name}", container=self.inputs["destination"])
        self.run("revisions.diff", from_revision=1, to_revision=2)

    def compose(self):
        self.run("composition.register_role", name=self.composed.name, template=PROVIDER)
        self.run("composition.create_plan")
        self.run("composition.add_role", name="db")
        self.run("composition.add_roles", instances=[{"role": self.composed.name, "name": "web"}])
        self.run("composition.set_parameters", parameters={"db::phrase": self.typed})
        self.run("composition.share_parameter", name="phrase", value=self.typed)
        self.run("composition.bind_parameter", parameter="web::peer", output="db::address")
        self.run_all("composition", "describe list_roles")
        self.run("composition.unbind_parameter", parameter="web::peer")
        self.run("composition.unshare_parameter", name="phrase")
        self.run("composition.upgrade_role", name="db")
        self.run("composition.remove_role", name="web")

    def deploy_and_read(self):
        adopted = PlanUnderTest(self.cloud)
        adopted.make_stack_by_hand(HAND_MADE, Phrase=self.hidden)
        self.run("deployment.adopt_stack", container=adopted.name)
        for decision in ("reject", "cancel"):
            proposed = adopted.propose()
            self.run(f"deployment.{decision}_deployment", container=adopted.name)
            self.cloud.wait(proposed)
        proposed = self.plan.propose(full_name("deployment.deploy_and_configure"))
        self.run("deployment.get_deployment_status")
        self.run("deployment.approve_deployment")
        self.inputs["deployment_id"] = self._output(proposed)["deployment_id"]
        self.run_all("deployment", "preview_plan get_deployment_failures get_deployment_log detect_drift")
        self.run("configuration.run_on_servers", role="Seed", command="true")
        self.run_all("configuration", "list_servers run_steps")
        self.run_all(
            "plan_management",
            "list_plans list_roles list_available_roles list_networks list_available_networks validate_roles "
            "validate_networks validate_roles_and_networks get_deprecated_parameters get_passwords "
            "export_deployment_plan migrate_plan",
        )
        self.run(
            "plan_management.read", action="tripleo.parameters.search", inputs={"container": self.plan.name}
        )
        self.run("plan_management.get_policy")
        self.run("plan_management.set_policy", protect=["stack"], dry_run=True)
        self.run("plan_management.set_rules", rules="heat", dry_run=True, validate_stack=False)
        self.run_all("parameters", "get")
        self.run_all("heat_environments", "get")
        self.run_all("revisions", "history prune")
        self.run_all("agent", "prepare send call call_raw is_ready call_many list_agents")
        self.inputs["call_id"] = self.run("agent.send_raw")["call_id"]
        self.run("agent.collect")
        self.run_all("maintenance", "backup_plans prune_plans check_drift check_agents")
        self.run_all("maintenance", "verify_plan repair_plan")

    def run_system(self):
        """Its second plan takes the first one's secret."""
        name, template = f"{self.plan.name}-stage", yaml.safe_dump(HAND_MADE).encode()
        settings = {
            "one": {"passwords": {"Phrase": self.hidden}},
            "two": {"inputs": {"Phrase": {"secret": f"{name}-one.Phrase"}}},
        }
        plans = {
            f"{name}-{short}": {
                "overcloud.yaml": template,
                "plan-environment.yaml": yaml.safe_dump(own).encode(),
            }
            for short, own in settings.items()
        }
        stage = {"system": name, "source_url": source(self.cloud, system_file.bundle(plans))}
        proposal = {"system": name, "preview_id": self.run("system.preview_system", **stage)["preview_id"]}
        self.run("system.deploy_system", **proposal, approval=True, source_url=None)
        self.run("system.get_system_status", system=name)
        self.run("system.reject_system", **proposal)
        self.run("system.deploy_system", **stage)
        self.run("system.undeploy_system", **stage)
        for plan in reversed(plans):
            self.run("plan_management.delete_deployment_plan", container=plan)
        self.inputs |= proposal

    def fail(self):
        """Values that are refused, and then files that break right beside each secret."""
        too_long = self.typed * 3
        refused = [
            self.start("parameters.update", parameters={"Phrase": too_long}),
            self.start("composition.set_parameters", parameters={"db::phrase": too_long}),
            self.start("agent.call_raw", plan=python_plan("return 1 / 0", phrase=self.typed)),
        ]
        assert {item.state for item in wait_for_all(self.cloud, refused)} == {"ERROR"}
        sound = self.plan.read("plan-environment.yaml").decode()
        self.plan.write("plan-environment.yaml", sound.replace(self.hidden, self.hidden * 3))
        assert not self.cloud.wait(self.start("deployment.deploy_plan")).succeeded

        broken = f'passwords: {{AdminToken: "{self.password}", Phrase: "{self.hidden}" ]\n'
        for plan in (self.plan, self.composed):
            plan.write("plan-environment.yaml", broken)
        lasting = re.compile("delete_deployment|undeploy|retire|rollback")
        named = [name for name in WORKFLOWS if "container" in WORKFLOWS[name] and not lasting.search(name)]
        wait_for_all(self.cloud, (self.cloud.start(name, **self.full_inputs_for(name)) for name in named))
        self.run("revisions.rollback", revision=1)

    def remove(self):
        """Empty the project, whatever state its plans are in."""
        for name in self.run("plan_management.list_plans")["plans"]:
            self.cloud.wait(self.start("deployment.undeploy_plan", container=name))
            self.run("plan_management.delete_deployment_plan", container=name)
        self.server.remove()
