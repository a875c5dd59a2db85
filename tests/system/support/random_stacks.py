"""Seeded random changes to a plan with nested stacks, groups and removal policies."""

import json
import random

GROUP, SECRET, VALUE = "OS::Heat::ResourceGroup", "OS::Heat::RandomString", "OS::Heat::Value"

# Each seed has one part of the plan, which keeps its stack small: its resources, and the choices to change.
PARTS = [
    (["nodes"], ["size", "size", "salt", "note", "remove", "remove", "forget", "mode", "disk", "member"]),
    (["settings", "fed", "pet", "follower", "extra"], ["note", "feed", "zone", "policy", "extra", "spare"]),
    (["nodes", "wanted"], ["size", "size", "remove", "remove", "forget", "mode", "member", "count_by_value"]),
    (["region", "chain"], ["inner_size", "inner_size", "spare", "chain"]),
]


class RandomSite:
    """The choices that make up a plan. `change` alters one of them, and says which."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._resources, self._choices = PARTS[seed % len(PARTS)]
        self.state = {
            "values": {
                "size": 2,
                "inner_size": 1,
                "salt": "a",
                "note": "a",
                "feed": "a",
                "spare": "yes",
                "zone": "a",
            },
            "removals": [],
            "mode": "append",
            "disk": True,
            "member": "node.yaml",
            "extra": None,
            "policy": False,
            "chain": ["Cell"],
            "count_by_value": False,
        }

    def change(self, live_members):
        """`live_members` gives the id of each live member of the group `nodes`, by its name."""
        pick, state, values = self._random.choice, self.state, self.state["values"]
        kind = pick(self._choices)
        if kind in ("size", "inner_size"):
            values[kind] = pick([item for item in range(4 if kind == "size" else 3) if item != values[kind]])
        elif kind == "spare":
            values[kind] = "no" if values[kind] == "yes" else "yes"
        elif kind in values:
            values[kind] = pick([item for item in "abc" if item != values[kind]])
        elif kind == "remove" and (members := live_members()):
            name = pick(sorted(members))
            state["removals"] = [*pick([[], state["removals"]]), pick([name, int(name), members[name]])]
            values["size"] = max(values["size"] - pick([0, 1]), 0)
        elif kind in ("remove", "forget"):
            state["removals"] = []
        else:
            choices = {
                "mode": ["append", "update"],
                "member": ["node.yaml", "other/node.yaml", SECRET],
                "extra": [None, SECRET, VALUE, "cell.yaml"],
                "chain": [[], ["Cell"], ["Cell", "Cell"], [SECRET, "Cell"]],
            }.get(kind, [False, True])
            state[kind] = pick([choice for choice in choices if choice != state[kind]])
        return kind

    def files(self):
        state, values = self.state, self.state["values"]
        salt = {"salt": {"list_join": ["-", [{"get_param": "salt"}, "%index%"]]}}
        size = {"get_attr": ["wanted", "value"]} if state["count_by_value"] else {"get_param": "size"}
        root = {
            "wanted": _resource(VALUE, value={"get_param": "size"}),
            "nodes": _resource(
                GROUP,
                count=size,
                removal_policies=[{"resource_list": state["removals"]}],
                removal_policies_mode=state["mode"],
                resource_def={"type": state["member"], "properties": salt},
            ),
            "settings": _resource(
                VALUE, value={"feed": {"get_param": "feed"}, "note": {"get_param": "note"}}
            ),
            "fed": _resource(SECRET, salt={"get_attr": ["settings", "value", "feed"]}),
            "pet": _resource(
                "OS::Heat::TestResource", value={"get_param": "zone"}, update_replace=state["policy"]
            ),
            # Heat learns this one's salt only when it has updated the pet.
            "follower": _resource(SECRET, salt={"get_attr": ["pet", "output"]}),
            "region": _resource("region.yaml", inner_size={"get_param": "inner_size"}),
            "chain": _resource("OS::Heat::ResourceChain", resources=state["chain"]),
            **({"extra": _resource(state["extra"], **_needed(state["extra"]))} if state["extra"] else {}),
        }
        node = {"label": _resource(VALUE, value={"get_param": "note"})}
        node |= {"disk": _resource(SECRET, salt={"get_param": "salt"})} if state["disk"] else {}
        region = {
            "cells": _resource(GROUP, count={"get_param": "inner_size"}, resource_def={"type": "cell.yaml"})
        }
        cell = {"reserve": {**_resource(SECRET), "condition": {"equals": [{"get_param": "spare"}, "yes"]}}}
        settings = {
            "template": "main.yaml",
            "parameter_defaults": values,
            "resource_registry": {"Cell": "cell.yaml"},
        }
        documents = {
            "plan-environment.yaml": settings,
            "main.yaml": _template({name: root[name] for name in self._resources if name in root}, *values),
            "node.yaml": _template(node, "salt", "note"),
            "other/node.yaml": _template(node, "salt", "note"),
            "region.yaml": _template(region, "inner_size"),
            "cell.yaml": _template(cell, "spare"),
        }
        return {path: json.dumps(document).encode() for path, document in documents.items()}


def _needed(kind):
    return {"value": 1} if kind == VALUE else {}


def _resource(kind, **properties):
    return {"type": kind, "properties": properties}


def _template(resources, *names):
    parameters = {name: {"type": "number" if name.endswith("size") else "string"} for name in names}
    return {"heat_template_version": "rocky", "parameters": parameters, "resources": resources}
