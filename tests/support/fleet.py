"""Work for agents with no plan around it: the real fleet, on the broker in memory."""

import uuid

import pytest
from oslo_config import cfg

from murano_actions.config import GROUP
from overcloud_pack.agent_interface.agent_work import Attempt, Job, Program
from overcloud_pack.agent_interface.fleet import Slice, open_fleet
from tests.support.broker import MemoryBroker
from tests.support.project import Project


def command(line, agents=("web",), **parameters):
    return Program("command", line, {}, dict.fromkeys(agents, parameters))


class Run:
    """One job. Each slice starts from what was saved, as on another executor."""

    def __init__(self, cloud, work, agents=("web",), **job):
        self._cloud, self._work, self._job = cloud, work, Job(**job)
        self.saved = {agent: Attempt(call_id=uuid.uuid4().hex) for agent in agents}
        self.allowed, self.output = True, []

    def slice(self, while_saving=lambda: None):
        attempts = {agent: attempt.model_copy() for agent, attempt in self.saved.items()}

        def save():
            while_saving()
            self.saved = {agent: attempt.model_copy() for agent, attempt in attempts.items()}

        part = Slice(0, save, lambda: self.allowed, lambda _agent, _attempt, lines: self.output.append(lines))
        open_fleet(self._cloud).advance(self._work, self._job, attempts, part)
        return next(iter(self.saved.values()))

    def finish(self):
        for _ in range(20):
            if not (attempt := self.slice()).is_open:
                return attempt
        raise AssertionError("the job never ended")


class Servers:
    def __init__(self, folder, monkeypatch):
        self.broker, self.project = MemoryBroker(folder, monkeypatch), Project.in_memory()
        open_fleet(self.project.cloud).provision(["web", "db", "lb"])

    def start(self, work, agents=("web",), **job):
        return Run(self.project.cloud, work, agents, **job)

    def run(self, work, **job):
        return self.start(work, **job).finish()


@pytest.fixture
def servers(tmp_path, monkeypatch):
    cfg.CONF.set_override("host", "localhost", GROUP)
    yield Servers(tmp_path, monkeypatch)
    cfg.CONF.clear_override("host", GROUP)
