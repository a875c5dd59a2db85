"""Plans that use each other, on real Heat."""

import json
import random
import re
import signal

import pytest

from tests.support.systems import write_system
from tests.system.support.agents import wait_until
from tests.system.support.laptops import Laptop

SHOP = {
    "base": {},
    "db": {"Net": "output base.id"},
    "app": {"Host": "output db.id", "DbToken": "secret db.Token"},
    "side": {},
}


class Stage:
    def __init__(self, cli, cloud, folder, name):
        self.cli, self.cloud, self.folder, self.name = cli, cloud, folder, name

    def write(self, plans, seconds=0, **stage):
        self.file = write_system(self.folder, self.name, plans, stage, seconds)

    def __call__(self, verb, *arguments, **options):
        return self.cli("system", verb, "test", "-f", self.file, *arguments, **options)

    def read(self, verb, *arguments, **options):
        return json.loads(self(verb, *arguments, "--format", "json", **options).stdout)

    def plan(self, short):
        return f"{self.name}-test-{short}"

    def outputs(self, short):
        listed = self.cloud.heat.stacks.get(self.plan(short)).outputs
        return {output["output_key"]: output["output_value"] for output in listed}

    def list_stacks(self):
        names = (stack.stack_name for stack in self.cloud.heat.stacks.list())
        return sorted(name.removeprefix(self.plan("")) for name in names if name.startswith(self.plan("")))

    def count_deployments(self, short):
        shown = self.cli("show", self.plan(short), "--format", "json", status=None)
        return len(json.loads(shown.stdout)["deployment"]["deployments"]) if shown.exit_code == 0 else 0

    def require_inputs_equal_sources(self, plans):
        outputs = {short: self.outputs(short) for short in plans}
        for short, inputs in plans.items():
            for name, reference in inputs.items():
                source, key = reference.split()[1].split(".")
                assert outputs[short][name] == outputs[source][key], (short, name)


@pytest.fixture
def stage(cli, cloud, tmp_path, plan_name):
    return Stage(cli, cloud, tmp_path, plan_name)


def test_a_stage_from_nothing_through_a_replacement_and_a_rotation_to_nothing(stage, cli):
    stage.write(SHOP)
    first = stage("preview", "--detailed-exitcode", status=2).stdout
    assert "Net: known after deployment" in first
    assert first.splitlines()[-1].startswith("Preview: 4 of 4 plans change; 8 to add")
    assert stage.plan("") not in cli("list").stdout

    stage("deploy")
    stage.require_inputs_equal_sources(SHOP)
    assert "0 of 4 plans change" in stage("preview", "--detailed-exitcode").stdout
    assert f"output {stage.plan('base')}.id" in cli("get", stage.plan("db"), "Net").stdout
    assert "PlanInUse" in cli("undeploy", stage.plan("base"), "--yes", status=1).stderr
    assert "PlanInUse" in cli("delete", stage.plan("base"), "--keep-stack", "--yes", status=1).stderr

    stage.write(SHOP, parameters={"base": {"Salt": "two"}})
    before = {short: stage.outputs(short)["id"] for short in SHOP}
    refused = stage("deploy", status=1)
    assert "3 of 4 plans change" in refused.stdout
    assert {short: stage.outputs(short)["id"] for short in SHOP} == before
    stage("deploy", *re.search(r"--preview \w+ --allow-destroy", refused.stderr)[0].split())
    assert [short for short in SHOP if stage.outputs(short)["id"] == before[short]] == ["side"]
    stage.require_inputs_equal_sources(SHOP)

    cli("secret", "rotate", stage.plan("db"), "Token")
    assert f"{stage.plan('app')}: DbToken takes secret Token" in cli("preview", stage.plan("db")).stdout
    cli("deploy", stage.plan("db"))
    token = stage.outputs("db")["Token"]
    drift = cli("drift", stage.plan("app"), "--detailed-exitcode", status=2)
    assert "DbToken" in drift.stdout
    assert "3 of 4 plans" in stage("status").stdout
    told = cli("deploy", stage.plan("app")).output + cli("get", stage.plan("app"), "--format", "json").output
    assert stage.outputs("app")["DbToken"] == token
    assert token not in told + drift.output + cli("diff", stage.plan("app"), 1, "--text").output

    stage.write({short: SHOP[short] for short in ("base", "db", "app")}, parameters={"base": {"Salt": "two"}})
    assert f"Plan {stage.plan('side')} has left the file" in stage("deploy").stdout
    stage("undeploy", "--yes")
    assert stage.list_stacks() == ["side"]
    cli("undeploy", stage.plan("side"), "--yes")


@pytest.mark.slow
def test_a_failure_stops_only_its_dependants_and_one_approval_covers_the_rest(stage):
    plans = {short: SHOP[short] for short in ("base", "db", "side")}
    stage.write(plans, parameters={"base": {"Fail": True}})
    assert f"were not touched: {stage.plan('db')}" in stage("deploy", status=1).stderr
    assert stage.list_stacks() == ["base", "side"]

    stage.write(plans, policy={"approval": "another_user"})
    stage("deploy", "--allow-destroy", status=3)
    assert stage.list_stacks() == ["base", "side"]
    assert "someone other than demo" in stage("approve", "--yes", status=1).stderr
    assert "is deployed" in stage("approve", "--yes", user="colleague").stdout
    stage.require_inputs_equal_sources(plans)

    stage("undeploy", "--yes", status=3)
    stage("reject", user="colleague")
    assert "Nothing waits" in stage("approve", "--yes", user="colleague", status=1).stderr
    stage("undeploy", "--yes", status=3)
    stage("approve", "--yes", user="colleague")
    assert stage.list_stacks() == []


def test_a_missing_output_or_plan_is_refused_with_its_line(stage):
    for reference, told in (("base.idd", "has no output idd"), ("no-such-plan.id", "there is no plan")):
        stage.write({"base": {}, "db": {"Net": f"output {reference}"}})
        assert re.search(rf"system.yaml:9: plans.db.inputs.Net: .*{told}", stage("deploy", status=1).stderr)
    assert stage.list_stacks() == []


@pytest.mark.slow
def test_two_at_once_deploy_each_plan_once_and_ctrl_c_stops_nothing(stage, sandbox, tmp_path):
    stage.write(SHOP, seconds=3)
    laptop = Laptop(sandbox, tmp_path / "home", engine=None)
    racing = [laptop.start("system", "deploy", "test", "-f", stage.file) for _ in range(2)]
    told = [process.communicate(timeout=300) for process in racing]
    stage("deploy")
    assert [stage.count_deployments(short) for short in SHOP] == [1] * len(SHOP), told

    stage.write(SHOP, seconds=3, parameters={"base": {"Salt": "two"}})
    old, interrupted = (
        stage.outputs("app")["id"],
        laptop.start("system", "deploy", "test", "-f", stage.file, "--allow-destroy"),
    )
    next(line for line in interrupted.stderr if "running" in line)
    interrupted.send_signal(signal.SIGINT)
    assert "It goes on" in interrupted.communicate()[1]
    wait_until(lambda: "4 of 4 plans" in stage("status").stdout and stage.outputs("app")["id"] != old, 200)
    stage.require_inputs_equal_sources(SHOP)
    stage("undeploy", "--yes")


def _choose_inputs(rng, earlier):
    kinds = ("output {}.id", "output {}.note", "secret {}.Token")
    sources = rng.sample(earlier, rng.randint(0, min(2, len(earlier))))
    return {f"From{source.upper()}": rng.choice(kinds).format(source) for source in sources}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_graphs_lose_only_what_was_shown_and_end_with_every_input_at_its_source(seed, stage, cli):
    rng = random.Random(seed)
    names = [f"p{index}" for index in range(rng.randint(3, 5))]
    plans = {name: _choose_inputs(rng, names[:index]) for index, name in enumerate(names)}
    values, ids, lost = {name: {} for name in names}, {}, 0
    for turn in range(5):
        for name in rng.sample(names, 2) if turn else ():
            change = rng.choice(["Salt", "Note", "rotate", "rewire"])
            if change == "rotate":
                cli("secret", "rotate", stage.plan(name), "Token")
            elif change == "rewire":
                plans[name] = _choose_inputs(rng, names[: names.index(name)])
            else:
                values[name][change] = f"turn{turn}"
        stage.write(plans, parameters=values)
        counts = {name: stage.count_deployments(name) for name in names}
        preview = stage.read("preview")
        stage("deploy", "--preview", preview["preview_id"], "--allow-destroy")

        shown = {
            (plan["name"], loss["field"])
            for plan in preview["plans"]
            if plan["preview"]
            for loss in plan["preview"]["destroys"]
        }
        before, ids = ids, {name: stage.outputs(name)["id"] for name in names}
        gone = {(stage.plan(name), "key") for name in before if before[name] != ids[name]}
        assert gone <= shown
        # Heat got each plan at most once, so the values that it ends with are all that it ever saw.
        assert all(stage.count_deployments(name) <= counts[name] + 1 for name in names)
        stage.require_inputs_equal_sources(plans)
        assert not stage.read("preview")["changed"]
        lost += len(gone)
    print(f"seed {seed}: {len(names)} plans, 5 deployments, {lost} losses, all shown")
    stage("undeploy", "--yes")
    assert stage.list_stacks() == []


def test_what_init_writes_deploys_as_it_is_without_a_word_of_tripleo(cli, tmp_path, plan_name, monkeypatch):
    told = cli("init", tmp_path / plan_name).output
    monkeypatch.chdir(tmp_path / plan_name)
    plan = f"{plan_name}-staging-app"
    for command in (
        "validate",
        "system deploy staging",
        f"show {plan}",
        f"get {plan}",
        "system undeploy staging -y",
    ):
        told += cli(*command.split()).output
    assert "release: 1.0" in told.replace('"', "")
    assert not re.search("(?i)tripleo|overcloud[^-]|warning", told)
