"""The numbers behind the Dataset page's charts and its table of dimensions."""

import math

import numpy as np

from ....analysis.checks import PROFILED_EPISODES, DatasetStatistics, evenly_spaced
from ....analysis.checks.moments import Distribution, quantiles
from ....analysis.insights.discrete import MOST_ACTIONS
from ....analysis.scan import Snapshot
from ....loaders.errors import DatasetError
from ....loaders.model import MEASURED_ROLES, MOTION_ROLES, Dataset, Role
from ....loaders.readers import Array
from ....player.values import number, precision_of
from .payloads import HeatMap, Histogram, PerEpisode, Scatter, SignalStatistics

POINTS = 2000
BINS = 30
MAPPED_DIMENSIONS = 128
REMOTE_DECLARED_EPISODES = 24
QUANTILES = {"q01": 0.01, "q50": 0.5, "q99": 0.99}


def _rounded(values: Array) -> list[float | None]:
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in values.tolist()]


def _histogram(values: Array) -> Histogram:
    low, high = float(values.min()), float(values.max())
    width = (high / BINS - low / BINS) or 1.0
    if high == low:
        return {"start": low - 0.5, "width": width, "counts": [len(values)]}
    bins = np.minimum((values / width - low / width).astype(int), BINS - 1)
    return {"start": low, "width": width, "counts": np.bincount(bins).tolist()}


def _drawable(known: Array, levels: Array, axes: list[Array]) -> Array:
    """Returns as many of these positions as can be drawn: flagged ones, each axis's extremes, and the rest evenly."""
    if len(known) <= POINTS:
        return known
    flagged, evenly = known[levels[known] > 1][: POINTS // 4], known[:: math.ceil(2 * len(known) / POINTS)]
    parts, ends = [flagged, evenly], POINTS // 8 // len(axes)
    for values in axes:
        by_value = known[np.argsort(values[known])]
        parts += [by_value[:ends], by_value[-ends:]]
    return np.unique(np.concatenate(parts))


def scatter(snapshot: Snapshot, x: Array, y: Array) -> Scatter:
    known, levels = np.flatnonzero(np.isfinite(x) & np.isfinite(y)), snapshot.assessment.worst
    shown = _drawable(known, levels, [x, y])
    return {
        "ids": snapshot.statistics.ids[shown].tolist(),
        "x": x[shown].tolist(),
        "y": y[shown].tolist(),
        "levels": levels[shown].tolist(),
        "known": len(known),
    }


def per_episode(snapshot: Snapshot, values: Array) -> PerEpisode | None:
    """Returns a histogram of all known values, and a point for as many episodes as can be drawn."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return None
    levels = snapshot.assessment.worst
    shown = _drawable(known, levels, [values])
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


def _is_discrete_action(role: Role | None, highest: Array) -> bool:
    """Says whether integers name actions, which have no mean or spread, rather than count an encoder's ticks."""
    return role is Role.ACTION and (len(highest) == 1 or bool((highest < MOST_ACTIONS).all()))


def heat_map(statistics: DatasetStatistics) -> HeatMap | None:
    """Returns the mean and spread of each action and state dimension in each profiled episode."""
    motion = {name: each for name, each in statistics.distributions.items() if each.role in MOTION_ROLES}
    labels = {
        name: each.labels
        for name, each in motion.items()
        if not each.categories and (each.is_continuous or not _is_discrete_action(each.role, each.moments.high))
    }
    labels = dict(sorted(labels.items(), key=lambda item: MEASURED_ROLES.index(statistics.distributions[item[0]].role)))
    episodes = {
        position: {name: {"mean": profile.mean, "std": profile.std} for name, profile in profiles.items()}
        for position, profiles in statistics.profiles.items()
    }
    return _as_map(statistics.ids, labels, episodes)


def declared_heat_map(dataset: Dataset) -> HeatMap | None:
    """Returns the heat map from the metadata alone, if that has statistics for each episode."""
    episodes, count = {}, REMOTE_DECLARED_EPISODES if dataset.files.is_remote else PROFILED_EPISODES
    try:
        for position in evenly_spaced(len(dataset), count):
            episodes[position] = dataset.declared_statistics(dataset.episode_ids[position])
            if not any(episodes.values()):
                return None
    except DatasetError:
        return None
    labels = {}
    for field in (field for role in MOTION_ROLES for field in dataset.schema if field.role is role):
        declared = episodes[0].get(field.name, {})
        width = len(declared.get("std", ()))
        is_integer = field.dtype.startswith(("int", "uint", "bool"))
        if not (is_integer and _is_discrete_action(field.role, declared.get("max", np.zeros(width)))):
            names = field.labels or []
            labels[field.name] = names if len(names) == width else list(map(str, range(width)))
    return _as_map(np.array(dataset.episode_ids), labels, episodes)


def _as_map(
    ids: Array, labels: dict[str, list[str]], episodes: dict[int, dict[str, dict[str, Array]]]
) -> HeatMap | None:
    rows = [name if len(own) == 1 else f"{name}[{label}]" for name, own in labels.items() for label in own]
    if not rows or not episodes:
        return None
    positions = sorted(episodes)

    def values(position: int, name: str, statistic: str) -> Array:
        found = episodes[position].get(name, {}).get(statistic)
        return found if found is not None and len(found) == len(labels[name]) else np.full(len(labels[name]), np.nan)

    grids = {
        statistic: np.array([np.concatenate([values(at, name, statistic) for name in labels]) for at in positions]).T
        for statistic in ("mean", "std")
    }
    known = {statistic: np.ma.masked_invalid(grid) for statistic, grid in grids.items()}
    varies = np.flatnonzero(((known["std"].max(axis=1) > 0) | (known["mean"].ptp(axis=1) > 0)).filled(0))
    if not len(varies):
        return None
    return {
        "ids": [int(ids[position]) for position in positions],
        "rows": [rows[at] for at in varies[:MAPPED_DIMENSIONS]],
        "dimensions": len(varies),
        "mean": list(map(_rounded, grids["mean"][varies[:MAPPED_DIMENSIONS]])),
        "std": list(map(_rounded, grids["std"][varies[:MAPPED_DIMENSIONS]])),
    }
