"""Plans composed from plain Heat provider templates.

The master template and the environment are the only record of what was picked and set.
"""

from tripleo_actions.compose.checking import check
from tripleo_actions.compose.description import (
    compare_plans,
    describe,
    list_missing_values,
    read_counts,
    read_values,
)
from tripleo_actions.compose.layout import is_composed
from tripleo_actions.compose.parameters import reset_parameters, set_parameters
from tripleo_actions.compose.tuskar import adopt

__all__ = [
    "adopt",
    "check",
    "compare_plans",
    "describe",
    "is_composed",
    "list_missing_values",
    "read_counts",
    "read_values",
    "reset_parameters",
    "set_parameters",
]
