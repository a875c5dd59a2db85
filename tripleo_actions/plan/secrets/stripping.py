"""A plan without its secrets, for a pull, a copy or an export.

An environment loses their keys. In any other file a placeholder takes their place, line by line.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from overcloud_pack.caching import cached_property
from overcloud_pack.decoding import decode_losslessly, encode_like
from overcloud_pack.errors import LimitExceeded, PackError, Problem
from overcloud_pack.values import find_differing
from overcloud_pack.yaml_io.yaml_edit import rewrite
from tripleo_actions.errors import InvalidArchive, InvalidPlan
from tripleo_actions.plan import plan_environment
from tripleo_actions.plan.archives.archive import list_packed
from tripleo_actions.plan.archives.tree import Budget
from tripleo_actions.plan.environments import layers
from tripleo_actions.plan.environments.raw_values import read_environment, read_values_leniently
from tripleo_actions.plan.files import PLAN_ENVIRONMENT, Plan
from tripleo_actions.plan.secrets import declared_secrets, missing_secrets, precedence, secret_shapes
from tripleo_actions.plan.secrets.masking import WITHOUT_VALUES, Secrets
from tripleo_actions.plan.secrets.missing_secrets import PLACEHOLDER, Missing, collect_values_in
from tripleo_actions.plan.secrets.scrubbing import (
    SHORTEST_SCRUBBED,
    SHORTEST_UNMISTAKABLE,
    list_texts_in,
    make_scrubber,
)
from tripleo_actions.plan.secrets.secret_shapes import looks_like_password
from tripleo_actions.plan.templates.parsing import parse_file
from tripleo_actions.plan.templates.template_parameters import find_hidden_parameters

_ASSIGNMENT = re.compile(
    r"""(?m)(?:^[ \t#-]*(?:export +)?|[{,] *)["']?(?P<name>[\w.-]+(?:::[\w.-]+)*)["']? *(?::(?!:)|=) *"""
    r"""(?P<quote>["']?)(?P<value>[^\s"'$<{(\[|>&*!%#`][^\s"'${(,]*)(?P=quote)(?= *(?:[#,}]|\r?$))"""
)
_HAS_DEFAULTS = re.compile(r"(?m)^\W?parameter_defaults\b")
# In these, a word without quotes is a variable.
_PROGRAMS = (".py", ".rb", ".pp", ".js", ".go", ".pl", ".php")


def strip_secrets(plan: Plan) -> Plan:
    """Refuses if a file cannot be made safe. What a new plan would lack is listed under `missing_secrets`."""
    stripping = Stripping(plan)
    stripped = stripping.result
    _require_clean_archives(stripped, stripping.secrets)
    return stripped


def _require_clean_archives(plan: Plan, secrets: Secrets) -> None:
    """No placeholder fits into an archive, such as an old export that lies among the files."""
    if not secrets.values:
        return
    budget = Budget()
    for path in plan:
        try:
            if any(_holds_copy(inner, secrets) for inner in list_packed(plan[path], budget)):
                _refuse([path], "holds a secret in packed form")
        except (InvalidArchive, LimitExceeded):
            _refuse([path], "is broken, locked or too large to be searched for secrets")


def _holds_copy(content: bytes, secrets: Secrets) -> bool:
    return secrets.is_copy(decode_losslessly(content).replace("\0", ""))


class Stripping:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    @cached_property
    def environments(self) -> dict[str, dict[str, Any]]:
        """Every file that reads as an environment, enabled or not."""
        found = {path: read_environment(self._plan, path) for path in self._plan if path != PLAN_ENVIRONMENT}
        found |= {path: parse_file(self._plan, path) for path in plan_environment.load(self._plan).paths}
        return {path: data for path, data in found.items() if data}

    @cached_property
    def secrets(self) -> Secrets:
        """A tree's sample environments have words such as `changeme` for secrets, and so may any file."""
        own = Secrets(self._plan)
        texts = [
            *own.values_in(list(self.environments.values())),
            *list_texts_in(list(self._defaults.values())),
        ]
        encrypted = (data.get("encrypted_param_names") for data in self.environments.values())
        return Secrets(
            self._plan,
            values=filter(looks_like_password, texts),
            names=(str(name) for names in encrypted if isinstance(names, list) for name in names),
        )

    @cached_property
    def without_keys(self) -> Plan:
        """Its files have as many lines as those of `result`, but for the list of what is missing."""
        plan = self._plan
        declared_secrets.read_declared(plan)
        _refuse(
            [path for path in read_values_leniently(plan).unreadable if path in plan],
            "is no valid environment",
        )
        plan_environment.check(plan)
        files = {**self.environments, PLAN_ENVIRONMENT: parse_file(plan, PLAN_ENVIRONMENT) or {}}
        written = {path: rewrite(plan[path], self._clean(data), path) for path, data in files.items()}
        return plan.changed({**written, plan_environment.LEGACY_FILE: None})

    @cached_property
    def with_placeholders(self) -> Plan:
        plan = self.without_keys
        files = {path: self._put_placeholders(path, plan[path]) for path in plan}
        _refuse([path for path, content in files.items() if content is None], "cannot be cleared of a secret")
        return plan.changed({path: content for path, content in files.items() if content != plan[path]})

    @cached_property
    def result(self) -> Plan:
        plan = self.with_placeholders
        marked = (
            Missing(file=path) for path in sorted(find_differing(plan.digests(), self.without_keys.digests()))
        )
        still = (entry for entry in missing_secrets.read_list(self._plan) if entry.is_lacked_by(self._plan))
        return missing_secrets.write_list(plan, [*still, *self._list_missing_values(plan), *marked])

    @cached_property
    def _defaults(self) -> dict[str, list[str]]:
        """The passwords in hidden parameters' defaults. In a map, only the keys say what is one."""
        own, found = Secrets(self._plan), dict[str, list[str]]()
        for path in self._plan:
            for name, default in find_hidden_parameters(self._plan, path).items():
                texts = [default] if isinstance(default, str) else own.values_in(default)
                if passwords := [text for text in texts if looks_like_password(text)]:
                    found.setdefault(name, []).extend(passwords)
        return found

    def _clean(self, data: dict[str, Any]) -> dict[str, Any]:
        whole = {*WITHOUT_VALUES, "template", "environments"}
        kept = self.secrets.stripped({key: part for key, part in data.items() if key not in whole})
        cleaned = {key: kept.get(key, part) for key, part in data.items() if key in kept or key in whole}
        if isinstance(cleaned.get("environments"), list):
            cleaned["environments"] = [
                {**entry, "data": self._clean(entry["data"])}
                if isinstance(entry, dict) and isinstance(entry.get("data"), dict)
                else entry
                for entry in cleaned["environments"]
            ]
        cleaned.pop(precedence.CHOSEN, None)
        return cleaned

    def _put_placeholders(self, path: str, content: bytes) -> bytes | None:
        """None if the file would still hold a secret, or might."""
        text = decode_losslessly(content)
        if "\0" in text:
            # No placeholder fits into a binary file. UTF-16 without a mark is one too.
            return None if _holds_copy(content, self.secrets) else content
        if self._is_broken_environment(path, text):
            return None
        shown = secret_shapes.put_placeholders(text, PLACEHOLDER)
        if self.secrets.is_copy(text):
            scrubber = make_scrubber(self.secrets.values, SHORTEST_UNMISTAKABLE)
            shown = "\n".join(scrubber.text(line, PLACEHOLDER) for line in shown.split("\n"))
        if any(value in shown for value in self._short_values):
            choice = "|".join(map(re.escape, self._short_values))
            shown = re.sub(
                rf"(?<![A-Za-z0-9])(?:{choice})(?![A-Za-z0-9])|(?<=-p)(?:{choice})", PLACEHOLDER, shown
            )
        shown = _ASSIGNMENT.sub(lambda found: self._drop_literal(path, found), shown)
        if self.secrets.is_copy(shown):
            return None
        return content if shown == text else encode_like(shown, content)

    @cached_property
    def _short_values(self) -> list[str]:
        short = (value for value in self.secrets.values if len(value) < SHORTEST_UNMISTAKABLE)
        return sorted(filter(looks_like_password, short), key=len, reverse=True)

    def _drop_literal(self, path: str, found: re.Match[str]) -> str:
        """`DB_PASSWORD=...` in a script or a config file is a secret, though the plan does not know it."""
        value = found["value"]
        if path in (PLAN_ENVIRONMENT, *self.environments) and not found[0].lstrip().startswith("#"):
            return found[0]
        if not self.secrets.is_secret(found["name"]) or (path.endswith(_PROGRAMS) and not found["quote"]):
            return found[0]
        is_known = len(value) >= SHORTEST_SCRUBBED and value in self.secrets.values
        # A template may give `password: DB_PASSWORD` to str_replace.
        if not (is_known or (looks_like_password(value) and not self.secrets.is_secret(value))):
            return found[0]
        start, end = (place - found.start() for place in found.span("value"))
        return f"{found[0][:start]}{PLACEHOLDER}{found[0][end:]}"

    def _is_broken_environment(self, path: str, text: str) -> bool:
        if not path.lower().endswith((".yaml", ".yml")) or ".j2" in path or not _HAS_DEFAULTS.search(text):
            return False
        with suppress(PackError):
            parse_file(self._plan, path)
            return False
        return any(map(self.secrets.is_secret, re.findall(r"[\w:-]*\w(?=\W*[:=])", text)))

    def _list_missing_values(self, stripped: Plan) -> Iterator[Missing]:
        """Those that a new plan does not generate."""
        plan, enabled = self._plan, plan_environment.load(self._plan).paths
        settings, left = layers.read_settings(plan), layers.read_values(stripped)
        changed = find_differing({name: setting.value for name, setting in settings.items()}, left)
        found = [
            (name, settings[name].source if settings[name].source in enabled else None) for name in changed
        ]
        found += [(name, None) for name in self._defaults if name not in settings]
        found += [
            (name, path)
            for path, data in self.environments.items()
            if path not in enabled
            for name in find_differing(
                collect_values_in(data), collect_values_in(read_environment(stripped, path) or {})
            )
        ]
        generated = precedence.list_generated_names(plan)
        for name, file in found:
            rest = (
                left.get(name)
                if file in (None, *enabled)
                else missing_secrets.find_value(stripped, name, file)
            )
            if name not in generated and self.secrets.redact_name(name) == name:
                yield Missing(str(name), file, None if rest is None else missing_secrets.compute_digest(rest))


def _refuse(paths: list[str], fault: str) -> None:
    if paths:
        cure = "Mend or remove it, or take the plan with its passwords"
        raise InvalidPlan("Secrets cannot be left out", [Problem(f"{fault}. {cure}", path) for path in paths])
