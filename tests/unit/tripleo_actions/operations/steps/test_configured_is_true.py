"""Whatever has happened before: when the pack says that the servers are configured, they are.

The steps really run, each server in a folder of its own, and those folders are what the test believes.
"""

import random
import shutil

import pytest

from tests.support.servers import PLAN, lab  # noqa: F401

# ruff: noqa: F811

HISTORY = f"{PLAN}.revisions"
ON_DISK = 'cd "${PWD%/step-*}"; [ ! -e "../../breaks.$step.${PWD##*.}" ] || exit 3; '


def step(name, command, **more):
    parameters = {"step": name.partition("_")[0], **more.pop("parameters", {})}
    return {"name": name, "command": ON_DISK + command, "parameters": parameters, **more}


class World:
    def __init__(self, lab, clock, chance):
        self.lab, self.clock, self.chance = lab, clock, chance
        self.wanted = {"version": 1, "setting": 1, "suffix": "a", "members": 2}
        self.history, self.backed_up, self.forgotten, self.configured = [], None, set(), 0
        self.migrations = lab.folder / "migrations"
        self.migrations.touch()
        self.write()

    def write(self, **changes):
        self.wanted = wanted = {**self.wanted, **changes}
        self.history.append(wanted)
        version, suffix = {"version": wanted["version"]}, wanted["suffix"]
        conf = {"source": "conf.j2", "dest": f"{self.lab.folder}/servers/<% $.server.name %>/conf"}
        release = [
            step("drain", "touch drained"),
            step(f"install_{suffix}", 'echo "$version" >version', parameters=version),
            {"name": "conf", "file": conf, "parameters": {"setting": wanted["setting"]}},
            step(f"restart_{suffix}", "cp conf running", if_changed="conf"),
            step("restore", "rm drained"),
        ]
        migrate = f'echo "$version" >>{self.migrations}'
        self.lab.write(
            step("migrate", migrate, role="Member", once=f"v{wanted['version']}", parameters=version),
            {
                "name": "release",
                "role": "Member",
                "steps": release,
                "max_failures": self.chance.choice([0, 1]),
            },
            step("leave", "rm -f version; touch drained", role="Member", when="leaving"),
            files={"Resources/conf.j2": b"{{ setting }}\n"},
            members=wanted["members"],
            boot_timeout=60,
        )

    @property
    def keys(self):
        return [f"Member-{index}" for index in self.lab.heat.groups.get("Member", ())]

    def tick(self):
        self.clock.advance(seconds=10)

    def release(self):
        self.write(version=self.chance.randint(1, 4), setting=self.chance.randint(1, 3))

    def rename(self):
        self.write(suffix=self.chance.choice("abc"), version=self.chance.randint(1, 4))

    def roll_back(self):
        self.write(**self.chance.choice(self.history[-4:]))

    def scale(self):
        self.write(members=self.chance.randint(1, 3))

    def remove_a_member(self):
        self.lab.heat.removed.setdefault("Member", []).append(self.chance.choice(self.keys).partition("-")[2])

    def back_up(self):
        self.lab.back_up()
        self.backed_up = self.wanted

    def restore(self):
        if self.backed_up:
            self.lab.restore()
            self.wanted = self.backed_up
            self.forgotten |= {*self.migrations.read_text().split()}

    def lose_a_record(self):
        prefix = self.chance.choice(["servers/all", f"runs/{self.lab.id}/"])
        if listed := self.lab.project.swift.listing(HISTORY, prefix):
            self.lab.project.swift.delete_many(HISTORY, [self.chance.choice(listed).name])
            self.forgotten |= {*self.migrations.read_text().split()}

    def kill_an_agent(self):
        self.lab.broker.down.add(f"{PLAN}.{self.chance.choice(self.keys)}")

    def break_a_step(self):
        name = self.chance.choice(["migrate", "drain", "install", "restart", "restore", "leave"])
        (self.lab.folder / f"breaks.{name}.{self.chance.choice(self.keys)}").touch()

    def mend(self):
        self.tick()
        for path in self.lab.folder.glob("breaks.*"):
            path.unlink()
        self.lab.broker.down.clear()
        for queue in self.lab.broker.queues.values():
            queue.clear()

    def deploy_and_cancel(self):
        self.release()
        if self.until_steps() is None:
            for _ in range(self.chance.randrange(12)):
                if self.lab.slice("advance")[1]:
                    break
                self.tick()
        self.lab.cancel()
        self.tick()

    def until_steps(self, **choices):
        renewed = self.chance.sample(self.keys, 1) if self.keys and self.chance.random() < 0.2 else []
        before = self.keys
        error = self.lab.until_steps(rebuilding=renewed, between=self.tick, **choices)
        for key in {*renewed, *({*before} - {*self.keys})} if error is None else ():
            shutil.rmtree(self.lab.broker.disk(f"{PLAN}.{key}"), ignore_errors=True)
        return error

    def deploy(self, **choices):
        lab, version = self.lab, str(self.wanted["version"])
        runs_before = self.migrations.read_text().split().count(version)
        error = self.until_steps(**choices) or lab.poll("advance", self.tick)
        message = lab.slice("finish", failure=error and error["message"])[0]["message"]
        runs = self.migrations.read_text().split().count(version)
        assert runs == runs_before or not runs_before or version in self.forgotten
        if error and error["code"] == "StepInDoubt":
            return self.deploy(**{"assume_done" if runs else "run_again": "migrate"})
        assert not error or error["code"] in ("StepFailed", "AgentTimeout"), error
        if not error and "deployed and configured" in message:
            self.configured += 1
            assert runs
            self.check_servers()
        return error

    def check_servers(self):
        expected = {"version": self.wanted["version"], "conf": self.wanted["setting"]}
        expected["running"] = expected["conf"]
        assert len(self.keys) == self.wanted["members"]
        for key in self.keys:
            disk = self.lab.broker.disk(f"{PLAN}.{key}")
            assert ({name: int((disk / name).read_text()) for name in expected}, key) == (expected, key)
            assert not (disk / "drained").exists(), key


EVENTS = (
    *(World.release, World.rename, World.roll_back, World.roll_back, World.scale, World.remove_a_member),
    *(World.back_up, World.restore, World.lose_a_record, World.kill_an_agent, World.break_a_step, World.mend),
    *(World.deploy_and_cancel, World.deploy_and_cancel),
)


@pytest.mark.parametrize("seed", [2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 13))])
def test_configured_is_true(lab, clock, seed):
    world = World(lab, clock, random.Random(seed))
    assert world.deploy() is None
    world.back_up()
    for _ in range(6):
        for event in world.chance.choices(EVENTS, k=3):
            event(world)
        if world.deploy():
            world.mend()
            assert world.deploy() is None
    assert world.configured == 7
