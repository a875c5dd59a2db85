"""Captures stored plans with the requests that they give: ``python -m tests.formats.capture_requests NAME``.

It needs no sandbox. Every later release must send Heat the same for these plans.
"""

import base64
import json
import sys

import yaml

from tests.formats.stored import FOLDER
from tests.support.deploying import Site
from tests.support.files import example
from tests.support.heat import MemoryHeat
from tests.support.project import Project

ACCOUNT = "https://swift.example.org/v1/AUTH_stored"


def _yaml(**sections):
    return yaml.safe_dump(sections, sort_keys=False).encode()


def _template(version="rocky", **defaults):
    kinds = {dict: "json", str: "string"}
    declared = {name: {"type": kinds[type(value)], "default": value} for name, value in defaults.items()}
    seen = {
        "type": "OS::Heat::Value",
        "properties": {"value": {name: {"get_param": name} for name in defaults}},
    }
    return _yaml(heat_template_version=version, parameters=declared, resources={"seen": seen})


_DEFAULTS = {
    "AdminPassword": "from-the-template",
    "Rules": {},
    "Limits": {},
    "Size": "small",
    "StackAction": "",
}
_ENVIRONMENTS = {
    "base.yaml": _yaml(
        parameter_defaults={
            "Rules": {"ssh": "any"},
            "Limits": {"cpu": 1},
            "Size": "large",
            "DockerWebImage": "web",
        },
        resource_registry={"resources": {"seen": {"restricted_actions": "replace"}}},
    ),
    "prod.yaml": _yaml(
        parameter_defaults={"Rules": {"http": "10.0.0.0/8"}, "Size": None},
        resource_registry={"resources": {"other": {"restricted_actions": "update"}}},
    ),
}
_CHOSEN = {"environments": list(_ENVIRONMENTS)}
_WALLABY = {
    "overcloud.j2.yaml": _template("wallaby", **_DEFAULTS),
    "overcloud-resource-registry-puppet.j2.yaml": _yaml(
        resource_registry={"OS::TripleO::A": "OS::Heat::None"}
    ),
    "roles_data.yaml": b"- {name: Controller, tags: [primary, controller]}\n",
}
# Each plan's files, the inputs that made it, and the values that were set on it afterwards.
PLANS = {
    "plain": ({"main.yaml": _template(**_DEFAULTS), **_ENVIRONMENTS}, _CHOSEN, {"Limits": {"disk": 2}}),
    "plain-bare": (
        {"main.yaml": _template(**_DEFAULTS), **_ENVIRONMENTS},
        {**_CHOSEN, "generate_passwords": False},
        {},
    ),
    "plain-misspelt": (
        {
            "main.yaml": _template(**_DEFAULTS),
            "plan-environment.yaml": _yaml(template="main.yaml", polcy={"protect": ["stack"]}),
            "configuration-steps.yml": _yaml(steps=[]),
        },
        {},
        {},
    ),
    "two-tier": (example(), {"environments": ["environments/large.yaml"]}, {"TimeZone": "CET"}),
    "wallaby": ({**_WALLABY, **_ENVIRONMENTS}, _CHOSEN, {"Limits": {"disk": 2}}),
    "composed": (example("composed"), {}, {}),
}


def empty_project():
    project = Project.in_memory(MemoryHeat())
    project.swift.url = ACCOUNT
    return project


def request_of(project, name):
    """What a first deployment of the plan sends."""
    site = Site(project, name)
    assert site.deploy(skip_deploy_identifier=True).error is None
    sent = project.cloud.heat.stack(name).request
    project.cloud.heat.stacks.delete(f"{name}/{project.cloud.heat.stack(name).id}")
    return json.loads(json.dumps(sent))


def load(project, containers):
    for container, dumped in containers.items():
        project.swift.put_container(container, dumped["metadata"])
        for name, stored in dumped["objects"].items():
            project.swift.put(container, name, base64.b64decode(stored["base64"]), stored["metadata"])


def _dump(project, container):
    objects = {
        name: {
            "metadata": dict(project.swift.get(container, name).headers),
            "base64": base64.b64encode(content).decode(),
        }
        for name, content in project.objects(container).items()
    }
    return {"metadata": project.swift.container_headers(container), "objects": objects}


def capture(release):
    target, captured = FOLDER / "requests" / f"{release}.json", {}
    if target.exists():
        sys.exit(f"{target} exists, and must stay as it is.")
    for name, (files, inputs, values) in PLANS.items():
        project = empty_project()
        project.create(name, files, **inputs)
        if values:
            project.set(name, **values)
        containers = {container: _dump(project, container) for container in (name, f"{name}.revisions")}
        captured[name] = {"containers": containers, "request": request_of(project, name)}
    target.write_text(json.dumps(captured, indent=1) + "\n")


if __name__ == "__main__":
    capture(*sys.argv[1:])
