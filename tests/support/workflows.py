"""Runs the shipped workbooks in the test's own process, one task at a time."""

import re
import time
import uuid
from functools import cache

import yaql

from tools import interface

_EXPRESSION = re.compile(r"<%(.*?)%>")
_FAIL = re.compile(r"fail\(msg=(.*)\)")


class Failed(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.error = error


@cache
def _parse(text):
    return _engine()(text)


@cache
def _engine():
    return yaql.YaqlFactory().create({"yaql.convertTuplesToLists": True, "yaql.convertSetsToLists": True})


@cache
def _standard_functions():
    return yaql.create_context()


class Execution:
    """One workflow of one user. `step` runs its next task, so that a test can put others in between.

    A task that fails is not retried, so that the test sees each error.
    """

    def __init__(self, project, workflow, inputs, user="demo", parent=None, execution_id=None):
        self.id, self.root = (
            (parent.id if parent else execution_id or str(uuid.uuid4())),
            (parent.root if parent else self),
        )
        self.project = project if parent else project.using(execution=self.id, user_name=user)
        self.mistral = project.cloud.mistral
        self.result = self.error = self.output = None
        self.results = {}
        """The latest result of each task that has run, in their order."""
        self._workflow = interface.workflows()[workflow] if isinstance(workflow, str) else workflow
        unknown = inputs.keys() - self._workflow.defaults.keys()
        assert not unknown, f"Mistral would refuse the inputs {unknown} of {workflow}"
        self._data, self._latest = self._workflow.defaults | inputs, None
        self._functions = _standard_functions().create_child_context()
        for name, function in {
            "pack_result": lambda: self._latest,
            "pack_failure": lambda: self.error,
            "pack_credentials": lambda lasting=False: None,
            "task": lambda name=None: {"result": self.results[name] if name else self._latest},
        }.items():
            self._functions.register_function(function, name=name)
        self._steps = self._run_tasks()
        if parent is None:
            self.mistral.running.add(self.id)
            self.mistral.known[self.id] = self._workflow.name, dict(self._data)

    @property
    def state(self):
        return self.mistral.state(self.id)

    @property
    def code(self):
        return self.error and self.error["code"]

    def step(self):
        """Returns whether there was a task to run."""
        if self.state != "RUNNING":
            return False
        try:
            next(self._steps)
        except StopIteration:
            self.mistral.failures[self.id] = self.error or {}
            self.mistral.put(self.id, "ERROR" if self.error else "SUCCESS")
        return True

    def run(self, steps=10_000, pause=0):
        """Until it ends or pauses, or for so many tasks."""
        for _ in range(steps):
            if not self.step():
                break
            time.sleep(pause)
        return self

    def resume(self, user):
        self.project = self.project.using(user_name=user)
        self.mistral.resume(self.id)
        return self

    def _run_tasks(self):
        spec = self._workflow.spec
        self._data |= self._evaluate(spec["vars"])
        ahead = [next(iter(spec["tasks"]))]
        try:
            while ahead:
                ahead += yield from self._run_task(ahead.pop(0))
                if ahead and spec["tasks"][ahead[0]].get("action") != "std.noop" and self._latest != "noop":
                    yield
        except Failed:
            self.output = self._evaluate(spec["output-on-error"])
        else:
            self.error = None
            self.result = self.output = self._evaluate(spec["output"])

    def _run_task(self, name):
        """Returns the names of the tasks that follow."""
        task = self._workflow.spec["tasks"][name]
        if task.get("pause-before"):
            self.mistral.put(self.id, "PAUSED")
            yield
        if "with-items" in task:
            variable, _, items = task["with-items"].partition(" in ")
            tries = []
            for item in self._evaluate(items):
                self._data[variable] = item
                tries.append((yield from self._try(task)))
            result, error = (
                [result for result, _ in tries],
                next((error for _, error in tries if error), None),
            )
        else:
            result, error = yield from self._try(task)
        self._latest = self.results[name] = result
        self.error = error or self.error
        if not error:
            self._data |= self._evaluate(task.get("publish", {}))
        following = [
            *self._follow(task.get("on-error" if error else "on-success")),
            *self._follow(task.get("on-complete")),
        ]
        if (error and not following) or any(map(_FAIL.match, following)):
            raise Failed(self.error)
        return following

    def _try(self, task):
        inputs = self._evaluate(task.get("input", {}))
        if "workflow" in task:
            nested = Execution(self.project, self._workflow.target(task), inputs, parent=self)
            yield from nested._steps
            return nested.output, nested.error
        if task["action"] == "std.noop":
            return "noop", None
        inputs.pop("credentials", None)
        # Every poll of a task has the same key.
        project = self.root.project.using(task=self.root.project.task or uuid.uuid4().hex)
        polls = "continue-on" in task.get("retry", self._workflow.spec["task-defaults"]["retry"])
        while True:
            result, error = project.attempt(task["action"], **inputs)
            if error or not polls or result["done"]:
                return result, error
            yield

    def _follow(self, clause):
        if isinstance(clause, dict):
            for published in clause.get("publish", {}).values():
                self._data |= self._evaluate(published)
            clause = clause.get("next")
        entries = [{clause: True}] if isinstance(clause, str) else clause or ()
        return [name for entry in entries for name, condition in entry.items() if self._evaluate(condition)]

    def _evaluate(self, value):
        if isinstance(value, dict):
            return {key: self._evaluate(item) for key, item in value.items()}
        if not isinstance(value, str):
            return value
        if plain := re.fullmatch(r"<% \$\.(\w+) %>", value):
            return self._data[plain[1]]
        if len(found := _EXPRESSION.findall(value)) == 1 and value == f"<%{found[0]}%>":
            return _parse(found[0]).evaluate(self._data, self._functions.create_child_context())
        return _EXPRESSION.sub(lambda part: str(self._evaluate(part[0])), value)
