"""SQL expressions over Arrow columns. They may come from a stranger's link, so they are checked and then confined."""

from .engine import QueryError, warm_up
from .evaluation import holds, ordered
from .expression import Term, conditions, nearest, orderings, parsed_conditions
from .quoting import quoted_name, quoted_value

__all__ = [
    "QueryError",
    "Term",
    "conditions",
    "holds",
    "nearest",
    "ordered",
    "orderings",
    "parsed_conditions",
    "quoted_name",
    "quoted_value",
    "warm_up",
]
