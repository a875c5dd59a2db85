"""A plan's files, made from what Heat holds of a stack."""

import posixpath
import re
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from overcloud_pack import yaml_io
from tripleo_actions.plan import rules
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.files import META_FILES, PLAN_ENVIRONMENT
from tripleo_actions.plan.secrets import missing_secrets
from tripleo_actions.plan.secrets.scrubbing import MASK
from tripleo_actions.plan.templates import links

ROOT_TEMPLATE = "stack.yaml"
ENVIRONMENT = "stack-environment.yaml"

_TEMPLATE_SUFFIXES = (".yaml", ".template")


def make_files(
    template: Mapping[str, Any],
    given: Mapping[str, Any],
    texts: Mapping[str, str],
    templates: Mapping[str, Mapping[str, Any]],
    hidden: Mapping[str, Any],
) -> dict[str, bytes]:
    """`given` is the stack's environment, and `hidden` has those of its masked values that are known."""
    paths = _choose_paths(texts, templates)

    def written(data: Mapping[str, Any], path: str) -> bytes:
        def relative(link: links.Link) -> str:
            target = paths.get(link.written)
            return posixpath.relpath(target, posixpath.dirname(path) or ".") if target else link.written

        return yaml_io.dump(links.map_template_links(dict(data), relative))

    found = {
        paths[key]: written(templates[key], paths[key]) if key in templates else text.encode()
        for key, text in texts.items()
    }
    registry = links.map_registry_links(
        given.get("resource_registry") or {}, lambda link: paths.get(link.written, link.written)
    )
    nested_names = {name for template in templates.values() for name in template.get("parameters") or {}}
    own, settings = _split_values(given, nested_names, hidden)
    rest = {**given, "resource_registry": registry, "parameters": own, "parameter_defaults": None}
    is_tripleo = any(str(name).startswith("OS::TripleO::") for name in registry)
    settings[rules.KEY] = "tripleo" if is_tripleo else "heat"
    return found | {
        ROOT_TEMPLATE: written(template, ROOT_TEMPLATE),
        ENVIRONMENT: yaml_io.dump({key: value for key, value in rest.items() if value}),
        PLAN_ENVIRONMENT: yaml_io.dump(
            {"version": 1.0, "template": ROOT_TEMPLATE, "environments": [{"path": ENVIRONMENT}], **settings}
        ),
    }


def list_masked_names(given: Mapping[str, Any]) -> list[str]:
    sections = (given.get(section) or {} for section in layers.VALUE_SECTIONS)
    return sorted({name for values in sections for name, value in values.items() if value == MASK})


def _split_values(
    given: Mapping[str, Any], nested_names: Collection[str], hidden: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values that stay under `parameters`, and the sections of the plan environment.

    The plan's own values are defaults, which reach nested templates too. So a root parameter cannot become
    one if a nested template has a parameter of its name.
    """
    root, masked = given.get("parameters") or {}, list_masked_names(given)
    own = {
        name: hidden[name] if name in masked else value
        for name, value in root.items()
        if name in nested_names and (name not in masked or name in hidden)
    }
    values = {
        **(given.get("parameter_defaults") or {}),
        **{name: root[name] for name in root if name not in own},
    }
    settings = {
        "parameter_defaults": {name: value for name, value in values.items() if name not in masked},
        "passwords": {name: hidden[name] for name in values if name in hidden},
        missing_secrets.KEY: [name for name in masked if name not in hidden],
    }
    return own, {key: value for key, value in settings.items() if value}


def _choose_paths(keys: Collection[str], templates: Collection[str]) -> dict[str, str]:
    """Heat knows files by URL. In the plan they keep their places, below the folder that they share."""
    parts = {
        key: [_make_safe(part) for part in unquote(urlsplit(key).path).split("/") if part.strip(".")]
        for key in keys
    }
    shared = len(posixpath.commonprefix([part[:-1] for part in parts.values()]))
    paths: dict[str, str] = {}
    taken = {ROOT_TEMPLATE, ENVIRONMENT, *META_FILES}
    for key in sorted(keys):
        path = "/".join(parts[key][shared:]) or "file"
        if key in templates and not path.endswith(_TEMPLATE_SUFFIXES):
            path += ".yaml"
        while path in taken:
            path = f"files/{path}"
        taken.add(path)
        paths[key] = path
    return paths


def _make_safe(name: str) -> str:
    """A name with `.j2` in it would be rendered."""
    return re.sub(r"[^\w.@+-]|\.(?=j2)", "_", name)
