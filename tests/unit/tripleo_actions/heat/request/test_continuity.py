"""A stack that version 0.1 deployed keeps its values, though files are now read as heatclient reads them."""

import base64
import json
from dataclasses import replace

import yaml

from tests.unit.tripleo_actions.plans import plan_of
from tripleo_actions.heat.request.continuity import as_the_stack_has_it
from tripleo_actions.heat.request.stack_request import build

ACCOUNT = "https://swift.example.org/v1/AUTH_a"
BASE = f"{ACCOUNT}/web/"
SERVER = b"heat_template_version: rocky\nresources:\n  server:\n    user_data: |\n      #!/bin/sh\n"
FILES = {
    "overcloud.yaml": b"a: [{type: my server.yaml}, {get_file: logo}, {get_file: remote}]\n" + SERVER,
    "my server.yaml": SERVER,
    "remote": SERVER,
    "logo": bytes(range(256)),
}


def user_data(template):
    return template["resources"]["server"]["user_data"]


def as_0_1_sent_it():
    built = build(plan_of(FILES), ACCOUNT)
    files = {
        f"{BASE}my%20server.yaml": json.dumps(yaml.safe_load(SERVER), separators=(",", ":")),
        f"{BASE}remote": SERVER.decode(),
        f"{BASE}logo": base64.b64encode(FILES["logo"]).decode(),
    }
    return replace(built, template=built.template | yaml.safe_load(SERVER), files=files)


def sent(live, **changes):
    plan = plan_of(FILES | changes)
    return as_the_stack_has_it(build(plan, ACCOUNT), live, plan, ACCOUNT)


def test_a_new_stack_gets_heatclients_reading_and_keeps_it():
    built = build(plan_of(FILES), ACCOUNT)
    assert user_data(built.template) == "#!/bin/sh"
    assert sent(built) == built


def test_an_old_stack_keeps_its_text_also_when_the_template_changes_elsewhere():
    old = as_0_1_sent_it()
    assert sent(old) == old
    edited = sent(old, **{"my server.yaml": b"description: new\n" + SERVER}).files[f"{BASE}my%20server.yaml"]
    assert (json.loads(edited)["description"], user_data(json.loads(edited))) == ("new", "#!/bin/sh\n")


def test_a_real_change_reaches_an_old_stack():
    changes = {
        path: FILES[path].replace(b"|", b"|-") for path in ("overcloud.yaml", "my server.yaml", "remote")
    }
    changes["logo"] = b"\xff"
    assert sent(as_0_1_sent_it(), **changes) == build(plan_of(FILES | changes), ACCOUNT)
