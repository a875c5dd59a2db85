"""YAQL functions for workbooks that call agents."""

from collections.abc import Iterable, Mapping
from typing import Any

from yaql.language import specs

from murano_actions.plan import binding, building
from overcloud_pack.engine import executions
from overcloud_pack.engine.functions import pack_backoff
from overcloud_pack.yaml_io import Document


@specs.extension_method  # type: ignore[untyped-decorator]
def bind(context: Any, template: Any, parameters: Any) -> Any:
    """Murano's `bind(template, parameters)` or `template.bind(parameters)`. The template may be YAML text."""
    is_text = isinstance(template, str) and not template.startswith("$")
    document = building.parse(template, "template") if is_text else Document("template", template)
    return binding.bind(document, _make_plain(parameters or {}))


def agent_pause(context: Any) -> int:
    """Seconds before a waiting call's next try: what its last try asked for, or a back-off after a fault."""
    tries = executions.read_task_tries(context["__task_execution"]["id"])
    return int(tries.results[-1].get("pause", 0)) if tries.state == "SUCCESS" else pack_backoff(context)


def _make_plain(value: Any) -> Any:
    """YAQL holds mappings and lists in frozen types of its own."""
    if isinstance(value, Mapping):
        return {key: _make_plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_make_plain(item) for item in value]
    return value
