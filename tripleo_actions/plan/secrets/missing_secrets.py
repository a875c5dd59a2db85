"""`missing_secrets` in plan-environment.yaml: what a copy, an export or an adoption could not bring along.

An entry is a parameter's name, or a map with some of these keys:

- `name`: the parameter.
- `file`: the environment that gave it. Without `name`, a file in which a placeholder stands for a secret.
- `rest`: a digest of the value that the parameter has for as long as the secret is missing.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import unquote

from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import Problem
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.raw_values import read_environment
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.templates.parsing import as_template

KEY = "missing_secrets"
PLACEHOLDER = "SECRET_LEFT_OUT"

_USED_BY_STEPS = ("Resources/", "configuration-steps.yaml")


@dataclass(frozen=True)
class Missing:
    name: str | None = None
    file: str | None = None
    rest: str | None = None

    def is_lacked_by(self, plan: Plan) -> bool:
        if self.name is None:
            return self.file in plan and PLACEHOLDER in decode_text(plan[self.file or ""], "replace")
        value = find_value(plan, self.name, self.file)
        return value is None or compute_digest(value) == self.rest


def find_value(plan: Plan, name: str, file: str | None) -> Any:
    """What is deployed or, for an environment that is not enabled, what that file has."""
    if file is None or file in plan_environment.load(plan).paths:
        return layers.read_values(plan).get(name)
    return collect_values_in(read_environment(plan, file) or {}).get(name)


def collect_values_in(data: dict[str, Any]) -> dict[str, Any]:
    sections = (data.get(section) for section in layers.VALUE_SECTIONS)
    return {name: value for values in sections if isinstance(values, dict) for name, value in values.items()}


def compute_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:8]


def read_list(plan: Plan) -> list[Missing]:
    entries = plan_environment.read_document(plan).get(KEY)
    return [
        Missing(*(None if entry.get(key) is None else str(entry[key]) for key in ("name", "file", "rest")))
        if isinstance(entry, dict)
        else Missing(str(entry))
        for entry in (entries if isinstance(entries, list) else ())
        if entry
    ]


def write_list(plan: Plan, entries: Iterable[Missing]) -> Plan:
    written = [
        {key: value for key, value in asdict(entry).items() if value}
        if entry.file or entry.rest
        else entry.name
        for entry in dict.fromkeys(entries)
    ]
    return plan_environment.update(plan, **{KEY: written or None})


def list_names(plan: Plan) -> list[str]:
    """The parameters that cannot be deployed as they are."""
    enabled = (None, *plan_environment.load(plan).paths)
    entries = (entry for entry in read_list(plan) if entry.file in enabled)
    return list(dict.fromkeys(entry.name for entry in entries if entry.name and entry.is_lacked_by(plan)))


def find_missing_values(plan: Plan) -> list[Problem]:
    fault = "is or holds a secret that the plan was made without. Give it with set_secrets, or unset it there"
    return [Problem(fault, field=name) for name in list_names(plan)]


def find_unfinished_files(plan: Plan, sent: Collection[str] | None = None) -> Iterator[Problem]:
    """With `sent`, the names of the files in Heat's request, a file that nothing uses is no problem."""
    for entry in read_list(plan):
        if entry.file and not entry.name and entry.is_lacked_by(plan) and _matters(plan, entry.file, sent):
            yield Problem(f"has {PLACEHOLDER} in place of a secret. Write the secret there", entry.file)


def _matters(plan: Plan, path: str, sent: Collection[str] | None) -> bool:
    settings = plan_environment.load(plan)
    if path in (PLAN_ENVIRONMENT, *settings.paths):
        return PLACEHOLDER in str(layers.read_values(plan))
    template = as_template(plan[path], path)
    # A default that is in use is listed by its parameter's name.
    if template and PLACEHOLDER not in str({**template, "parameters": None}):
        return False
    if sent is None or path == settings.template or path.startswith(_USED_BY_STEPS):
        return True
    return any(f"/{unquote(name)}".endswith(f"/{path}") for name in sent)
