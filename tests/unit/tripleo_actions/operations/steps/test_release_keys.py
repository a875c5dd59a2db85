"""once, run_on, file, if_changed and on_failure."""

import stat

import yaml

from tests.support.servers import PLAN, lab  # noqa: F401

# ruff: noqa: F811

CONF = {"Resources/app.conf.j2": b"version={{ version }}\n{{ peers[0].address }} \n"}


def migrate(lab, **more):
    return lab.noting("migrate", **{"role": "Member", "once": "<% $.parameters.AppVersion %>", **more})


def for_whom(lab, name, **more):
    step = lab.noting(name, run_on="Seed", parameters={"turn": "<% $.server.key %>"}, **more)
    return {**step, "command": step["command"].replace('}" >>', '} for $turn" >>', 1)}


def conf(lab):
    parameters = {"version": "<% $.parameters.AppVersion %>", "peers": "<% $.servers.Seed %>"}
    file = {"source": "app.conf.j2", "dest": f"{lab.folder}/<% $.server.key %>.conf", "mode": "0600"}
    return {"name": "conf", "file": file, "parameters": parameters}


def test_once_runs_on_one_server_for_each_value_that_it_has_ever_had(lab):
    lab.write(migrate(lab), migrate(lab, once=True) | lab.noting("seed")).deploy()
    assert lab.ran() == ["migrate Member-0", "seed Member-0"]
    lab.project.set(PLAN, AppVersion="2")
    lab.heat.removed["Member"] = ["0"]
    assert (lab.forecast(), lab.deploy(), lab.ran()) == (
        {"migrate": ["Member-1"]},
        None,
        ["migrate Member-1"],
    )
    lab.write().deploy()
    lab.write(migrate(lab), migrate(lab, once=True) | lab.noting("seed")).project.set(PLAN, AppVersion="1.0")
    assert (lab.deploy(replacing=["Member-1", "Member-2"]), lab.ran()) == (None, [])
    assert list(lab.results["seed"]) == ["lab.Member-0"]
    assert (lab.deploy(run_again="seed"), lab.ran()) == (None, ["seed Member-1"])


def test_a_step_that_has_run_can_be_given_once_true(lab):
    lab.write(lab.noting("a", role="Member", servers="first")).deploy()
    lab.ran()
    assert (lab.write(lab.noting("a", role="Member", once=True)).deploy(), lab.ran()) == (None, [])


def test_once_runs_again_after_a_failure_and_asks_when_its_outcome_is_unknown(lab, clock):
    lab.write(migrate(lab, agent_timeout=30), lab.noting("later", role="Member")).fail("migrate", "Member-0")
    assert (lab.deploy()["code"], lab.deploy()["code"], lab.ran()) == ("StepFailed",) * 2 + (
        ["migrate Member-0"] * 2,
    )
    lab.fail("migrate", "Member-0", False)
    lab.broker.busy.add("lab.Member-0")
    assert lab.deploy(lambda: clock.advance(seconds=20))["details"]["cause"] == "AgentTimeout"
    lab.broker.wake("lab.Member-0")
    error = lab.deploy()
    assert (error["code"], "--assume-done migrate" in error["message"], lab.ran()) == (
        "StepInDoubt",
        True,
        [],
    )
    assert "no step with `once` named later" in lab.deploy(assume_done="later")["message"]
    assert (lab.deploy(assume_done="migrate"), lab.ran()) == (None, ["later Member-0", "later Member-1"])
    assert (lab.deploy(), lab.ran()) == (None, [])


def test_once_asks_after_a_restore_only_about_a_value_that_the_backup_does_not_know(lab):
    lab.write(migrate(lab)).deploy()
    lab.back_up()
    lab.project.set(PLAN, AppVersion="2")
    lab.deploy()
    lab.restore()
    lab.ran()
    lab.project.set(PLAN, AppVersion="2")
    assert (lab.deploy()["code"], lab.deploy()["code"], lab.ran()) == ("StepInDoubt", "StepInDoubt", [])
    assert (lab.deploy(run_again="migrate"), lab.ran()) == (None, ["migrate Member-0"])


def test_a_release_drains_elsewhere_writes_a_file_and_restarts_only_if_it_changed(lab):
    def release(check):
        restart = lab.noting("restart", if_changed="conf")
        steps = [
            for_whom(lab, "drain"),
            conf(lab),
            restart,
            {"name": "check", "command": check},
            for_whom(lab, "restore"),
        ]
        return lab.write({"name": "release", "role": "Member", "batch": 1, "steps": steps}, files=CONF)

    def turn(key, *between):
        return [
            f"drain Seed-0 for {key}",
            *(f"{step} {key}" for step in between),
            f"restore Seed-0 for {key}",
        ]

    assert release("true").deploy() is None
    assert lab.ran() == [*turn("Member-0", "restart"), *turn("Member-1", "restart")]
    written = lab.folder / "Member-1.conf"
    assert (written.read_text(), stat.S_IMODE(written.stat().st_mode)) == ("version=1.0\n192.0.2.1 \n", 0o600)
    assert (lab.results["conf"]["lab.Member-1"]["changed"], lab.entries()["drain", "Member-1"]["ran_on"]) == (
        True,
        "lab.Seed-0",
    )
    assert (lab.forecast(), lab.deploy(), lab.ran()) == ({}, None, [])
    assert (release(": other").deploy(), lab.ran()) == (None, [*turn("Member-0"), *turn("Member-1")])
    assert lab.entries()["restart", "Member-0"]["reason"] == "nothing changed"
    # A new balancer knows no server yet.
    lab.broker.disk("lab.Seed-0").rename(lab.folder / "old disk")
    assert (lab.deploy(replacing=["Seed-0"]), lab.ran()) == (None, [*turn("Member-0"), *turn("Member-1")])


def test_a_restart_stays_owed_across_failures_deployments_and_a_new_name(lab):
    def write(name):
        restart = lab.noting(name, role="Member", if_changed=["conf"])
        return lab.write(
            {**conf(lab), "role": "Member"},
            lab.noting("gate", role="Seed", when="always"),
            restart,
            files=CONF,
            members=1,
        )

    write("restart").deploy()
    lab.project.set(PLAN, AppVersion="2")
    lab.fail("gate", "Seed-0")
    assert lab.deploy()
    lab.fail("gate", "Seed-0", False)
    lab.fail("restart", "Member-0")
    assert (lab.deploy()["details"]["step"], lab.forecast()["restart"]) == ("restart", ["Member-0"])
    lab.ran()
    assert (write("reload").deploy(), lab.ran()) == (None, ["gate Seed-0", "reload Member-0"])
    assert (lab.deploy(), lab.ran()) == (None, ["gate Seed-0"])


def test_a_command_may_say_that_it_changed_nothing(lab):
    quiet = {"name": "quiet", "role": "Seed", "command": """echo '{"changed": false}'"""}
    lab.write(
        quiet,
        lab.noting("a", role="Seed", if_changed="quiet"),
        lab.noting("b", role="Seed"),
        lab.noting("c", role="Seed", if_changed="quiet, b"),
    )
    assert (lab.deploy(), lab.ran()) == (None, ["b Seed-0", "c Seed-0"])


def test_a_file_whose_template_lacks_a_value_is_not_written(lab):
    lab.write({**conf(lab), "role": "Member", "parameters": {"peers": []}}, files=CONF)
    error = lab.deploy()
    assert (error["code"], error["problems"][0]["file"]) == ("StepFailed", "Resources/app.conf.j2")
    assert ("'version' is undefined" in error["message"], [*lab.folder.glob("*.conf")]) == (True, [])


def test_on_failure_runs_for_the_failed_server_alone_and_the_failure_stands(lab):
    rescues = [lab.noting("report"), for_whom(lab, "restore")]
    lab.write(
        {"name": "all", "role": "Member", "steps": [lab.noting("a"), lab.noting("b")], "on_failure": rescues}
    )
    lab.fail("a", "Member-1")
    lab.fail("report", "Member-1")
    assert lab.deploy()["details"]["step"] == "a"
    assert lab.ran()[2:] == ["b Member-0", "report Member-1", "restore Seed-0 for Member-1"]
    assert [key for key in lab.entries() if key[0] == "report"] == [("report", "Member-1")]


def test_a_dead_server_is_taken_off_the_balancer_when_it_is_removed(lab):
    lab.write(lab.noting("a", role="Member"), for_whom(lab, "drop", role="Member", when="leaving")).deploy()
    lab.broker.down.add("lab.Member-1")
    lab.ran()
    lab.project.set(PLAN, MemberCount=1)
    assert (lab.deploy(), lab.ran()) == (None, ["drop Seed-0 for Member-1"])


def test_servers_and_the_inventory_show_addresses_agents_and_steps(lab):
    lab.write(lab.noting("a", role="Member"), lab.noting("b", role="Member")).fail("b", "Member-1")
    lab.deploy()
    lab.broker.down.add("lab.Member-1")
    found = lab.project.run("tripleo.configuration.list_servers", container=PLAN)
    assert [
        [server[key] for key in ("key", "address", "agent", "state", "done")] for server in found["servers"]
    ] == [
        ["Seed-0", "192.0.2.1", "none", None, []],
        ["Member-0", "192.0.2.101", "up", "configured", ["a", "b"]],
        ["Member-1", "192.0.2.102", "down", "unfinished", ["a"]],
    ]
    assert (
        found["inventory"]["all"]["children"]["Member"]["hosts"]["Member-1"]["ansible_host"] == "192.0.2.102"
    )


def test_the_way_back_is_to_the_last_revision_that_succeeded_and_newer_work_stays(lab):
    def prepare():
        return lab.project.run("tripleo.deployment.prepare_rollback", container=PLAN, deployment_id=lab.id)

    def release(version):
        lab.project.set(PLAN, AppVersion=version)
        return lab.deploy()

    def version():
        return yaml.safe_load(lab.project.objects(PLAN)["plan-environment.yaml"])["parameter_defaults"][
            "AppVersion"
        ]

    lab.write(lab.noting("a", role="Seed", parameters={"v": "<% $.parameters.AppVersion %>"})).fail(
        "a", "Seed-0"
    )
    assert (release("1")["code"], prepare()["revision"]) == ("StepFailed", None)
    assert (
        lab.project.fail("tripleo.revisions.rollback", container=PLAN, last_good=True)["code"] == "NotFound"
    )
    lab.fail("a", "Seed-0", False)
    release("2")
    lab.fail("a", "Seed-0")
    assert release("3") and release("4")
    lab.project.run("tripleo.revisions.prune", container=PLAN, keep=1)
    assert (prepare()["revision"], version()) == (6, "2")
    release("5")
    lab.project.set(PLAN, AppVersion="6")
    assert (prepare()["revision"], version()) == (3, "6")
    lab.project.run("tripleo.revisions.rollback", container=PLAN, last_good=True)
    assert version() == "2"
