"""Which of a plan's values are secret, and keeping them out of what is shown."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from overcloud_pack.caching import cached_property
from overcloud_pack.decoding import decode_text
from overcloud_pack.errors import PackError
from tripleo_actions.plan.environments.raw_values import RawValues, read_values_leniently
from tripleo_actions.plan.files import Plan
from tripleo_actions.plan.secrets import declared_secrets, generation, secret_shapes
from tripleo_actions.plan.secrets.masking_lines import mask_lines
from tripleo_actions.plan.secrets.scrubbing import (
    MASK,
    SHORTEST_SCRUBBED,
    SHORTEST_UNMISTAKABLE,
    Scrubber,
    list_texts_in,
    make_scrubber,
)
from tripleo_actions.plan.templates.parsing import parse_environment_data
from tripleo_actions.plan.templates.template_parameters import find_hidden_parameters

_SECRET_NAME = re.compile(
    r"""(?: password | passwd | passphrase | pwd | secret | token | credential
          | (?:private|secret|api|access|auth|encryption|signing|tls|ssl)[_-]?key )s?$
        | (?<!by)(?<!com)(?<!sur)(?<!over)(?<!multi)pass$""",
    re.IGNORECASE | re.VERBOSE,
)
_SWITCHES = ("yes", "no", "true", "false", "on", "off")
# To YAML, `Name:value` without a space and `Name=value` are one key or one text.
# `Name: several words` is a sentence, such as Heat's "InvalidToken: it has expired".
_NAME_AND_VALUE = re.compile(r"([\w.-]+(?:::[\w.-]+)*)(?::(?!:|//| \S+ )| *=)(.+)")
# `ssl_key: /etc/pki/web.key` says where a secret is, and other files may say so too.
_SYSTEM_PATH = re.compile(r"/(etc|home|opt|root|run|srv|usr|var)/[\w./-]+")
_HAS_VALUES = re.compile(r"(?mi)^\W*(parameter_defaults|parameters|passwords)\b")
# These sections have parameters' or types' names as keys, but no parameter's value.
WITHOUT_VALUES = (
    declared_secrets.SECTION,
    "missing_secrets",
    "inputs",
    "resource_registry",
    "parameter_merge_strategies",
)


class Secrets:
    """A name is secret if it is a generated password, sounds like one, or is `hidden` in any template."""

    def __init__(self, *plans: Plan, values: Iterable[str] = (), names: Iterable[str] = ()) -> None:
        """`values` and `names` are secret too, though no plan says so."""
        self._plans, self._more_values, self._more_names = plans, frozenset(values), frozenset(names)

    def with_values(self, data: Any) -> "Secrets":
        """These, and the secrets in other data, such as a command's variables."""
        values = {*self._more_values, *self.values_in(data)}
        return Secrets(*self._plans, values=values, names=self._more_names)

    def is_secret(self, name: Any) -> bool:
        return bool(_SECRET_NAME.search(str(name))) or str(name) in self._names

    def redact(self, data: Any) -> Any:
        """Mask all that is secret, at any depth: by its key, by its shape, or as a known secret's copy.

        If no plan's values can all be read, any text might hold one, and none is shown.
        """
        if isinstance(data, dict):
            return {self.redact_name(key): self.redact_value(key, value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.redact(item) for item in data]
        return self.redact_template(self._drop_joined_value(data))

    def redact_value(self, name: Any, value: Any) -> Any:
        """One value, which is all secret if its name is."""
        return MASK if self._hides(name, value) else self.redact(value)

    def redact_name(self, name: Any) -> Any:
        """Callers look keys up, so one goes only if it surely is a secret, or has one joined to it."""
        return MASK if self.is_copy(name) else self._drop_joined_value(name)

    def redact_template(self, data: Any) -> Any:
        """In a template, a secret's name is the key of its declaration, so only values are looked for."""
        if isinstance(data, dict):
            return {self.redact_name(key): self.redact_template(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.redact_template(item) for item in data]
        if isinstance(data, str) and data:
            return self._withheld or self._repeated.text(secret_shapes.mask_shapes(data))
        return MASK if self._repeated.is_value(data) else data

    def stripped(self, data: Any) -> Any:
        """Leave out secret keys, at any depth, and those whose text holds a copy of a secret."""
        if isinstance(data, dict):
            return {
                key: self.stripped(value) for key, value in data.items() if not self._is_left_out(key, value)
            }
        if isinstance(data, list):
            return [self.stripped(item) for item in data if not self._is_left_out("", item)]
        return data

    def is_copy(self, value: Any) -> bool:
        """Whether it is a text that surely holds one of the secret values."""
        return isinstance(value, str) and self._copies.finds(value)

    def redact_file(self, path: str, content: bytes) -> str | None:
        """A file's text with its secrets masked, or None if it cannot be made safe."""
        try:
            text = decode_text(content)
        except UnicodeDecodeError:
            return None
        if any(values.unreadable for values in self._given) or "\0" in text:
            return None
        data = None
        with suppress(PackError):
            data = parse_environment_data(content, path)
        is_data, is_template = isinstance(data, dict | list), "heat_template_version" in text
        if not (is_data or is_template or ".j2" in path) and _HAS_VALUES.search(text):
            return None
        if (shown := mask_lines(text, self.is_secret, is_data)) is None:
            return None
        shown = self._repeated.text(secret_shapes.mask_shapes(shown))
        # An alias or an odd indentation can put a value outside the lines of its key.
        own = self._list_template_texts(data) if is_template else self.values_in(data)
        words = {word for value in own for word in value.split() if len(word) >= SHORTEST_SCRUBBED}
        return None if any(word in shown for word in words) else shown

    def _drop_joined_value(self, text: Any) -> Any:
        typed = _NAME_AND_VALUE.match(text) if isinstance(text, str) else None
        if typed and self.is_secret(typed[1]) and text not in self._names:
            return f"{text[: typed.start(2)]}{MASK}{text[typed.end() :]}"
        return text

    def _hides(self, name: Any, value: Any) -> bool:
        is_value = not isinstance(value, bool) and value not in (None, "")
        # `GSSAPICleanupCredentials: 'no'` only sounds secret.
        if isinstance(value, str) and value.lower() in _SWITCHES and str(name) not in self._names:
            return False
        return is_value and (self.is_secret(name) or self._drop_joined_value(name) != name)

    def _is_left_out(self, name: Any, value: Any) -> bool:
        # An unquoted `&text` is an anchor, and leaves its key without a value.
        hidden = self._hides(name, MASK if value is None else value)
        if hidden or not isinstance(value, str):
            return hidden
        return self.is_copy(value) or self._drop_joined_value(secret_shapes.mask_shapes(value)) != value

    @cached_property
    def _withheld(self) -> str | None:
        known = [values for plan, values in zip(self._plans, self._given, strict=True) if plan]
        if not self._plans or not all(values.unreadable for values in known):
            return None
        file = known[0].unreadable[0] if known else "the plan"
        return f"{MASK} (withheld: {file} cannot be read, so secrets cannot be masked)"

    @cached_property
    def _given(self) -> list[RawValues]:
        return [read_values_leniently(plan) for plan in self._plans]

    @cached_property
    def _hidden(self) -> list[tuple[str, Any]]:
        return [
            parameter
            for plan in self._plans
            for path in plan
            for parameter in find_hidden_parameters(plan, path).items()
        ]

    @cached_property
    def _names(self) -> set[str]:
        names = {*generation.NAMES, *self._more_names, *(name for name, _ in self._hidden)}
        for values in self._given:
            lists = [values.section("passwords"), values.settings.get(declared_secrets.SECTION)]
            lists += [data.get("encrypted_param_names") for data in values.environments]
            names.update(str(name) for listed in lists if isinstance(listed, dict | list) for name in listed)
        return names

    @cached_property
    def values(self) -> frozenset[str]:
        texts = self.values_in([[values.settings, *values.environments] for values in self._given])
        return frozenset(text for text in texts if not _SYSTEM_PATH.fullmatch(text)) | self._more_values

    @cached_property
    def _copies(self) -> Scrubber:
        return make_scrubber(self.values, SHORTEST_UNMISTAKABLE)

    @cached_property
    def _repeated(self) -> Scrubber:
        # A short default is a placeholder, such as `unset`.
        defaults = (text for _, default in self._hidden for text in list_texts_in(default))
        long_defaults = {text for text in defaults if len(text) >= SHORTEST_UNMISTAKABLE}
        return make_scrubber(self.values | long_defaults, SHORTEST_SCRUBBED, quoted=True)

    def values_in(self, data: Any) -> Iterator[str]:
        if isinstance(data, list):
            for item in data:
                yield from self.values_in(item)
        elif isinstance(data, dict):
            for key, value in data.items():
                if key == "passwords" and isinstance(value, dict):
                    yield from list_texts_in(list(value.values()))
                elif key not in WITHOUT_VALUES:
                    yield from (
                        list_texts_in(value)
                        if self.is_secret(key) and self._hides(key, value)
                        else self.values_in(value)
                    )
        elif isinstance(data, str):
            yield from secret_shapes.find_shapes(data)

    def _list_template_texts(self, data: Any) -> Iterator[str]:
        """Below a secret name, a template has a declaration or a function, whose words are no secret."""
        if isinstance(data, list):
            for item in data:
                yield from self._list_template_texts(item)
        elif isinstance(data, dict):
            for key, value in data.items():
                if not self.is_secret(key):
                    yield from self._list_template_texts(value)
                else:
                    yield from list_texts_in(value.get("default") if isinstance(value, dict) else value)
