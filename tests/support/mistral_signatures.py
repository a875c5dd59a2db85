"""Prints each use of Mistral in overcloud_pack/engine that does not fit the Mistral beside this Python.

It reads the uses from the source, so that none can be forgotten. It needs neither the pack nor pytest.
"""

import ast
import functools
import importlib
import inspect
import sys
from pathlib import Path

ENGINE = Path(__file__).parents[2] / "overcloud_pack/engine"
# What the source reaches through a value, where reading it cannot tell the type.
METHODS = {
    "schedule": "mistral.scheduler.default_scheduler:DefaultScheduler",
    "has_scheduled_jobs": "mistral.scheduler.default_scheduler:DefaultScheduler",
    "start_task": "mistral.rpc.clients:EngineClient",
    "process_action_heartbeats": "mistral.rpc.clients:EngineClient",
    "on_action_complete": "mistral.rpc.clients:EngineClient",
    "serialize_context": "mistral.context:RpcContextSerializer",
}
ATTRIBUTES = {
    "mistral.db.v2.sqlalchemy.models:WorkflowExecution": "context created_at input output project_id "
    "root_execution_id state task_execution_id updated_at workflow_name",
    "mistral.db.v2.sqlalchemy.models:TaskExecution": "action_executions error_handled executions "
    "has_next_tasks name project_id runtime_context spec state_info type workflow_execution_id",
    "mistral.db.v2.sqlalchemy.models:ActionExecution": "accepted created_at is_sync "
    "last_heartbeat name output state task_execution_id updated_at",
}


def _resolve(path):
    module, _, name = path.partition(":")
    try:
        return importlib.import_module(f"{module}.{name}")
    except ModuleNotFoundError:
        return getattr(importlib.import_module(module), name)


def _dotted(node):
    if isinstance(node, ast.Attribute):
        return [*_dotted(node.value), node.attr]
    return [node.id if isinstance(node, ast.Name) else None]


def _check(node, imported):
    """Return whether the node uses Mistral. Raise if that use does not fit."""
    first, *rest = _dotted(node.func if isinstance(node, ast.Call) else node)
    if first in imported:
        target, itself = functools.reduce(getattr, rest, _resolve(imported[first])), []
    elif rest and rest[-1] in METHODS and first is None:
        target, itself = getattr(_resolve(METHODS[rest[-1]]), rest[-1]), [None]
    else:
        return False
    if isinstance(node, ast.Call):
        named = {keyword.arg: None for keyword in node.keywords if keyword.arg}
        signature = inspect.signature(target)
        # The source does not tell which arguments a ** supplies.
        bind = signature.bind if len(named) == len(node.keywords) else signature.bind_partial
        bind(*itself, *node.args, **named)
    return True


def _imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "mistral":
            yield from ((name.asname or name.name, f"{node.module}:{name.name}") for name in node.names)


def examine(folder=ENGINE):
    """The number of uses that fit, and a line for each that does not."""
    fitting, misfits = 0, []
    for path in sorted(folder.glob("*.py")):
        tree = ast.parse(path.read_text())
        imported = dict(_imports(tree))
        for node in (item for item in ast.walk(tree) if isinstance(item, ast.Call | ast.Attribute)):
            try:
                fitting += _check(node, imported)
            except (ImportError, AttributeError, TypeError) as error:
                misfits.append(f"{path.name}:{node.lineno}: {error}")
    for owner, names in ATTRIBUTES.items():
        misfits += [f"{owner} has no {name}" for name in names.split() if not hasattr(_resolve(owner), name)]
    return fitting, misfits


if __name__ == "__main__":
    importlib.import_module("mistral.cmd")  # As every server does first: it chooses threads or eventlet.
    fitting, misfits = examine()
    print(f"{fitting} uses fit.", *misfits, sep="\n")
    sys.exit(bool(misfits))
