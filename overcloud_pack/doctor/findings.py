"""What a check can find."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    problem: str
    cure: str
    is_fault: bool = True
    """False for a warning: workflows run, but some use of them will not."""
