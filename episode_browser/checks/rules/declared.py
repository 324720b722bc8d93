"""Compares the statistics that a dataset declares with those of its rows."""

from collections.abc import Mapping

import numpy as np

from ..loaders import Array
from . import thresholds as limit
from .catalogue import Hit, told_apart

ROUNDING = 1e-3  # of a value's size: float32 sums of squares lose this much


def disagreement(
    name: str, labels: list[str], declared: Mapping[str, Array], found: Mapping[str, tuple[Array, Array]]
) -> Hit | None:
    """`found` gives each statistic as the least and the most that it can be. Names the worst dimension."""
    low, high = found["min"][0], found["max"][1]
    tolerance = limit.STATISTICS_TOLERANCE * (high - low) + ROUNDING * np.maximum(np.abs(low), np.abs(high)) + 1e-6
    worst, message = 1.0, None
    for statistic, (least, most) in found.items():
        if (claimed := declared.get(statistic)) is None:
            continue
        if len(claimed) != len(labels):
            return Hit("statistics", f"{name} has {len(labels)} dimensions, but {len(claimed)} are declared.", name)
        distance = np.where(np.isfinite(claimed), np.maximum(least - claimed, claimed - most), np.inf)
        off = np.where(np.isfinite(least), distance / tolerance, 0)
        if off[column := int(off.argmax())] > worst:
            dimension = name if len(labels) == 1 else f"{name}[{labels[column]}]"
            true = (least[column] + most[column]) / 2
            worst = off[column]
            stored, said = told_apart(float(true), float(claimed[column]))
            message = f"The {statistic} of {dimension} is {stored}, but {said} is declared."
    return Hit("statistics", message, name) if message else None
