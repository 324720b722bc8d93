"""Values on their way to the browser."""

import math
from typing import Any

Json = dict[str, Any]


def number(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None
