"""Seeded Heat projects, for comparing the pack with python-heatclient and Heat.

A project's outputs show every parameter, file and mapping as Heat resolved it, and hold no URL.
"""

import json
import posixpath
import random
from dataclasses import dataclass, field
from urllib.parse import quote

import yaml

STRATEGIES = ("overwrite", "merge", "deep_merge")
TYPES = {"string": "", "number": 0, "boolean": False, "comma_delimited_list": [], "json": {}}

_FOLDERS = ("", "lib", "lib/deep", "my files")
_TEXTS = ("a", "b c", "é😀", "2020-01-02", "yes", "1e3", "007", "x/y", "")
_CONTENTS = (
    b"plain\n",
    b"\xef\xbb\xbfbom\r\nline\r\n",
    b"get_file: absent\n",
    b"{not json",
    bytes(range(256)),
    "ü😀".encode(),
)


@dataclass
class HeatProject:
    files: dict = field(default_factory=dict)
    template: str = ""
    environments: list = field(default_factory=list)

    def write(self, folder):
        for path, content in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        return folder

    def plan_files(self):
        settings = {"template": self.template, "environments": [{"path": path} for path in self.environments]}
        return {**self.files, "plan-environment.yaml": yaml.safe_dump(settings).encode()}


def generated(seed, *, faulty=0.03):
    """`faulty` is the share of choices that Heat may refuse."""
    return _Generator(random.Random(seed), faulty).project


class _Generator:
    def __init__(self, rng, faulty):
        self.rng, self.faulty = rng, faulty
        self.project, self.types, self.mapped = HeatProject(), {}, []
        self.project.template = self.path("main", self.rng.choice([".yaml", ".json", ".template"]))
        self.at_root = self.template(self.project.template, depth=0, may_map=True)
        self.strategies = {name: self.strategy(kind) for name, kind in self.types.items()}
        self.started, self.seen = set(), set()
        for index in range(rng.randint(2, 4)):
            self.environment(first=index == 0)

    def chance(self, share):
        return self.rng.random() < share

    def path(self, stem, suffix):
        path = posixpath.join(self.rng.choice(_FOLDERS), f"{stem}{len(self.project.files)}{suffix}")
        self.project.files[path] = b""
        return path

    def reference(self, path, folder):
        relative = posixpath.relpath(f"/{path}", f"/{folder}")
        return self.rng.choice([relative, f"./{relative}", quote(relative)])

    def save(self, path, data):
        if path.endswith(".json") or self.chance(0.25):
            # python-heatclient reads an environment as YAML, which has no surrogate pairs.
            text = json.dumps(data, indent=self.rng.choice([None, "\t"]), ensure_ascii="outputs" in data)
        else:
            text = yaml.safe_dump(data, sort_keys=False, allow_unicode=True)
            if "outputs" in data:
                # This becomes the last entry of the template's output.
                text += f"      last: {self.rng.choice(['|', '|+', '>'])}\n        a script\n\n"
        self.project.files[path] = text.replace("\n", self.rng.choice(["\n", "\r\n"])).encode()

    def template(self, path, depth, may_map=False):
        """Write a template with all that it needs, and return the names of its parameters."""
        folder, rng = posixpath.dirname(path), self.rng
        own = {f"P{len(self.types) + n}": rng.choice(list(TYPES)) for n in range(6 if depth == 0 else 2)}
        self.types |= own
        seen = {name: {"get_param": name} for name in own} | {"self": path, "number": 1e3}
        for index in range(rng.randint(0, 2)):
            note = self.path("note", rng.choice([".txt", ".yaml", ""]))
            self.project.files[note] = rng.choice(_CONTENTS)
            seen[f"file{index}"] = {"get_file": self.reference(note, folder)}
        resources = {}
        for name in ("a", "b")[: rng.randint(0, 2 - depth)]:
            resources[name], attribute = self.nested(folder, depth + 1, may_map)
            seen[name] = {"get_attr": [name, *attribute]}
        parameters = {name: {"type": kind, "default": TYPES[kind]} for name, kind in own.items()}
        sections = {"parameters": parameters, "resources": resources, "outputs": {"seen": {"value": seen}}}
        self.save(path, {"heat_template_version": "2018-08-31", **sections})
        return list(own)

    def nested(self, folder, depth, may_map):
        way = self.rng.choice(["type", "get_file", "registry"][: 2 + may_map])
        child = self.path("child", self.rng.choice([".yaml", ".template"]))
        # A remote stack has an environment of its own, so nothing in it can be mapped.
        self.template(child, depth, may_map and way != "get_file")
        if way == "get_file":
            properties = {"template": {"get_file": self.reference(child, folder)}}
            return {"type": "OS::Heat::Stack", "properties": properties}, ["outputs", "seen"]
        if way == "type":
            return {"type": self.reference(child, folder)}, ["seen"]
        other = self.path("other", self.rng.choice([".yaml", ".yml", ".json"]))
        self.template(other, depth=2)
        self.mapped.append((f"Test::Type{len(self.mapped)}", [child, other]))
        return {"type": self.mapped[-1][0]}, ["seen"]

    def strategy(self, kind):
        if kind in ("number", "boolean") and not self.chance(self.faulty):
            return self.rng.choice(["overwrite", None])
        return self.rng.choice([*STRATEGIES, None])

    def value(self, name):
        rng, kind = self.rng, self.types[name]
        if self.chance(self.faulty) and self.strategies[name] in STRATEGIES[1:]:
            return rng.choice([5, "text", ["list"], '{"as": "text"}'])
        if kind == "json":
            return self.map(depth=0)
        if kind == "comma_delimited_list":
            items = rng.sample("pqrs", rng.randint(0, 2))
            return ",".join(items) if name[-1] in "02468" else items
        return rng.choice(
            {"string": _TEXTS, "number": (0, 1, 2.5, "7"), "boolean": (True, False, "on")}[kind]
        )

    def map(self, depth):
        makers = {
            "text": lambda: self.rng.choice(_TEXTS),
            "list": lambda: self.rng.sample([1, "z", {"in": "list"}], self.rng.randint(0, 2)),
            "number": lambda: self.rng.choice([0, 1, True, None]),
            "map": lambda: self.map(depth + 1) if depth < 2 else {},
        }
        keys = self.rng.sample(list(makers), self.rng.randint(0, 3))
        return {
            key: makers[self.rng.choice(list(makers)) if self.chance(self.faulty) else key]() for key in keys
        }

    def environment(self, first):
        path, rng = self.path("env", self.rng.choice([".yaml", ".json", ".env"])), self.rng
        data, strategies = {}, {}
        sections = [("parameter_defaults", list(self.types), 0.6), ("parameters", self.at_root, 0.3)]
        for section, names, share in rng.sample(sections, 2):
            data[section] = {name: self.value(name) for name in names if self.chance(share)}
            for name in data[section]:
                strategy = rng.choice(STRATEGIES) if self.chance(self.faulty) else self.strategies[name]
                if section in self.started and (name in self.seen or not strategy) and self.chance(0.1):
                    data[section][name] = None
                if strategy and (name not in self.seen or data[section][name] is None or self.chance(0.5)):
                    strategies[name] = strategy
                self.seen.add(name)
        if self.chance(0.2):
            data["parameter_defaults"]["Undeclared"] = path
        self.started |= {section for section in data if data[section]}
        if self.chance(0.3):
            default = rng.choice(STRATEGIES)
            named = {name for section in data.values() for name in section}
            strategies = {
                name: self.strategies.get(name) or "overwrite" for name in sorted(named)
            } | strategies
            strategies = {name: strategy for name, strategy in strategies.items() if strategy != default} | {
                "default": default
            }
        data["parameter_merge_strategies"] = strategies
        data["resource_registry"] = {
            name: self.reference(rng.choice(choices), posixpath.dirname(path))
            for name, choices in self.mapped
            if first or self.chance(0.4)
        }
        if self.chance(0.3):
            data["resource_registry"]["resources"] = {rng.choice("xyz"): {"restricted_actions": "replace"}}
        self.save(path, {section: content for section, content in data.items() if content})
        self.project.environments.append(path)
