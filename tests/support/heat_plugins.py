"""Runs Heat's own plug-ins with mocked clients: ``python -m tests.support.heat_plugins``.

Heat and Mistral register clashing options, so this has a process of its own. It reads a list of updates, and
prints Heat's registry, with what Heat did in each update.
"""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

REPLACEMENT_RULES = ("needs_replace", "needs_replace_with_prop_diff", "needs_replace_with_tmpl_diff")


def ask_heat(updates):
    """Each update is a type, its old properties and its new ones."""
    command = [sys.executable, "-W", "ignore", "-m", "tests.support.heat_plugins"]
    done = subprocess.run(
        command, input=json.dumps(updates), capture_output=True, text=True, cwd=Path(__file__).parents[2]
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _describe(plugin):
    from heat.engine.properties import Schema
    from heat.engine.resource import Resource

    constants = {name: getattr(plugin, name) for name in dir(plugin) if name.isupper()}
    rules = plugin.translation_rules(mock.MagicMock(spec=plugin, **constants), mock.MagicMock()) or []
    schemas = {name: Schema.from_legacy(schema) for name, schema in plugin.properties_schema.items()}
    return {
        "hidden": plugin.support_status.status == "HIDDEN",
        "updatable": [name for name, schema in schemas.items() if schema.update_allowed],
        "schema": {
            name: dict(schema) for name, schema in schemas.items() if schema.support_status.status != "HIDDEN"
        },
        "by_name_or_id": sorted({rule.translation_path[0] for rule in rules if rule.rule == "Resolve"}),
        "aliases": {rule.value_path[0]: rule.translation_path[0] for rule in rules if rule.value_path},
        "survives_failure": plugin.needs_replace_failed is not Resource.needs_replace_failed,
        "own_rules": any(getattr(plugin, rule) is not getattr(Resource, rule) for rule in REPLACEMENT_RULES),
    }


def _update(plugin, old, new):
    """`unchanged`, `replaced`, or the calls that the plug-in made to its client."""
    from heat.engine import resource, rsrc_defn
    from heat.engine.properties import Properties

    before, after = (Properties(plugin.properties_schema, given) for given in (old, new))
    instance = object.__new__(plugin)
    client = mock.MagicMock()
    vars(instance).update(name="it", resource_id="id", properties=before, _stackref=mock.MagicMock())
    vars(instance).update(
        context=mock.MagicMock(), client=lambda *_, **__: client, client_plugin=lambda *_: client
    )
    vars(instance).update(data=dict, is_object_present=lambda *_: True)
    try:
        if instance.needs_replace(after):
            return "replaced"
        difference = instance.update_template_diff_properties(after, before)
    except resource.UpdateReplace:
        return "replaced"
    if not difference:
        return "unchanged"
    client.volumes.get.return_value = SimpleNamespace(id="id", size=1, attachments=[], status="available")
    client.databases.list.return_value = [SimpleNamespace(name=name) for name in ("shop", "by_hand")]
    client.instances.get.return_value.status = "ACTIVE"
    client.clusters.get.return_value.status = "UPDATE_COMPLETE"
    definition = rsrc_defn.ResourceDefinition("it", "type", new)
    progress = instance.handle_update(
        definition, mock.MagicMock(**{"metadata_changed.return_value": False}), difference
    )
    for _ in range(5):
        if hasattr(instance, "check_update_complete") and instance.check_update_complete(progress):
            break
    return [str(call) for call in client.mock_calls]


def _main():
    from heat.engine import resources

    resources.initialise()
    registry = resources.global_env().registry._registry
    plugins = {
        name: item.value for name, item in registry.items() if isinstance(getattr(item, "value", 0), type)
    }
    answer = {
        "types": {name: _describe(plugin) for name, plugin in plugins.items()},
        "updates": [_update(plugins[kind], old, new) for kind, old, new in json.load(sys.stdin)],
    }
    json.dump(answer, sys.stdout, default=str)


if __name__ == "__main__":
    _main()
