"""The numbers behind the Dataset page's charts and its table of dimensions."""

import math

import numpy as np

from ....analysis.checks import DatasetStatistics
from ....analysis.checks.moments import Distribution, quantiles
from ....analysis.scan import Snapshot
from ....loaders.model import MEASURED_ROLES
from ....loaders.readers import Array
from ....player.values import number, precision_of
from .payloads import Histogram, PerEpisode, SignalStatistics

POINTS = 2000
BINS = 30
QUANTILES = {"q01": 0.01, "q50": 0.5, "q99": 0.99}


def _histogram(values: Array) -> Histogram:
    low, high = float(values.min()), float(values.max())
    width = (high / BINS - low / BINS) or 1.0
    if high == low:
        return {"start": low - 0.5, "width": width, "counts": [len(values)]}
    bins = np.minimum((values / width - low / width).astype(int), BINS - 1)
    return {"start": low, "width": width, "counts": np.bincount(bins).tolist()}


def drawable(known: Array, levels: Array, axes: list[Array]) -> Array:
    """Returns as many of these positions as can be drawn: flagged ones, each axis's extremes, and the rest evenly."""
    if len(known) <= POINTS:
        return known
    flagged, evenly = known[levels[known] > 1][: POINTS // 4], known[:: math.ceil(2 * len(known) / POINTS)]
    parts, ends = [flagged, evenly], POINTS // 8 // len(axes)
    for values in axes:
        by_value = known[np.argsort(values[known])]
        parts += [by_value[:ends], by_value[-ends:]]
    return np.unique(np.concatenate(parts))


def per_episode(snapshot: Snapshot, values: Array) -> PerEpisode | None:
    """Returns a histogram of all known values, and a point for as many episodes as can be drawn."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return None
    levels = snapshot.assessment.worst
    shown = drawable(known, levels, [values])
    return {
        "ids": snapshot.statistics.ids[shown].tolist(),
        "values": values[shown].tolist(),
        "levels": levels[shown].tolist(),
        "known": len(known),
        "median": float(np.median(values[known])),
        "histogram": _histogram(values[known]),
    }


def dimensions(statistics: DatasetStatistics) -> list[SignalStatistics]:
    signals = sorted(statistics.distributions.items(), key=lambda item: MEASURED_ROLES.index(item[1].role))
    return [_signal(name, distribution) for name, distribution in signals]


def _signal(name: str, distribution: Distribution) -> SignalStatistics:
    columns = distribution.columns()
    levels = quantiles(columns, list(QUANTILES.values()))
    statistics = distribution.moments.named() | dict(zip(QUANTILES, levels, strict=True))
    names = distribution.categories or []
    counts = [
        (names[value] if 0 <= value < len(names) else str(value), count)
        for value, count in sorted((distribution.counts or {}).items())
    ]
    return {
        "name": name,
        "role": distribution.role,
        "labels": distribution.labels,
        "steps": distribution.steps,
        "precision": precision_of(distribution.dtype),
        "rankError": distribution.rank_error,
        "statistics": {statistic: list(map(number, values)) for statistic, values in statistics.items()},
        "extremes": distribution.extremes.tolist(),
        "counts": counts or None,
        "histograms": [] if counts else [_histogram(column) if len(column) else None for column in columns],
    }
