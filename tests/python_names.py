"""The Python names that a release offered. ``python -m tests.python_names RELEASE`` records today's."""

import ast
import importlib
import inspect
import json
import sys
import warnings
from pathlib import Path

FOLDER = Path(__file__).with_name("released")
PACKAGES = ("murano_actions", "overcloud_pack", "tripleo_actions")
_PLAIN = (str, int, float, bool, type(None))


def _modules():
    """Those under `launch` are scripts that start a server when they are imported."""
    for package in map(importlib.import_module, PACKAGES):
        root = Path(package.__file__).parent
        for path in sorted(root.rglob("*.py")):
            parts = (root.name, *path.relative_to(root).with_suffix("").parts)
            parts = parts[:-1] if parts[-1] == "__init__" else parts
            if "launch" not in parts and not any(part.startswith("_") for part in parts):
                yield ".".join(parts), ast.parse(path.read_text())


def _defined(body):
    """The public names that these statements define. What they merely import is not theirs to offer."""
    for node in body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
        for name in (getattr(each, "id", None) or getattr(each, "name", "_") for each in targets):
            if not name.startswith("_"):
                yield name
                if isinstance(node, ast.ClassDef):
                    methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
                    yield from (f"{name}.{method}" for method in _defined(methods))


def parameters(name):
    """The parameters of `module:attribute`; None for a value. `:name` is keyword-only, `=?` a default."""
    module, _, attributes = name.partition(":")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = importlib.import_module(module)
        for attribute in attributes.split("."):
            found = getattr(found, attribute)
    # An action's inputs are in the snapshot of the interface, and Mistral passes them by name.
    if not (inspect.isfunction(found) or inspect.isclass(found)) or hasattr(found, "_inputs"):
        return None
    try:
        return [_written(each) for each in inspect.signature(found).parameters.values()]
    except ValueError:
        return None


def _written(parameter):
    name = str(parameter.replace(annotation=parameter.empty, default=parameter.empty))
    name = f":{name}" if parameter.kind is parameter.KEYWORD_ONLY else name
    if parameter.default is parameter.empty:
        return name
    return f"{name}={parameter.default!r}" if isinstance(parameter.default, _PLAIN) else f"{name}=?"


def fits(old, new):
    """Whether every call that suited the `old` parameters suits the `new` ones, and means the same."""
    if old is None or new is None:
        return True
    was, now = (
        {each.lstrip(":").partition("=")[0]: each.partition("=")[2] for each in side} for side in (old, new)
    )
    in_order = [[each.partition("=")[0] for each in side if each[0] not in ":*"] for side in (old, new)]
    # A stored model's `format` is the version that it writes.
    kept = all(
        name in now and (default in ("", now[name]) or name == "format") for name, default in was.items()
    )
    optional = all(default or "*" in name for name, default in now.items() if name not in was)
    return kept and optional and in_order[1][: len(in_order[0])] == in_order[0]


def breaks(released):
    for name, old in released.items():
        try:
            if not fits(old, new := parameters(name)):
                yield f"{name} took ({', '.join(old)}), and takes ({', '.join(new)})"
        except (ImportError, AttributeError):
            yield f"{name} is gone"


def record(release):
    names = (f"{module}:{name}" for module, tree in _modules() for name in _defined(tree.body))
    lines = (f"{json.dumps(name)}: {json.dumps(parameters(name))}" for name in sorted({*names}))
    (FOLDER / f"python-{release}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(*sys.argv[1:])
