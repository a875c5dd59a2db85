"""A marker secret, in many spellings, in broken and odd files, is in no action's output and in no log."""

import io
import json
import logging
import random
import tarfile

import pytest

from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets.masking import Secrets

MARKER = "Zq7marker4Kx9value"
CASES = 100

SPELLINGS = [
    *(
        "{m}",
        "'{m}'",
        '"{m}"',
        "[{m}]",
        "{{{m}}}",
        "{{a: {m}}}",
        "|\n{i}  {m}",
        ">-\n{i}  x\n{i}  {m}",
        "\n{i}- {m}",
    ),
    *(
        "!{m}",
        "!!{m}",
        "!{m} x",
        "!{m}!x y",
        "!<{m}> x",
        "*{m}",
        "&{m}",
        "&{m} x",
        "@{m}",
        "`{m}",
        "%{m}",
        "|{m}",
    ),
    *("!!int {m}", "!!float {m}", "!!bool {m}", "!!binary {m}", "!!timestamp {m}", "!!python/name:{m} ''"),
    *(
        "'{m}",
        '"{m}',
        '"\\{m}"',
        '"\\x{m}"',
        "{m}: x",
        "x: {m}",
        "[{m}",
        "{{{m}",
        "{{{m}, {m}}}",
        "? {m}",
        "- {m}",
    ),
    *("{m}\t", "\t{m}", "\xa0{m}", "{m}\0", "{m}\x1b", "{m}\udce9", "{m}\U0001f600", "x\n{i}  {m}", "x\n{m}"),
    *(
        "{m}\n{i}{n}: {m}2",
        "&a {m}\n{i}Other: *a",
        "{m}\n{i}Url: db://app:{m}@host",
        "{m}\n---\n{m}",
        "{m} # {m}",
    ),
]
ENTRIES = ["{i}{n}: {v}\n"] * 6 + [
    "{i}'{n}': {v}\n",
    "{i}{n}:{v}\n",
    "{i}{n}={v}\n",
    "{i}{{{n}:{v}}}\n",
    "{i}- {n}: {v}\n",
]
PLACES = [
    ("plan-environment.yaml", "environments: [{path: site.yaml}]\npasswords:\n"),
    ("plan-environment.yaml", "parameter_defaults:\n"),
    ("plan-environment.yaml", "derived_parameters:\n"),
    ("plan-environment.yaml", "environments:\n- data:\n    parameter_defaults:\n"),
    ("plan-environment.yaml", "environments: [gone.yaml]\nparameter_defaults:\n"),
    ("plan-environment.yaml", "notes:\n"),
    ("plan-environment.yaml", "generated_secrets:\n"),
    ("site.yaml", "parameter_defaults:\n"),
    ("site.yaml", "parameters:\n"),
    ("site.yaml", "parameter_defaults:\n  ComputeParameters:\n"),
    ("site.yaml", "parameter_default:\n"),
    ("site.yaml", "parameter_merge_strategies: {default: merge}\nparameter_defaults:\n"),
]
TEMPLATE = "heat_template_version: rocky\nparameters:\n  Phrase:\n    type: string\n    hidden: true\n"
SAVED = [
    *[lambda text: text.encode(errors="surrogateescape")] * 4,
    lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(errors="surrogateescape"),
    lambda text: text.encode("utf-16", "replace"),
    lambda text: text.rstrip().encode(errors="surrogateescape"),
]
ACTIONS = {
    "revisions.diff": {},
    "plan.validate_roles_and_networks": {},
    "heat_capabilities.get": {},
    "heat_capabilities.update": {"dry_run": True},
    "parameters.rotate_passwords": {"password_list": ["AdminPassword"], "dry_run": True},
    "parameters.reset": {"dry_run": True},
    "parameters.update": {"parameters": {"ComputeCount": 2}, "validate": False},
    "templates.process": {},
    "revisions.rollback": {"revision": 1},
    "revisions.history": {},
}


def odd_files(seed):
    choose = random.Random(seed).choice
    path, head = choose(PLACES)
    indent = " " * (2 + len(last := head.splitlines()[-1]) - len(last.lstrip()))
    parts = {"m": MARKER, "i": indent, "n": choose(["DbPassword", "AdminPassword", "Phrase", "api_token"])}
    entry = choose(ENTRIES).format(v=SPELLINGS[seed % len(SPELLINGS)].format(**parts), **parts)
    template = {
        choose(["main.hot", "nested/plain", "T.YAML"]): choose(SAVED)(TEMPLATE + choose(["", "  x: [\n"]))
    }
    return {**template, path: choose(SAVED)(head + entry)}


def outputs(project, name, sound, odd):
    source = project.source(sound | odd)
    yield project.attempt(
        "tripleo.plan.create", container=f"{name}-new", source_url=source, validate_stack=False
    )
    update = {"source_url": source, "validate_stack": False, "dry_run": True}
    yield project.attempt("tripleo.plan.update", container=name, **update)
    for path, content in odd.items():
        project.swift.put(name, path, content)
    exported, error = project.attempt("tripleo.plan.export", plan=name, include_passwords=False)
    yield exported, error
    if exported:
        with tarfile.open(fileobj=io.BytesIO(project.download(exported["tempurl"]))) as tar:
            for path in odd:
                yield tar.extractfile(f"./{path}").read().replace(b"\0", b"").decode(errors="replace"), None
    secrets = Secrets(Plan(name).changed(sound | odd))
    yield [secrets.redact_file(path, content) for path, content in odd.items()], None
    for action, inputs in ACTIONS.items():
        yield project.attempt(f"tripleo.{action}", container=name, **inputs)


@pytest.mark.sweep
@pytest.mark.parametrize("first", range(0, CASES, 25))
def test_the_marker_is_in_no_output(memory, caplog, first):
    caplog.set_level(logging.INFO)
    sound = {
        "overcloud.yaml": b"heat_template_version: rocky\n",
        "site.yaml": b"",
        "plan-environment.yaml": b"environments: [{path: site.yaml}]\n",
    }
    stored = 0
    for seed in range(first, first + 25):
        name, odd = f"lab{seed}", odd_files(seed)
        memory.create(name, sound, generate_passwords=False)
        for result, error in outputs(memory, name, sound, odd):
            assert "marker4" not in json.dumps([result, error]) + caplog.text, odd
            assert not error or error["code"] != "InternalError", odd
        stored += MARKER.encode() in b"".join(memory.objects(f"{name}-new").values())
    assert 0 < stored < 25, "Both sound and broken files must occur."
