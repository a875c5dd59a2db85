"""Values that an object computes once."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

_Value = TypeVar("_Value", covariant=True)


class cached_property(functools.cached_property[_Value]):  # noqa: TID251
    """The standard one, without its lock.

    Before Python 3.12 all instances share that lock, so two threads that read two properties of unrelated
    objects can wait for each other for ever.
    """

    def __init__(self, function: Callable[[Any], _Value]) -> None:
        super().__init__(function)
        self.lock = nullcontext()
