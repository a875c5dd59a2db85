"""Mistral's API in memory."""


class Executions:
    """An execution runs while its id is in `running`. Any other is in `states`, or has succeeded."""

    def __init__(self, engine_id="cloud"):
        self.engine_id, self.known, self.started = engine_id, {}, []
        self.triggers = []
        self.running, self.states, self.failures, self.environments = set(), {}, {}, {}

    def state(self, execution_id):
        return "RUNNING" if execution_id in self.running else self.states.get(execution_id, "SUCCESS")

    def is_running(self, execution_id):
        return self.state(execution_id) in ("RUNNING", "PAUSED")

    def failure(self, execution_id):
        return self.failures.get(execution_id, {})

    def put(self, execution_id, state):
        self.running.discard(execution_id)
        self.states[execution_id] = state

    def describe(self, execution_id):
        return self.known.get(execution_id, ("", {}))

    def start(self, execution_id, workflow, inputs):
        self.running.add(execution_id)
        self.started.append((execution_id, workflow, inputs))

    def list_triggers(self, project_id):
        return list(self.triggers)

    def delete_trigger(self, trigger_id):
        self.triggers = [trigger for trigger in self.triggers if trigger["id"] != trigger_id]

    def resume(self, execution_id):
        self.running.add(execution_id)

    def cancel(self, execution_id, reason):
        self.put(execution_id, "CANCELLED")

    def environment(self, name):
        return self.environments.get(name)
