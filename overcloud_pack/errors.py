"""The one shape of a failure. Each subclass of PackError is an error code."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher, get_close_matches
from typing import Any, ClassVar

_PROBLEMS_IN_MESSAGE = 5
_PROBLEMS_REPORTED = 500


@dataclass(frozen=True)
class Problem:
    """One fault or warning, and where it is."""

    message: str
    file: str | None = None
    line: int | None = None
    field: str | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return ": ".join(part for part in (place, self.field, self.message) if part)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class SandboxError(Exception):
    """The sandbox cannot do what was asked; the message says why.

    It stands here so that every command can catch it without loading the sandbox.
    """


class PackError(Exception):
    """A failure that is told to the user. Its text must hold no secret."""

    retryable: ClassVar[bool] = False

    def __init__(
        self, message: str, problems: Iterable[Problem] = (), details: Mapping[str, Any] | None = None
    ) -> None:
        self.problems = list(problems)
        self.details = dict(details or {})
        self.summary = message.rstrip(".") if self.problems else message
        self.message = _append_problems(message, self.problems)
        super().__init__(self.message)

    def to_dict(self) -> dict[str, Any]:
        error = {
            "code": type(self).__name__,
            "message": self.message,
            "summary": self.summary,
            "retryable": self.retryable,
            "problems": [problem.to_dict() for problem in self.problems[:_PROBLEMS_REPORTED]],
        }
        return {**error, "details": self.details} if self.details else error


def _append_problems(message: str, problems: list[Problem]) -> str:
    """Many clients show only the message, so it names the first causes itself."""
    if not problems:
        return message
    causes = [str(problem).rstrip(".") for problem in problems[:_PROBLEMS_IN_MESSAGE]]
    if len(problems) > len(causes):
        causes.append(f"and {len(problems) - len(causes)} more")
    return f"{message.rstrip('.')}: {'; '.join(causes)}"


def join_names(names: Iterable[str], most: int = 50) -> str:
    """A list for a message."""
    listed = [*map(str, names)]
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def suggest_name(name: str, known: Iterable[str], asking: str = "did you mean") -> str:
    """Return " (did you mean 'X'?)" for the nearest known name, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    typed = name.casefold()
    nearest = [match for match in get_close_matches(typed, by_folded) if _is_close(typed, match)]
    return f" ({asking} {by_folded[nearest[0]]!r}?)" if nearest else ""


def _is_close(typed: str, known: str) -> bool:
    """A slip of the fingers, or a part left out. A name that only shares a few letters would mislead."""
    swapped = sorted(typed) == sorted(known)
    one_wrong = len(typed) == len(known) and sum(a != b for a, b in zip(typed, known, strict=True)) == 1
    part = typed in known or known in typed
    return swapped or one_wrong or part or SequenceMatcher(None, typed, known).ratio() >= 0.8


class InvalidInput(PackError):
    """An input has the wrong type or value."""


class InvalidFile(PackError):
    """A file is not valid YAML, or does not hold what its kind must."""


class LimitExceeded(PackError):
    """An input, a file or a result is past a stated limit."""


class NotFound(PackError):
    """Something that the inputs name does not exist."""


class UnsupportedFormat(PackError):
    """Stored data was written by a newer release of the pack."""

    @classmethod
    def of(cls, what: str, found: object, known: object) -> "UnsupportedFormat":
        return cls(
            f"{what} has format {found!s:.20}, and this release reads up to {known}. "
            "Upgrade overcloud-pack on every node."
        )


class Misconfigured(PackError):
    """Mistral's config file or the service catalog lacks something; `overcloud-pack doctor` says what."""


class Forbidden(PackError):
    """The caller may not do this."""


class CredentialsExpired(PackError):
    """The caller's token has ended, and there is no trust to renew it from."""


class Busy(PackError):
    """Another execution holds the lock."""

    retryable = True


class ServiceUnavailable(PackError):
    """A service did not answer, or answered with a passing fault."""

    retryable = True


class ServiceRefused(PackError):
    """A service refused a request, and would do so again."""


class Interrupted(PackError):
    """Mistral lost the task's executor on every try."""

    retryable = True


class Stopped(PackError):
    """Someone ended the execution in Mistral."""

    MESSAGE = "The execution was stopped."


class InternalError(PackError):
    """A fault in the pack or in Mistral. The executor's or the engine's log says where."""


def find_nearest(typed: str, known: Iterable[str], cutoff: float) -> str | None:
    by_letters = {_extract_letters(name): name for name in known}
    found = get_close_matches(_extract_letters(typed), by_letters, 1, cutoff)
    found += [name for name in by_letters if sorted(name) == sorted(_extract_letters(typed))]
    return by_letters[found[0]] if found else None


def _extract_letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
