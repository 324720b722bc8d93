"""The numbers behind the heat map of dimensions by episode."""

from typing import TypedDict

import numpy as np

from ....analysis.checks import PROFILED_EPISODES, DatasetStatistics, evenly_spaced
from ....analysis.insights.discrete import MOST_ACTIONS
from ....loaders.errors import DatasetError
from ....loaders.model import MEASURED_ROLES, MOTION_ROLES, Dataset, Role
from ....loaders.readers import Array
from ..endpoint import Call

MAPPED_DIMENSIONS = 128
REMOTE_DECLARED_EPISODES = 24


class HeatMap(TypedDict):
    ids: list[int]
    rows: list[str]
    dimensions: int
    mean: list[list[float | None]]
    std: list[list[float | None]]


def scanned(call: Call) -> HeatMap | None:
    snapshot = call.scan.snapshot()
    return call.scan.cached("heat map", snapshot, lambda: heat_map(snapshot.statistics))


def declared(call: Call) -> HeatMap | None:
    return call.scan.cached("declared", None, lambda: declared_heat_map(call.scan.dataset))


def _rounded(values: Array) -> list[float | None]:
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in values.tolist()]


def _is_discrete_action(role: Role | None, highest: Array) -> bool:
    """Says whether integers name actions, which have no mean or spread, rather than count an encoder's ticks."""
    return role is Role.ACTION and (len(highest) == 1 or bool((highest < MOST_ACTIONS).all()))


def mapped_labels(statistics: DatasetStatistics) -> dict[str, list[str]]:
    """Returns, by field, the labels of the action and state dimensions that have a mean and a spread."""
    motion = {name: each for name, each in statistics.distributions.items() if each.role in MOTION_ROLES}
    return {
        name: each.labels
        for name, each in motion.items()
        if not each.categories and (each.is_continuous or not _is_discrete_action(each.role, each.moments.high))
    }


def heat_map(statistics: DatasetStatistics) -> HeatMap | None:
    """Returns the mean and spread of each action and state dimension in each profiled episode."""
    labels = mapped_labels(statistics)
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
