"""What Horizon's Execute form sends. test_horizon.py holds this to the real form."""

import json


def prefilled(workflow):
    """The form's fields, from the list of inputs as Mistral's API prints it."""
    entries = (entry.partition("=") for entry in workflow.input.split(","))
    return {name.strip(): default for name, _, default in entries if name.strip()}


def typed(value):
    return value if isinstance(value, str) else json.dumps(value)


class Form:
    """Runs one workbook's workflows. Leaving its `with` block fails unless every one has succeeded."""

    def __init__(self, cloud, workbook, **usual):
        self._cloud, self._workbook, self._usual = cloud, workbook, usual
        self._succeeded = set()

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        left_out = self._workbook.workflows - self._succeeded
        assert error or not left_out, left_out

    def __call__(self, workflow, /, **entered):
        """`usual` values go into the fields that start empty."""
        name = f"{self._workbook.name}.{workflow}"
        fields = prefilled(self._cloud.mistral.workflows.get(name))
        assert entered.keys() <= fields.keys()
        fields = {field: text or self._usual.get(field) for field, text in fields.items()}
        fields |= {field: typed(value) for field, value in entered.items()}
        assert all(fields.values()), "The form takes no empty field."
        started = self._cloud.mistral.executions.create(name, workflow_input=fields, task_name="")
        execution = self._cloud.wait(started)
        message = execution.output.get("message")
        assert execution.succeeded, f"{name}: {message or execution.state_info}"
        assert '"' not in message and "None" not in message, f"{name}: {message}"
        self._succeeded.add(name)
        return execution.output
