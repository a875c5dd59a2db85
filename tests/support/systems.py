"""Systems of small plans that need only Heat."""

import yaml

from tests.support.commands import write


def make_template(inputs=(), secrets=(), seconds=0):
    """`key` is replaced when Salt or an input changes, and `id` names it."""
    parameters = {
        "Salt": {"type": "string", "default": "one"},
        "Note": {"type": "string", "default": "none"},
        "Fail": {"type": "boolean", "default": False},
        "Token": {"type": "string", "hidden": True},
        **{name: {"type": "string"} for name in inputs},
        **{name: {"type": "string", "hidden": True} for name in secrets},
    }
    salt = {"list_join": ["+", [{"get_param": name} for name in ("Salt", *inputs)]]}
    work = {
        "value": {"get_param": "Note"},
        "fail": {"get_param": "Fail"},
        "action_wait_secs": {"create": seconds, "update": seconds},
    }
    outputs = {"id": {"get_resource": "key"}, "note": {"get_param": "Note"}}
    outputs |= {name: {"get_param": name} for name in ("Token", *inputs, *secrets)}
    return {
        "heat_template_version": "rocky",
        "parameters": parameters,
        "resources": {
            "key": {"type": "OS::Heat::RandomString", "properties": {"salt": salt}},
            "work": {"type": "OS::Heat::TestResource", "properties": work},
        },
        "outputs": {name: {"value": value} for name, value in outputs.items()},
    }


def write_system(folder, name, plans, stage=None, seconds=0):
    """`plans` has each plan's inputs, as {"Net": "output base.id"}. Returns the system's file."""
    files, members = {}, {}
    for plan, given in plans.items():
        inputs = {key: dict([reference.split()]) for key, reference in given.items()}
        secrets = [key for key in inputs if "secret" in inputs[key]]
        template = make_template([key for key in inputs if key not in secrets], secrets, seconds)
        files[f"{plan}/main.yaml"] = yaml.safe_dump(template)
        files[f"{plan}/plan-environment.yaml"] = "template: main.yaml\ngenerated_secrets: [Token]\n"
        members[plan] = {"dir": plan, "inputs": inputs}
    system = {"name": name, "plans": members, "stages": {"test": stage}}
    return write(folder, {**files, "system.yaml": yaml.safe_dump(system, sort_keys=False)}) / "system.yaml"
