"""Values on their way to the browser."""

import math
from typing import Any

import numpy as np

from ..loaders.readers import Array

FLOAT64_BITS = 53


def number(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None


def numbers(values: Array, digits: int = 6) -> list[float | None]:
    """Keeps no more digits than a drawing needs."""
    return [float(f"{value:.{digits}g}") if math.isfinite(value) else None for value in values.tolist()]


def precision_of(dtype: np.dtype[Any]) -> int:
    """Returns the bits that a stored number has, as far as a float64 keeps them."""
    return min(int(np.finfo(dtype).nmant) + 1, FLOAT64_BITS) if dtype.kind == "f" else FLOAT64_BITS


def is_wide(values: Array) -> bool:
    """Whether these are whole numbers of which a float64 would lose digits."""
    if values.dtype.kind not in "iu" or values.dtype.itemsize < 8 or not values.size:
        return False
    return max(int(values.max()), -int(values.min())) >= 1 << FLOAT64_BITS


def in_eight_bytes(rows: Array) -> bytes:
    """Writes one dimension after another as little-endian float64, or as 64-bit integers if `is_wide`."""
    return np.asarray(rows.T, f"<{rows.dtype.kind}8" if is_wide(rows) else "<f8").tobytes()
