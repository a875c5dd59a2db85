"""Restrictions are held to Heat's own reading of a registry."""

import pytest
from heat.engine import environment, resources

from tripleo_actions.heat.request.restrictions import restrict_replacement
from tripleo_actions.heat.request.stack_request import Request


@pytest.fixture(autouse=True)
def _no_resource_plugins(monkeypatch):
    """They register options that clash with Mistral's, which other tests load."""
    monkeypatch.setattr(resources, "global_env", lambda: environment.Environment({}, user_env=False))


def registry_at(request, *path):
    found = environment.Environment(request.environment)
    for name in path:
        found = environment.get_child_environment(found, {}, child_resource_name=name)
    return found.registry


def test_only_the_named_resource_is_restricted_and_the_users_hooks_stay():
    own = {"*": {"*": {"disk": {"hooks": "pre-update", "restricted_actions": "update"}}}}
    request = Request({}, {"resource_registry": {"resources": own}}, {})
    changed = restrict_replacement(request, [["nodes", "0", "disk"], ["key"]])
    for member, actions in (("0", {"replace", "update"}), ("1", {"update"})):
        registry = registry_at(changed, "nodes", member)
        assert registry.get_rsrc_restricted_actions("disk") == actions
        assert registry.matches_hook("disk", "pre-update")
    assert [registry_at(changed).get_rsrc_restricted_actions(name) for name in ("key", "nodes")] == [
        {"replace"},
        set(),
    ]
    assert request.environment["resource_registry"]["resources"].keys() == {"*"}
