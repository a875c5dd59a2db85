"""A plan of one role whose steps a test chooses, and whose servers Heat can replace."""

import yaml

from tests.system.support.plans import DEPLOYMENT, PlanUnderTest

CONFIGURE = f"{DEPLOYMENT}.deploy_and_configure"
STEPS = "configuration-steps.yaml"

ROOT = {
    "heat_template_version": "rocky",
    "parameters": {
        "AppCount": {"type": "number", "default": 2},
        "AppRemovalPolicies": {"type": "json", "default": []},
        "Image": {"type": "string", "default": "one"},
        "Version": {"type": "string", "default": "1"},
        "AgentUserData": {"type": "json", "default": {}, "hidden": True},
    },
    "resources": {
        "App": {
            "type": "OS::Heat::ResourceGroup",
            "properties": {
                "count": {"get_param": "AppCount"},
                "removal_policies": {"get_param": "AppRemovalPolicies"},
                "resource_def": {
                    "type": "node.yaml",
                    "properties": {"Name": "App-%index%", "Image": {"get_param": "Image"}},
                },
            },
        }
    },
}
# Like a Nova server, it is replaced when its user data changes.
NODE = {
    "heat_template_version": "rocky",
    "parameters": {
        "Name": {"type": "string"},
        "Image": {"type": "string"},
        "AgentUserData": {"type": "json", "default": {}, "hidden": True},
    },
    "resources": {
        "Server": {
            "type": "OS::Heat::TestResource",
            "properties": {
                "update_replace": True,
                "value": {
                    "list_join": [
                        "",
                        [{"get_param": "Image"}, {"get_param": ["AgentUserData", {"get_param": "Name"}]}],
                    ]
                },
            },
        }
    },
}


def plan_with_steps(cloud, steps, files=None, root=ROOT, **top):
    documents = {
        "overcloud.yaml": root,
        "node.yaml": NODE,
        "roles_data.yaml": [{"name": "App", "tags": ["primary", "controller"]}],
        "plan-environment.yaml": {"version": 1.0, "template": "overcloud.yaml"},
        STEPS: {"boot_timeout": 90, "steps": steps, **top},
    }
    content = {path: yaml.safe_dump(document).encode() for path, document in documents.items()}
    return PlanUnderTest(cloud).create(content | (files or {}), generate_passwords=False)


def noting(name, log, then="true", **more):
    """A step that adds its name and its server's index to `log`."""
    parameters = {"index": "<% $.server.index %>", "version": "<% $.parameters.Version %>"}
    return {
        "name": name,
        "command": f'echo "{name} $index" >>{log}; {then}',
        "parameters": parameters,
        **more,
    }


def taken(log):
    """The lines since the last look."""
    lines = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return lines


def states(plan):
    listed = plan.run(f"{DEPLOYMENT}.get_deployment_log")["steps"]
    return {f"{entry['step']} {entry['server'].rpartition('-')[2]}": entry["state"] for entry in listed}
