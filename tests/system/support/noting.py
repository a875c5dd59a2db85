"""A plan whose one step notes each of its runs."""

import yaml

from tests.system.support.agents import python_plan
from tests.system.support.plans import PlanUnderTest, example

STEPS = "configuration-steps.yaml"

# Each run leaves a line in a file. It fails while a file named for its server exists.
NOTE = """
import os
with open(args.log, 'a') as log: log.write(args.who + ' ' + args.word + '\\n')
return note(args.log + '.' + args.who).stdout
"""
NOTE_SCRIPT = b'#!/bin/sh\nif [ -e "$1" ]; then echo "disk on fire" >&2; exit 3; fi\necho noted\n'


def noting_plan(cloud, log, **step):
    template = python_plan(NOTE, log="$log", who="$who", word="$word")
    template["Scripts"] = {"note": {"Type": "Application", "EntryPoint": "note.sh"}}
    parameters = {
        "log": str(log),
        "who": "member-<% $.server.index %>",
        "word": "<% $.parameters.ClusterName %>",
    }
    note = {"name": "note", "role": "Member", "template": "Note.template", "parameters": parameters, **step}
    files = {
        **example("cluster"),
        "Resources/Note.template": yaml.safe_dump(template).encode(),
        "Resources/scripts/note.sh": NOTE_SCRIPT,
        STEPS: yaml.safe_dump({"boot_timeout": 60, "steps": [note]}).encode(),
    }
    return PlanUnderTest(cloud).create(files)
