"""Success rates by any column, and what can honestly be said of their differences."""

from .evaluating import Evaluation, evaluate, evaluate_dataset
from .groups import Group, Tally, distinct_names, tally
from .rates import rates_of

__all__ = [
    "Evaluation",
    "Group",
    "Tally",
    "distinct_names",
    "evaluate",
    "evaluate_dataset",
    "rates_of",
    "tally",
]
