"""Cutting a step's servers into batches."""

from collections.abc import Sequence

# For servers that are in service: one shows that the change is safe, and most stay in service meanwhile.
CAREFUL: list[int | str] = [1, "25%"]


def count_of(amount: int | str, total: int) -> int:
    """A share such as 25% is rounded down."""
    return amount if isinstance(amount, int) else total * int(amount.removesuffix("%")) // 100


def cut(due: Sequence[str], sizes: Sequence[int | str], total: int) -> list[list[str]]:
    """The last size repeats. A share is of all `total` servers, so a second run keeps the same pace."""
    batches: list[list[str]] = []
    start = 0
    while start < len(due):
        size = max(count_of(sizes[min(len(batches), len(sizes) - 1)], total), 1) if sizes else len(due)
        batches.append(list(due[start : start + size]))
        start += size
    return batches


def arrange(
    unfinished: Sequence[str],
    new: Sequence[str],
    healthy: Sequence[str],
    sizes: Sequence[int | str],
    total: int,
) -> list[list[str]]:
    """Servers that may be out of service go before any other is taken out."""
    if sizes:
        return [*cut(unfinished, sizes, total), *cut([*new, *healthy], sizes, total)]
    return [*cut(unfinished, CAREFUL, total), *cut(new, [], total), *cut(healthy, CAREFUL, total)]
